"""One replica's turn at copying. It ends at the first failure, and the next starts from scratch."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from time import monotonic

import structlog

from zhenping_alerts.progress import Offsets, furthest, offset_in, reached
from zhenping_alerts.store import MAX_BATCH, AlertStore
from zhenping_consumer.copier import bookmarks
from zhenping_consumer.copier.records import (
    action_message,
    event_message,
    is_withdrawal,
    read_action,
    read_entry,
)
from zhenping_consumer.copier.withdrawals import Rounds, find_withdrawals
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import (
    Admin,
    KafkaError,
    Offset,
    Partition,
    Producer,
    Record,
    open_consumer,
    open_producer,
)
from zhenping_schemas.action import Action

UPKEEP_SECONDS = 0.5
# Also keeps the committed offsets of a quiet topic from expiring.
REVIEW_PARTITIONS_SECONDS = 10

log = structlog.get_logger()


def copier_group(settings: ConsumerSettings) -> str:
    """Named after the view in Redis: services of several groups may feed the same one."""
    return f"{settings.redis_prefix}.copier"


class Turn(ExitStack):
    """The order that makes it safe to stop anywhere:

    1. Alerts go to Redis together with their offsets. Kafka learns of that afterwards.
    2. Withdrawals are durable in the alerts topic before the cleared topic's offset moves.
    3. An expiry is durable in the actions topic before its alert leaves Redis.
    """

    def __init__(self, settings: ConsumerSettings, admin: Admin, store: AlertStore) -> None:
        super().__init__()
        self._settings, self._admin, self._store = settings, admin, store
        self._alerts, self._cleared = settings.topic_alerts, settings.topic_cleared
        self._actions, self._group = settings.topic_actions, copier_group(settings)

        self._partitions = self._list_partitions()
        committed = admin.committed(self._group, self._alerts)
        ends = self._alert_ends()
        self._saved = self._progress = bookmarks.from_commit(committed, ends)
        store.open(self._alerts, self._progress)
        start = _resume_at(store.offsets, ends)
        store.apply([], start, self._progress)
        action_ends = bookmarks.as_offsets(admin.end_offsets(self._actions), self._actions)
        store.apply_actions([], _resume_at(store.action_offsets, action_ends))
        self._start, self._backlog_end = start, ends
        # A rebuild reads the withdrawals first, so that a deleted text is not back for a moment.
        self._withdrawals_first = not reached(start, self._progress.announced)
        if self._withdrawals_first:
            log.warning("Redis has lost alerts; filling it again from Kafka")

        done = admin.committed(self._group, self._cleared)
        self._looked_up = {
            where: done.get(where, Offset(0)).offset
            for where in self._partitions
            if where[0] == self._cleared
        }
        self._rounds = Rounds(self._alert_ends, self._looked_up)
        self._paused = False

    def run(self, goes_on: Callable[[], bool], on_progress: Callable[[], None]) -> None:
        """Returns when `goes_on`, which is asked twice a second, says no, or a topic changes."""
        self._consumer = self.enter_context(closing(open_consumer(self._settings, self._group)))
        self.callback(self._save_at_the_end)
        self._assign(self._looked_up)
        review_at = monotonic() + REVIEW_PARTITIONS_SECONDS
        while goes_on():
            self._keep_up()
            upkeep_at = monotonic() + UPKEEP_SECONDS
            wait = 0.0
            while monotonic() < upkeep_at:
                records = self._consumer.poll(wait, MAX_BATCH)
                if not self._take(records):
                    return
                # Only an empty poll moves the positions past a transaction's marker.
                wait = 0 if records else max(0, upkeep_at - monotonic())
            if self._store.offsets != self._start or reached(self._start, self._backlog_end):
                on_progress()
            if monotonic() >= review_at:
                if self._list_partitions() != self._partitions:
                    return
                self._admin.commit(self._group, self._bookmarks() | self._cleared_commit())
                review_at = monotonic() + REVIEW_PARTITIONS_SECONDS
        self._keep_up()

    def _take(self, records: list[Record]) -> bool:
        positions = self._consumer.positions()
        offsets = bookmarks.as_offsets(positions, self._alerts)
        acted = bookmarks.as_offsets(positions, self._actions)
        if not (
            reached(offsets, self._store.offsets) and reached(acted, self._store.action_offsets)
        ):
            return False  # A topic was made anew.
        read_to = {where: positions[where] for where in self._looked_up}
        alerts, actions = [], []
        for record in records:
            if record.topic == self._cleared:
                self._rounds.add(record)
            elif record.topic == self._actions:
                actions.append(read_action(record))
            elif not self._withdrawals_first or is_withdrawal(record):
                alerts.append(record)

        if acted != self._store.action_offsets:
            self._store.apply_actions(list(filter(None, actions)), acted)
        copied = self._store.offsets if self._withdrawals_first else offsets
        if alerts or copied != self._store.offsets:
            self._store.apply(list(filter(None, map(read_entry, alerts))), copied, self._progress)
        if self._withdrawals_first and reached(offsets, self._progress.announced):
            self._withdrawals_first = False
            self._assign(read_to)

        if (cleared := self._rounds.ready(read_to, self._store.offsets)) is not None:
            self._withdraw(cleared)
        if self._rounds.full != self._paused:
            self._paused = self._rounds.full
            (self._consumer.pause if self._paused else self._consumer.resume)(self._looked_up)
        return True

    def _withdraw(self, cleared: list[Record]) -> None:
        if found := find_withdrawals(cleared, self._store):
            self._producer.write([event_message(self._settings, *each, []) for each in found])
        self._looked_up = self._rounds.positions
        self._admin.commit(self._group, self._cleared_commit())

    def _keep_up(self) -> None:
        """Expires alerts and saves progress. Its writes are how a quiet topic notices a flush."""
        deadline = monotonic() + UPKEEP_SECONDS
        while self._store.expire(self._record) >= MAX_BATCH and monotonic() < deadline:
            pass
        self._progress = self._progress.advanced(self._store.offsets, self._store.acknowledged())
        self._save()

    def _record(self, expiries: list[Action]) -> None:
        self._producer.write([action_message(self._settings, each) for each in expiries])

    def _save(self) -> None:
        if self._progress != self._saved:
            self._admin.commit(self._group, self._bookmarks())
            self._saved = self._progress

    def _save_at_the_end(self) -> None:
        """Redis may be gone, and only this replica knows what it announced since the upkeep."""
        announced = furthest(self._progress.announced, self._store.offsets)
        self._progress = self._progress.advanced(announced, self._progress.groups)
        with suppress(KafkaError):
            self._save()

    def _assign(self, cleared: dict[Partition, int]) -> None:
        alerts = bookmarks.by_partition(self._store.offsets, self._alerts)
        actions = bookmarks.by_partition(self._store.action_offsets, self._actions)
        self._consumer.assign(alerts | actions | cleared)
        self._consumer.resume(cleared)
        self._paused = False

    def _bookmarks(self) -> dict[Partition, Offset]:
        return bookmarks.as_commit(self._progress, self._alerts)

    def _cleared_commit(self) -> dict[Partition, Offset]:
        return {where: Offset(offset) for where, offset in self._looked_up.items()}

    def _alert_ends(self) -> Offsets:
        return bookmarks.as_offsets(self._admin.end_offsets(self._alerts), self._alerts)

    def _list_partitions(self) -> list[Partition]:
        partitions = []
        for topic in (self._alerts, self._cleared, self._actions):
            if not (found := self._admin.partitions(topic)):
                raise KafkaError(f"there is no topic {topic}")
            partitions += found
        return partitions

    @cached_property
    def _producer(self) -> Producer:
        return self.enter_context(closing(open_producer(self._settings)))


def _resume_at(stored: Offsets, ends: Offsets) -> Offsets:
    """An offset past the end belongs to an earlier topic of the same name."""
    offsets = (offset_in(stored, number) for number in range(len(ends)))
    return [offset if offset <= end else 0 for offset, end in zip(offsets, ends, strict=True)]
