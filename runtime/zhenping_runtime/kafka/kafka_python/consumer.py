"""The consumer on kafka-python."""

import gc
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

from kafka import KafkaConsumer, TopicPartition, errors
from kafka.coordinator.assignors.range import RangePartitionAssignor

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    Consumer,
    Offset,
    Partition,
    Record,
)
from zhenping_runtime.kafka.kafka_python.connection import (
    TIMEOUT_MS,
    as_theirs,
    connection,
    translated,
)
from zhenping_runtime.kafka.kafka_python.joining import Joined, Joiner, Rebalance
from zhenping_runtime.kafka.limit import OverdueError, in_background, in_time
from zhenping_runtime.kafka.settings import KafkaSettings

# A poll that times out leaves about 9 KB in a cycle.
_EMPTY_POLLS_BETWEEN_COLLECTIONS = 500


def _close(client: KafkaConsumer) -> None:
    with suppress(errors.KafkaError, OverdueError):
        in_time(lambda: client.close(autocommit=False, timeout_ms=2000), "a leave")


class KafkaPythonConsumer(Consumer):
    @translated()
    def __init__(self, settings: KafkaSettings, group: str) -> None:
        self._new_client = partial(
            KafkaConsumer,
            **connection(settings),
            allow_auto_create_topics=False,
            metrics_enabled=False,
            group_id=group,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            partition_assignment_strategy=[RangePartitionAssignor],
            session_timeout_ms=int(settings.kafka_session_seconds * 1000),
            heartbeat_interval_ms=tuning.HEARTBEAT_MS,
            max_poll_interval_ms=tuning.longest_poll_gap_ms(settings),
            request_timeout_ms=TIMEOUT_MS,
            fetch_max_wait_ms=tuning.FETCH_WAIT_MS,
            fetch_max_bytes=tuning.FETCH_BYTES,
        )
        self._client = self._new_client()
        # A timeout leaves its whole stack in a cycle. The caller's would hold its batches.
        self._poller = ThreadPoolExecutor(1, "zhenping-poller")
        self._empty_polls = 0
        self._topic: str | None = None
        self._joiner: Joiner | None = None
        self._joining: Future[Joined | None] | None = None
        self._assignment: list[TopicPartition] = []
        self._positions: dict[Partition, int] = {}
        self._must_rewind = self._was_assigned = False

    def subscribe(self, topic: str) -> None:
        self._topic, self._joiner = topic, Joiner(self._client, topic)

    def _join(self, timeout: float) -> None:
        assert self._topic and self._joiner
        self._joining = self._joining or in_background(self._joiner.join)
        if not wait([self._joining], timeout).done:
            return
        if not self._joining.exception() and not self._joining.result():
            # A connection that is cut in mid-join can leave it sure that it is a member.
            stalled, self._client = self._client, self._new_client()
            in_background(partial(_close, stalled))
            self._was_assigned = False
            self.subscribe(self._topic)
        joining, self._joining = self._joining, None
        if joined := joining.result():
            self.membership, self._assignment = joined
            # A partition that comes back keeps its position, whatever others committed meanwhile.
            self._must_rewind, self._was_assigned = self._was_assigned, True

    def assign(self, offsets: Mapping[Partition, int]) -> None:
        self._assignment = [TopicPartition(*partition) for partition in offsets]
        self._client.assign(self._assignment)
        for partition, offset in offsets.items():
            self._client.seek(TopicPartition(*partition), offset)
        self._positions = dict(offsets)

    @translated()
    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        fetched = {}
        if self._topic and not self.membership:
            self._join(timeout)
        else:
            try:
                fetched = self._poller.submit(self._client.poll, timeout * 1000, limit).result()
            except Rebalance:
                # The next poll joins, so the caller can first end what it is delivering.
                self.membership, self._assignment, self._positions = None, [], {}
        if self._must_rewind:
            self.rewind()
            return []
        for partition, records in fetched.items():
            self._positions[partition] = records[-1].offset + 1
        if not fetched:
            self._empty_polls += 1
            if self._empty_polls % _EMPTY_POLLS_BETWEEN_COLLECTIONS == 0:
                gc.collect()
            for partition in self._assignment:
                # Without a high watermark there was no fetch, and `position` would ask the brokers.
                if self._client.highwater(partition) is not None:
                    self._note_position(partition)
        return [
            tuple.__new__(  # Half the cost of Record(...).
                Record, (r.topic, r.partition, r.offset, r.timestamp, r.key, r.value, r.headers)
            )
            for records in fetched.values()
            for r in records
        ]

    def _note_position(self, partition: Partition) -> None:
        if (position := self._client.position(partition, timeout_ms=0)) is not None:
            self._positions[partition] = position

    def positions(self) -> dict[Partition, int]:
        return dict(self._positions)

    def assignment(self) -> list[Partition]:
        return list(self._assignment)

    def pause(self, partitions: Iterable[Partition]) -> None:
        self._client.pause(*(TopicPartition(*partition) for partition in partitions))

    def resume(self, partitions: Iterable[Partition]) -> None:
        self._client.resume(*(TopicPartition(*partition) for partition in partitions))

    @translated()
    def committed(self) -> dict[Partition, Offset]:
        committed = {}
        for partition in self._assignment:
            # The first answer can be a stale one, kept from a call that timed out.
            self._client.committed(partition, timeout_ms=TIMEOUT_MS)
            if found := self._client.committed(partition, metadata=True, timeout_ms=TIMEOUT_MS):
                committed[partition] = Offset(found.offset, (found.metadata or "").rstrip("\0"))
        return committed

    @translated()
    def rewind(self) -> None:
        committed = self.committed()
        for partition in self._assignment:
            if partition in committed:
                self._client.seek(partition, committed[partition].offset)
            else:
                self._client.seek_to_beginning(partition)
        self._positions, self._must_rewind = {}, False

    @translated()
    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        self._client.commit(as_theirs(offsets), timeout_ms=TIMEOUT_MS)

    def close(self) -> None:
        if self._joiner:
            self._joiner.close()
        _close(self._client)
        self._poller.shutdown(wait=False)
