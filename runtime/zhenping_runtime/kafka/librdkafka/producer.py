"""The producer on librdkafka."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import confluent_kafka
from confluent_kafka import KafkaError as Code

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    TIMEOUT,
    KafkaError,
    Message,
    Offset,
    Partition,
    Producer,
)
from zhenping_runtime.kafka.librdkafka.connection import as_ours, as_theirs, connection, translated
from zhenping_runtime.kafka.limit import in_time
from zhenping_runtime.kafka.settings import KafkaSettings

_PURGED = Code._PURGE_QUEUE, Code._PURGE_INFLIGHT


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
