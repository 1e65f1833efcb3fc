"""The client interface on librdkafka, through confluent-kafka."""

import logging
import ssl
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError as Code
from confluent_kafka import KafkaException, TopicPartition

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
from zhenping_runtime.kafka.limit import in_time
from zhenping_runtime.kafka.oauth import token_for
from zhenping_runtime.kafka.settings import KafkaSettings

_LOG = logging.getLogger("librdkafka")
_LOG.addHandler(logging.NullHandler())
_REFUSALS = ("AUTHORIZATION", "AUTHENTICATION", "UNSUPPORTED", "POLICY", "TRANSACTION_TIMEOUT")
_PURGED = Code._PURGE_QUEUE, Code._PURGE_INFLIGHT


def connection(settings: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap.servers": settings.kafka_bootstrap_servers,
        "client.id": settings.kafka_client_id,
        "logger": _LOG,
        "allow.auto.create.topics": False,
        "enable.metrics.push": False,
        "socket.nagle.disable": True,
        # Half of this also passes between a client's first connections.
        "reconnect.backoff.ms": tuning.RETRY_MS,
        "reconnect.backoff.max.ms": tuning.RECONNECT_MS,
        "topic.metadata.refresh.interval.ms": tuning.METADATA_MS,
        "security.protocol": settings.kafka_security_protocol,
    }
    if settings.uses_tls:
        # The wheel's own OpenSSL does not know where this system keeps its authorities.
        system = ssl.get_default_verify_paths().cafile or "probe"
        options["ssl.ca.location"] = str(settings.kafka_ca_file or system)
        if not settings.kafka_check_hostname:
            options["ssl.endpoint.identification.algorithm"] = "none"
    if settings.kafka_cert_file:
        options["ssl.certificate.location"] = str(settings.kafka_cert_file)
        options["ssl.key.location"] = str(settings.kafka_key_file)
    if settings.kafka_key_password:
        options["ssl.key.password"] = settings.kafka_key_password.get_secret_value()
    if settings.uses_tokens:
        token_for(settings)  # The callback's errors would not reach the caller.
        options["sasl.mechanism"] = settings.kafka_sasl_mechanism
        options["oauth_cb"] = lambda _: (*token_for(settings), "", settings.kafka_oauth_extensions)
    elif settings.kafka_password:
        options["sasl.mechanism"] = settings.kafka_sasl_mechanism
        options["sasl.username"] = settings.kafka_username
        options["sasl.password"] = settings.kafka_password.get_secret_value()
    return options


def as_ours(error: Code, topic: str | None = None) -> KafkaError:
    kind = RefusedError if any(word in error.name() for word in _REFUSALS) else KafkaError
    return kind(f"{error.str()} ({error.name().strip('_')}{f', topic {topic}' if topic else ''})")


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise as_ours(error.args[0]) from error
    except SystemError as error:
        # A fatal error comes out like this when a callback of ours runs just after it.
        if not isinstance(error.__cause__, KafkaException):
            raise
        raise as_ours(error.__cause__.args[0]) from error
    except Code as error:  # type: ignore[misc]
        # Or bare, and then so that no traceback can be made of it.
        raise as_ours(error) from None


def as_theirs(offsets: Mapping[Partition, Offset]) -> list[TopicPartition]:
    return [TopicPartition(*partition, *offset) for partition, offset in offsets.items()]


def from_theirs(committed: list[TopicPartition]) -> dict[Partition, Offset]:
    return {
        (each.topic, each.partition): Offset(each.offset, each.metadata or "")
        for each in checked(committed)
        if each.offset >= 0
    }


