"""One stretch of copying by one replica. It ends at the first failure, and the next starts anew."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from time import monotonic

import structlog

from zhenping_alerts.owner import Owner
from zhenping_alerts.progress import Offsets, furthest, reached
from zhenping_alerts.store import MAX_BATCH, AlertStore
from zhenping_consumer.alert_records import Cleared, event_message, is_withdrawal, read_entry
from zhenping_consumer.redis_sink import bookmarks, withdrawals
from zhenping_consumer.redis_sink.cleared import ClearedTopic
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import (
    Admin,
    KafkaError,
    Position,
    Producer,
    Record,
    TopicReader,
    open_producer,
)

POLL_SECONDS = 0.1
UPKEEP_SECONDS = 0.5
# Keeps the committed offsets of a quiet topic from expiring.
RECOMMIT_SECONDS = 10

log = structlog.get_logger()


def end_offsets(admin: Admin, topic: str) -> Offsets:
    return bookmarks.as_offsets({at[1]: end for at, end in admin.end_offsets(topic).items()})


class RedisSink(ExitStack):
    """The order that makes it safe to stop anywhere:

    1. Alerts go to Redis together with their offsets. Kafka learns of that afterwards.
    2. A withdrawal is durable in the alerts topic before the cleared topic's offset moves, and
       before the late alert that it ends is passed over.
    """

    def __init__(
        self, settings: ConsumerSettings, admin: Admin, store: AlertStore, owner: Owner
    ) -> None:
        super().__init__()
        self._settings, self._admin, self._store = settings, admin, store
        self._topic, self._group = settings.topic_alerts, settings.kafka_copier_group
        self._topic_id = admin.topic_id(self._topic)
        committed = admin.committed(self._group, self._topic)
        self._backlog_end = self._ends()
        self._progress = bookmarks.from_commit(committed, self._backlog_end, self._topic_id)
        self._saved = self._progress
        self.had_announced = any(self._progress.announced)
        self.began_empty = store.open(owner, self._progress)

    def run(self, goes_on: Callable[[], bool], on_progress: Callable[[bool], None]) -> None:
        """Returns when `goes_on`, which is asked twice a second, says no, or a topic is made anew.

        `on_progress` is told whether Redis has all that was waiting at the start.
        """
        store = self._store
        position = Position(store.topic_id, dict(enumerate(store.offsets)))
        self._alerts = self.enter_context(
            closing(TopicReader(self._settings, self._topic, position))
        )
        start = bookmarks.as_offsets(self._alerts.connect().offsets)
        self._cleared = ClearedTopic(self._settings, self._admin, self._ends)
        self.callback(self._cleared.reader.close)
        if self._made_anew():
            return
        store.start_at(start, self._topic_id)
        self.callback(self._save_at_the_end)
        # A rebuild reads the withdrawals first, so that a deleted text is not back for a moment.
        self._withdrawals_first = not reached(start, self._progress.announced)
        if self._withdrawals_first:
            log.warning("Redis has lost alerts; filling it again from Kafka")

        recommit_at = monotonic() + RECOMMIT_SECONDS
        while goes_on():
            self._keep_up()
            upkeep_at = monotonic() + UPKEEP_SECONDS
            while monotonic() < upkeep_at:
                records = self._alerts.poll(POLL_SECONDS, MAX_BATCH)
                # After the alerts, so that it knows of what was cleared before them.
                self._cleared.read()
                if self._made_anew():
                    return
                self._copy(records)
                self._cleared.look_up(store.offsets, self._withdraw)
            if (caught_up := reached(store.offsets, self._backlog_end)) or store.offsets != start:
                on_progress(caught_up)
            if monotonic() >= recommit_at:
                self._commit()
                self._cleared.commit()
                recommit_at = monotonic() + RECOMMIT_SECONDS
        self._keep_up()

    def _made_anew(self) -> bool:
        read = self._alerts.position.topic_id, self._cleared.reader.position.topic_id
        return read != (self._topic_id, self._cleared.topic_id)

    def _copy(self, records: list[Record]) -> None:
        store, offsets = self._store, bookmarks.as_offsets(self._alerts.position.offsets)
        if self._withdrawals_first:
            if entries := list(filter(None, map(read_entry, filter(is_withdrawal, records)))):
                store.apply(entries, store.offsets, self._progress)
            if reached(offsets, self._progress.announced):
                self._withdrawals_first = False
                self._alerts.seek(Position(self._topic_id, dict(enumerate(store.offsets))))
        elif records or offsets != store.offsets:
            entries = list(filter(None, map(read_entry, records)))
            entries, late = withdrawals.of_late_alerts(entries, self._cleared.recent, store)
            self._write(late)
            store.apply(entries, offsets, self._progress)

    def _withdraw(self, cleared: list[Cleared]) -> None:
        self._write(withdrawals.of_stored_alerts(cleared, self._store))

    def _write(self, found: withdrawals.Found) -> None:
        if found:
            self._producer.write([event_message(self._settings, *each, []) for each in found])

    def _keep_up(self) -> None:
        """Expires alerts and saves progress. Its writes are how a quiet topic notices a flush."""
        deadline = monotonic() + UPKEEP_SECONDS
        while self._store.expire() >= MAX_BATCH and monotonic() < deadline:
            pass
        self._progress = self._progress.advanced(self._store.offsets, self._store.acknowledged())
        if self._progress != self._saved:
            self._commit()

    def _save_at_the_end(self) -> None:
        """Redis may be gone, and only this replica knows what it announced since the upkeep."""
        announced = furthest(self._progress.announced, self._store.offsets)
        self._progress = self._progress.advanced(announced, self._progress.groups)
        if self._progress != self._saved:
            with suppress(KafkaError):
                self._commit()

    def _commit(self) -> None:
        commit = bookmarks.as_commit(self._progress, self._topic, self._topic_id)
        self._admin.commit(self._group, commit)
        self._saved = self._progress

    def _ends(self) -> Offsets:
        return end_offsets(self._admin, self._topic)

    @cached_property
    def _producer(self) -> Producer:
        return self.enter_context(closing(open_producer(self._settings)))
