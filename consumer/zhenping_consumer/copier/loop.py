"""The loop that keeps Redis a view of the alerts topic, through every outage."""

from collections.abc import Callable
from functools import cached_property

from redis import Redis

from zhenping_alerts.layout import Keys
from zhenping_alerts.progress import reached
from zhenping_alerts.store import AlertStore
from zhenping_consumer.copier.bookmarks import as_offsets
from zhenping_consumer.copier.turn import Turn, copier_group
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.turns import TakingTurns
from zhenping_schemas.errors import ZhenpingError


class Copier(TakingTurns):
    job = "copying alerts to Redis"

    def __init__(self, settings: ConsumerSettings, redis: Redis | None = None) -> None:
        super().__init__(settings, redis, Keys.under(settings.redis_prefix).lease)

    def caught_up(self) -> bool:
        """Whether Redis reflects all that was committed so far. Blocks; any thread may call it."""
        topic = self._settings.topic_alerts
        try:
            # In this order, because the cleared topic leads to more records in the alerts topic.
            if self._admin.unread(copier_group(self._settings), self._settings.topic_cleared):
                return False
            ends = as_offsets(self._admin.end_offsets(topic), topic)
            return reached(self._store.stored_offsets(topic), ends)
        except ZhenpingError:
            return False

    @cached_property
    def _store(self) -> AlertStore:
        return AlertStore(self._redis, self._settings)

    def _work(self, goes_on: Callable[[], bool]) -> None:
        with Turn(self._settings, self._admin, self._store) as turn:
            turn.run(goes_on, lambda: self._report(None))

    def _stand_by(self) -> None:
        if (topic := self._store.stored_topic()) not in (None, self._settings.topic_alerts):
            raise ZhenpingError(
                f"Another service copies the topic {topic} to the same keys. "
                "Give each its own ZHENPING_REDIS_PREFIX."
            )
        self._report(None)
