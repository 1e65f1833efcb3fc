"""Keeps Redis a view of the alerts topic, through every outage."""

from contextlib import closing, suppress
from functools import cached_property
from threading import Event

import structlog
from redis import Redis

from zhenping_alerts.connection import RedisUnavailable, connect
from zhenping_alerts.layout import Keys
from zhenping_alerts.lease import Lease
from zhenping_alerts.owner import Owner, require_owner
from zhenping_alerts.progress import reached
from zhenping_alerts.store import AlertStore, StoreChanged
from zhenping_consumer import metrics
from zhenping_consumer.redis_sink.eviction import EvictionWatch
from zhenping_consumer.redis_sink.sink import RedisSink, end_offsets
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, RefusedError
from zhenping_schemas.errors import ZhenpingError

RETRY_SECONDS = 0.5
# It lasts as long as its cluster, but few users may describe it.
_OFFSETS_TOPIC = "__consumer_offsets"

log = structlog.get_logger()


def owner_of(settings: ConsumerSettings, admin: Admin) -> Owner:
    """The same owner as long as one of its topics has not been made anew. Raises KafkaError."""
    ours = settings.topic_alerts, settings.topic_cleared, settings.topic_dead, settings.topic_input
    topic_ids = []
    for topic in (*ours, _OFFSETS_TOPIC):
        with suppress(RefusedError):
            if admin.partitions(topic) and (topic_id := admin.topic_id(topic)):
                topic_ids.append(topic_id)
    return Owner(settings.topic_alerts, admin.cluster_id(settings.topic_alerts), tuple(topic_ids))


class RedisSinkJob:
    """Every replica runs one. That which holds the lease in Redis copies, and the rest stand by."""

    def __init__(self, settings: ConsumerSettings, redis: Redis | None = None) -> None:
        """`redis` replaces the connection that the settings describe."""
        self.problem: str | None = None
        self._settings, self._given_redis = settings, redis
        self._admin = Admin(settings)
        self._eviction = EvictionWatch()
        self._owner: Owner | None = None
        self._has_opened = False

    def require_own_prefix(self, admin: Admin) -> None:
        """Raises PrefixTaken or KafkaError. If Redis is away, `problem` tells later."""
        self._owner = owner_of(self._settings, admin)
        with suppress(RedisUnavailable):
            require_owner(self._redis, self._settings.redis_prefix, self._owner)

    def run(self, stop: Event) -> None:
        """Blocks until `stop` is set. It waits out outages, and says why in `problem`."""
        with closing(self._admin):
            while not stop.is_set():
                try:
                    self._copy_or_stand_by(stop)
                except StoreChanged:
                    log.info("Redis lost data or another replica wrote to it; copying starts over")
                except ZhenpingError as error:
                    self._report(str(error))
                stop.wait(RETRY_SECONDS)

    def caught_up(self, admin: Admin) -> bool:
        """Whether Redis reflects all that was committed so far. Blocks; any thread may call it."""
        settings = self._settings
        try:
            # In this order, because the cleared topic leads to more records in the alerts topic.
            if admin.unread(settings.kafka_copier_group, settings.topic_cleared):
                return False
            topic_id = admin.topic_id(settings.topic_alerts)
            ends = end_offsets(admin, settings.topic_alerts)
            offsets, stored_id = self._store.stored_position()
        except ZhenpingError:
            return False
        return reached(offsets if stored_id == topic_id else [], ends)

    def _copy_or_stand_by(self, stop: Event) -> None:
        def goes_on() -> bool:
            return not stop.is_set() and self._lease.hold()

        settings = self._settings
        self._owner = self._owner or owner_of(settings, self._admin)
        # Before the lease, which a stranger must not keep from the owner.
        require_owner(self._redis, settings.redis_prefix, self._owner)
        if not goes_on():
            self._progressed(caught_up=True)
            return
        try:
            self._owner = owner_of(settings, self._admin)
            with RedisSink(settings, self._admin, self._store, self._owner) as sink:
                if sink.began_empty and (self._has_opened or sink.had_announced):
                    self._eviction.lost_alerts(self._redis)
                    self._report(self.problem)
                self._has_opened = True
                sink.run(goes_on, self._progressed)
        finally:
            with suppress(RedisUnavailable):
                self._lease.release()

    def _progressed(self, caught_up: bool) -> None:
        if caught_up:
            self._eviction.holds_all_alerts(self._redis)
        self._report(None)

    def _report(self, problem: str | None) -> None:
        metrics.REDIS_EVICTING.set(self._eviction.problem is not None)
        problem = self._eviction.problem or problem
        if problem and problem != self.problem:
            log.warning("copying alerts to Redis is held up", reason=problem)
        elif self.problem and not problem:
            log.info("copying alerts to Redis goes on")
        self.problem = problem

    @cached_property
    def _redis(self) -> Redis:
        return self._given_redis or connect(self._settings)

    @cached_property
    def _store(self) -> AlertStore:
        return AlertStore(self._redis, self._settings)

    @cached_property
    def _lease(self) -> Lease:
        return Lease(self._redis, Keys.under(self._settings.redis_prefix).lease)