def checked(partitions: list[TopicPartition]) -> list[TopicPartition]:
    """A call that succeeds as a whole may still have failed for some partitions."""
    for partition in partitions:
        if partition.error:
            raise as_ours(partition.error, partition.topic)
    return partitions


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

    @translated()
    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        # `consume` would wait until it has the whole number.
        membership = self.membership
        messages = self._client.consume(limit, 0)
        if messages and self.membership is not membership:
            self.rewind()  # There is no telling which came before the rebalance.
            return []
        if not messages and timeout and (message := self._client.poll(timeout)) is not None:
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

    @translated()
    def pause(self, partitions: Iterable[Partition]) -> None:
        self._client.pause([TopicPartition(*partition) for partition in partitions])

    @translated()
    def resume(self, partitions: Iterable[Partition]) -> None:
        self._client.resume([TopicPartition(*partition) for partition in partitions])

    @translated()
    def committed(self) -> dict[Partition, Offset]:
        ours = [TopicPartition(*partition) for partition in self._assignment]
        return from_theirs(self._client.committed(ours, TIMEOUT)) if ours else {}

    @translated()
    def rewind(self) -> None:
        committed = self.committed()
        start = Offset(confluent_kafka.OFFSET_BEGINNING)
        for partition in self._assignment:
            self._client.seek(TopicPartition(*partition, committed.get(partition, start).offset))
        self._positions = {}

    @translated()
    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        checked(self._client.commit(offsets=as_theirs(offsets), asynchronous=False))

    def close(self) -> None:
        with suppress(KafkaException, KafkaError):
            self._client.close()


class LibrdkafkaProducer(Producer):
    @translated()
    def __init__(
        self, settings: KafkaSettings, transactional_id: str | None, batch_bytes: int
    ) -> None:
        self._failures: list[tuple[Code, Any]] = []
        self._timeout = settings.kafka_transaction_seconds if transactional_id else TIMEOUT
        options = connection(settings) | {
            "acks": "all",
            "enable.idempotence": settings.delivery == "exactly-once",
            # Without idempotence, a retry could overtake a later request.
            "max.in.flight": 5 if settings.delivery == "exactly-once" else 1,
            "partitioner": "murmur2_random",
            "compression.type": settings.kafka_compression,
            "linger.ms": tuning.LINGER_MS,
            "batch.size": batch_bytes,
            "message.max.bytes": tuning.REQUEST_BYTES,
            "queue.buffering.max.messages": 0,
            "message.timeout.ms": int(self._timeout * 1000),
            "retry.backoff.ms": tuning.RETRY_MS,
            "delivery.report.only.error": True,
            # A fatal error may be pending as this runs, so it calls nothing of the client's.
            "on_delivery": lambda *report, note=self._failures.append: note(report),
        }
        if transactional_id:
            options["transactional.id"] = transactional_id
            options["transaction.timeout.ms"] = int(self._timeout * 1000)
            # With no connection open yet, the search for its coordinator would pause for 500 ms.
            options["enable.sparse.connections"] = False
        self._client: Any = confluent_kafka.Producer(options)
        if transactional_id:
            self._client.init_transactions(TIMEOUT)

    @translated()
    def prepare(self, topics: Iterable[str]) -> None:
        for topic in topics:
            self._client.list_topics(topic, TIMEOUT)

    @translated()
    def begin(self) -> None:
        self._client.begin_transaction()

    @translated()
    def write(self, messages: Sequence[Message]) -> None:
        produce = self._client.produce
        try:
            for topic, key, value, headers in messages:
                if headers:
                    produce(topic, value, key, headers=headers)
                else:
                    produce(topic, value, key)
        finally:
            # Once one message has failed, a transaction refuses the rest without the cause.
            unsent = self._client.flush(self._timeout + 2)
            if self._failures:
                # Those that were purged because of it may be told first.
                error, message = min(self._failures, key=lambda each: each[0].code() in _PURGED)
                raise as_ours(error, message.topic())
        if unsent:
            raise KafkaError(f"the brokers did not take {unsent} messages in time")

    @translated()
    def commit(self, offsets: Mapping[Partition, Offset], membership: object) -> None:
        client = self._client

        def finish() -> None:
            client.send_offsets_to_transaction(as_theirs(offsets), membership, TIMEOUT)
            client.commit_transaction(TIMEOUT)

        in_time(finish, "a commit")

    def close(self) -> None:
        # A fenced producer raises its fatal error from these too.
        with suppress(KafkaError), translated():
            self._client.purge(blocking=False)
            self._client.poll(0)
        del self._client
