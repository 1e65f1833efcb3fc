"""The consumer on librdkafka."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from threading import RLock
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError as Code
from confluent_kafka import TopicPartition

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    TIMEOUT,
    Consumer,
    KafkaError,
    Offset,
    Partition,
    Record,
)
from zhenping_runtime.kafka.librdkafka.connection import (
    as_ours,
    commit_and_wait,
    connection,
    from_theirs,
    translated,
)
from zhenping_runtime.kafka.limit import OverdueError, in_time
from zhenping_runtime.kafka.settings import KafkaSettings


class LibrdkafkaConsumer(Consumer):
    @translated()
    def __init__(self, settings: KafkaSettings, group: str) -> None:
        self._client: Any = confluent_kafka.Consumer(
            connection(settings)
            | {
                "group.id": group,
                "isolation.level": "read_committed",
                "auto.offset.reset": "earliest",
                "enable.auto.commit": False,
                "enable.auto.offset.store": False,
                "enable.partition.eof": True,
                "check.crcs": True,
                "partition.assignment.strategy": "range",
                "session.timeout.ms": int(settings.kafka_session_seconds * 1000),
                "heartbeat.interval.ms": tuning.HEARTBEAT_MS,
                "max.poll.interval.ms": tuning.longest_poll_gap_ms(settings),
                # The first fetch asks for one partition only, and the others wait for its end.
                "fetch.wait.max.ms": tuning.FETCH_WAIT_MS // 5,
                "fetch.max.bytes": tuning.UNPACKED_FETCH_BYTES,
                # It may not pass the former. A larger batch is fetched all the same.
                "message.max.bytes": tuning.UNPACKED_FETCH_BYTES,
                "queued.max.messages.kbytes": tuning.FETCH_BYTES // 1024,
                "queued.min.messages": 6000,
                "fetch.queue.backoff.ms": 20,
            }
        )
        # Kept from what was returned, so that no position can be ahead of the caller.
        self._positions: dict[Partition, int] = {}
        self._assignment: list[Partition] = []
        self._lock = RLock()
        self._is_overdue = False

    @contextmanager
    def _turn(self) -> Iterator[Any]:
        """The client, unless a commit that was left behind still holds it."""
        if not self._lock.acquire(timeout=0 if self._is_overdue else TIMEOUT):
            raise OverdueError("the brokers did not answer a commit in time")
        self._is_overdue = False
        try:
            with translated():
                yield self._client
        finally:
            self._lock.release()

    def subscribe(self, topic: str) -> None:
        self._client.subscribe([topic], on_assign=self._assigned, on_revoke=self._revoked)

    def _assigned(self, client: Any, partitions: list[TopicPartition]) -> None:
        self._assignment = [(each.topic, each.partition) for each in partitions]
        self.membership = client.consumer_group_metadata()

    def _revoked(self, client: Any, partitions: list[TopicPartition]) -> None:
        self.resume(self._assignment)
        self._assignment, self._positions, self.membership = [], {}, None

    @translated()
    def assign(self, offsets: Mapping[Partition, int]) -> None:
        self._client.assign([TopicPartition(*where, offset) for where, offset in offsets.items()])
        self._assignment, self._positions = list(offsets), dict(offsets)

    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        membership = self.membership
        with self._turn() as client:
            # `consume` would wait until it has the whole number.
            messages = client.consume(limit, 0)
            if messages and self.membership is not membership:
                self.rewind()  # There is no telling which came before the rebalance.
                return []
            if not messages and timeout and (message := client.poll(timeout)) is not None:
                messages = [message]
        records = []
        positions = {}
        failure = None
        for message in messages:
            topic, partition, offset = message.topic(), message.partition(), message.offset()
            if (error := message.error()) is None:
                time, headers = message.timestamp()[1], message.headers() or []
                fields = topic, partition, offset, time, message.key(), message.value(), headers
                records.append(tuple.__new__(Record, fields))  # Half the cost of Record(...).
                positions[topic, partition] = offset + 1
            elif error.code() == Code._PARTITION_EOF:
                positions[topic, partition] = offset
            else:
                failure = as_ours(error, topic)
        self._positions.update(positions)
        if failure and not records:  # A lasting error is reported again.
            raise failure
        return records

    def positions(self) -> dict[Partition, int]:
        return dict(self._positions)

    def assignment(self) -> list[Partition]:
        return list(self._assignment)

    def pause(self, partitions: Iterable[Partition]) -> None:
        with self._turn() as client:
            client.pause([TopicPartition(*partition) for partition in partitions])

    def resume(self, partitions: Iterable[Partition]) -> None:
        with self._turn() as client:
            client.resume([TopicPartition(*partition) for partition in partitions])

    def committed(self) -> dict[Partition, Offset]:
        ours = [TopicPartition(*partition) for partition in self._assignment]
        with self._turn() as client:
            return from_theirs(client.committed(ours, TIMEOUT)) if ours else {}

    def rewind(self) -> None:
        start = Offset(confluent_kafka.OFFSET_BEGINNING)
        with self._turn() as client:
            committed = self.committed()
            for partition in self._assignment:
                client.seek(TopicPartition(*partition, committed.get(partition, start).offset))
        self._positions = {}

    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        def finish() -> None:
            with self._turn() as client:
                commit_and_wait(client, offsets)

        try:
            in_time(finish, "a commit")
        except OverdueError:
            self._is_overdue = True
            raise

    def close(self) -> None:
        with suppress(KafkaError), self._turn() as client:
            client.close()
