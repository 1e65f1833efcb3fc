"""The client interface on kafka-python."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from threading import Thread
from typing import Any

from kafka import (
    ConsumerRebalanceListener,
    KafkaConsumer,
    OffsetAndMetadata,
    TopicPartition,
    errors,
)
from kafka.coordinator.assignors.range import RangePartitionAssignor

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    TIMEOUT,
    Consumer,
    KafkaError,
    Message,
    Offset,
    Partition,
    Producer,
    Record,
    RefusedError,
)
from zhenping_runtime.kafka.kafka_python_batches import BatchProducer, failure
from zhenping_runtime.kafka.limit import OverdueError, in_time
from zhenping_runtime.kafka.settings import KafkaSettings

_TIMEOUT_MS = int(TIMEOUT * 1000)
_REFUSALS = ("Authorization", "Authentication", "Unsupported", "Incompatible", "TransactionTimeout")


def _connection(settings: KafkaSettings) -> dict[str, Any]:
    key_password, password = settings.kafka_key_password, settings.kafka_password
    return {
        "bootstrap_servers": settings.kafka_bootstrap_servers.split(","),
        "client_id": settings.kafka_client_id,
        "allow_auto_create_topics": False,
        "metrics_enabled": False,
        "bootstrap_timeout_ms": _TIMEOUT_MS,
        "reconnect_backoff_max_ms": tuning.RECONNECT_MS,
        "metadata_max_age_ms": tuning.METADATA_MS,
        "security_protocol": settings.kafka_security_protocol,
        "ssl_cafile": settings.kafka_ca_file,
        "ssl_certfile": settings.kafka_cert_file,
        "ssl_keyfile": settings.kafka_key_file,
        "ssl_password": key_password and key_password.get_secret_value(),
        "ssl_check_hostname": settings.kafka_check_hostname,
        "sasl_mechanism": settings.kafka_sasl_mechanism,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": password and password.get_secret_value(),
    }


def _as_ours(message: str) -> KafkaError:
    # A transaction's errors name their cause only in the message.
    return (RefusedError if any(word in message for word in _REFUSALS) else KafkaError)(message)


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise _as_ours(str(error)) from error


def _as_theirs(offsets: Mapping[Partition, Offset]) -> dict[TopicPartition, OffsetAndMetadata]:
    # confluent-kafka reads a note up to its first NUL, even past its end.
    return {
        TopicPartition(*at): OffsetAndMetadata(offset, note and note + "\0", -1)
        for at, (offset, note) in offsets.items()
    }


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

    @_translated()
    def __init__(self, settings: KafkaSettings, group: str) -> None:
        self._new_client = partial(
            KafkaConsumer,
            **_connection(settings),
            group_id=group,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            enable_auto_commit=False,
            partition_assignment_strategy=[RangePartitionAssignor],
            session_timeout_ms=int(settings.kafka_session_seconds * 1000),
            heartbeat_interval_ms=tuning.HEARTBEAT_MS,
            max_poll_interval_ms=tuning.longest_poll_gap_ms(settings),
            request_timeout_ms=_TIMEOUT_MS,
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

    @_translated()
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

    @_translated()
    def rewind(self) -> None:
        self._replace_if_stalled()
        for partition in self.assignment():
            # The first answer can be a stale one, kept from a call that timed out.
            self._client.committed(partition, timeout_ms=_TIMEOUT_MS)
            committed = self._client.committed(partition, timeout_ms=_TIMEOUT_MS)
            if committed is None:
                self._client.seek_to_beginning(partition)
            else:
                self._client.seek(partition, committed)
        self._positions = {}
        self._must_rewind = self._must_rewind and not self.membership

    @_translated()
    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        self._client.commit(_as_theirs(offsets), timeout_ms=_TIMEOUT_MS)

    def close(self) -> None:
        _close(self._client)


class KafkaPythonProducer(Producer):
    @_translated()
    def __init__(
        self, settings: KafkaSettings, transactional_id: str | None, batch_bytes: int
    ) -> None:
        self._timeout = settings.kafka_transaction_seconds if transactional_id else TIMEOUT
        timeout_ms = int(self._timeout * 1000)
        compression = settings.kafka_compression
        self._client = BatchProducer(
            **_connection(settings),
            transactional_id=transactional_id,
            transaction_timeout_ms=timeout_ms,
            enable_idempotence=settings.delivery == "exactly-once",
            # It sends one batch of a partition at a time in any case, which keeps their order.
            max_in_flight_requests_per_connection=1,
            acks="all",
            compression_type=None if compression == "none" else compression,
            linger_ms=tuning.LINGER_MS,
            batch_size=batch_bytes,
            max_request_size=tuning.REQUEST_BYTES,
            retry_backoff_ms=tuning.RETRY_MS,
            request_timeout_ms=timeout_ms - tuning.LINGER_MS,
            delivery_timeout_ms=timeout_ms,
            max_block_ms=_TIMEOUT_MS,
        )
        if transactional_id:
            try:
                self._client.init_transactions()
            except errors.KafkaError:
                self.close()
                raise

    @_translated()
    def begin(self) -> None:
        self._client.begin_transaction()

    @_translated()
    def write(self, messages: Sequence[Message]) -> None:
        batches = self._client.send_all(messages)
        with suppress(errors.KafkaTimeoutError):  # The batches tell more.
            self._client.flush(self._timeout + 2)
        for batch in batches:
            if error := failure(batch):
                raise _as_ours(f"{error} (topic {batch.topic_partition.topic})") from error

    @_translated()
    def commit(self, offsets: Mapping[Partition, Offset], membership: object) -> None:
        def finish() -> None:
            self._client.send_offsets_to_transaction(_as_theirs(offsets), membership)
            self._client.commit_transaction()

        in_time(finish, "a commit")

    def close(self) -> None:
        with suppress(errors.KafkaError):
            self._client.discard()
