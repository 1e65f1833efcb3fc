"""The consumer on kafka-python."""

import math
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Thread

from kafka import (
    ConsumerRebalanceListener,
    KafkaConsumer,
    TopicPartition,
    errors,
)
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
from zhenping_runtime.kafka.limit import OverdueError, in_time
from zhenping_runtime.kafka.settings import KafkaSettings


@dataclass
class _Listener(ConsumerRebalanceListener):  # type: ignore[misc]
    """Passes on one client's rebalances, until that client is replaced."""

    owner: "KafkaPythonConsumer | None"

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        if self.owner:
            self.owner.joined()

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        if self.owner:
            self.owner.left()


def _close(client: KafkaConsumer) -> None:
    with suppress(errors.KafkaError, OverdueError):
        in_time(lambda: client.close(autocommit=False, timeout_ms=2000), "a leave")


class KafkaPythonConsumer(Consumer):
    """On a busy machine kafka-python can stall for good in a rebalance. It is then replaced."""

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
        self._listener = _Listener(self)
        self._topic: str | None = None
        self._replace_at = math.inf
        self._positions: dict[Partition, int] = {}
        self._must_rewind = self._was_assigned = False

    def subscribe(self, topic: str) -> None:
        self._topic, self._replace_at = topic, time.monotonic() + tuning.REJOIN_SECONDS
        self._client.subscribe([topic], listener=self._listener)

    def _replace_if_stalled(self) -> None:
        if self._topic and time.monotonic() > self._replace_at:
            stalled, self._client = self._client, self._new_client()
            self._listener.owner, self._listener = None, _Listener(self)
            Thread(target=_close, args=[stalled], daemon=True).start()
            self._positions, self.membership = {}, None
            self._must_rewind = self._was_assigned = False
            self.subscribe(self._topic)

    def joined(self) -> None:
        # Read later, it could be that of an expelled member, which the brokers do not check.
        membership = self._client.group_metadata()
        self.membership = membership if membership.generation_id > 0 else None
        # A partition that comes back keeps its position, whatever others committed meanwhile.
        self._must_rewind = self._was_assigned or not self.membership
        self._was_assigned = True
        if self.membership:
            self._replace_at = math.inf

    def left(self) -> None:
        self._replace_at = min(self._replace_at, time.monotonic() + tuning.REJOIN_SECONDS)
        self._client.resume(*self._client.paused())
        self._positions, self.membership = {}, None

    def assign(self, offsets: Mapping[Partition, int]) -> None:
        self._client.assign([TopicPartition(*partition) for partition in offsets])
        for partition, offset in offsets.items():
            self._client.seek(TopicPartition(*partition), offset)
        self._positions = dict(offsets)

    @translated()
    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        self._replace_if_stalled()
        try:
            fetched = in_time(partial(self._client.poll, timeout * 1000, limit), "a poll")
        except OverdueError:
            # Should it return after all, its records are lost to us, so this client is of no use.
            self._listener.owner, self._replace_at = None, -math.inf
            raise
        if self._must_rewind:
            if self.membership:
                self.rewind()
            return []
        for partition, records in fetched.items():
            self._positions[partition] = records[-1].offset + 1
        if not fetched:
            for partition in self.assignment():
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
        return list(self._client.assignment())

    def pause(self, partitions: Iterable[Partition]) -> None:
        self._client.pause(*(TopicPartition(*partition) for partition in partitions))

    def resume(self, partitions: Iterable[Partition]) -> None:
        self._client.resume(*(TopicPartition(*partition) for partition in partitions))

    @translated()
    def committed(self) -> dict[Partition, Offset]:
        committed = {}
        for partition in self.assignment():
            # The first answer can be a stale one, kept from a call that timed out.
            self._client.committed(partition, timeout_ms=TIMEOUT_MS)
            if found := self._client.committed(partition, metadata=True, timeout_ms=TIMEOUT_MS):
                committed[partition] = Offset(found.offset, (found.metadata or "").rstrip("\0"))
        return committed

    @translated()
    def rewind(self) -> None:
        self._replace_if_stalled()
        assignment, committed = self.assignment(), self.committed()
        for partition in assignment:
            if partition in committed:
                self._client.seek(partition, committed[partition].offset)
            else:
                self._client.seek_to_beginning(partition)
        self._positions = {}
        self._must_rewind = self._must_rewind and not self.membership

    @translated()
    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        self._client.commit(as_theirs(offsets), timeout_ms=TIMEOUT_MS)

    def close(self) -> None:
        _close(self._client)
