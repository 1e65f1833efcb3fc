"""The producer on kafka-python."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from kafka import (
    KafkaProducer,
    errors,
)

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    TIMEOUT,
    Message,
    Offset,
    Partition,
    Producer,
)
from zhenping_runtime.kafka.kafka_python.connection import (
    TIMEOUT_MS,
    as_ours,
    as_theirs,
    connection,
    translated,
)
from zhenping_runtime.kafka.kafka_python.partitioning import key_hashes
from zhenping_runtime.kafka.limit import in_background, in_time
from zhenping_runtime.kafka.settings import KafkaSettings

_CLOSE_ATTEMPTS = 100


class KafkaPythonProducer(Producer):
    @translated()
    def __init__(
        self, settings: KafkaSettings, transactional_id: str | None, batch_bytes: int
    ) -> None:
        self._timeout = settings.kafka_transaction_seconds if transactional_id else TIMEOUT
        timeout_ms = int(self._timeout * 1000)
        compression = settings.kafka_compression
        self._client = KafkaProducer(
            **connection(settings),
            allow_auto_create_topics=False,
            metrics_enabled=False,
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
            retry_backoff_ms=tuning.TRANSACTION_RETRY_MS if transactional_id else tuning.RETRY_MS,
            request_timeout_ms=timeout_ms - tuning.LINGER_MS,
            delivery_timeout_ms=timeout_ms,
            max_block_ms=TIMEOUT_MS,
        )
        if transactional_id:
            try:
                self._client.init_transactions()
            except errors.KafkaError:
                self.close()
                raise

    def prepare(self, topics: Iterable[str]) -> None:
        # Side by side, as it asks for metadata only every 100 ms. A write meets any error again.
        for topic in topics:
            in_background(partial(self._client.partitions_for, topic))

    @translated()
    def begin(self) -> None:
        self._client.begin_transaction()

    @translated()
    def write(self, messages: Sequence[Message]) -> None:
        send, now = self._client.send, int(time.time() * 1000)
        topics = {message[0] for message in messages}
        counts = {topic: len(self._client.partitions_for(topic)) for topic in topics}
        hashes = key_hashes([message[1] for message in messages])
        # It refuses a null header, and a record with neither key nor value.
        sending = (
            send(
                topic,
                b"" if key is None and value is None else value,
                key,
                headers and [(name, content or b"") for name, content in headers],
                number % counts[topic],
                now,
            )
            for (topic, key, value, headers), number in zip(messages, hashes, strict=True)
        )
        sent: list[Any] = []
        try:
            sent.extend(sending)
        finally:
            # Once one message has failed, a transaction refuses the rest without naming its topic.
            self._settle(messages, sent)

    def _settle(self, messages: Sequence[Message], sent: list[Any]) -> None:
        with suppress(errors.KafkaTimeoutError):  # The futures tell more.
            self._client.flush(self._timeout + 2)
        for message, future in zip(messages, sent, strict=False):
            if not future.succeeded():
                try:
                    future.get(timeout=1)  # A flush does not wait for a split batch's halves.
                except errors.KafkaError as error:
                    raise as_ours(f"{error} (topic {message[0]})") from error

    @translated()
    def commit(self, offsets: Mapping[Partition, Offset], membership: object) -> None:
        def finish() -> None:
            self._client.send_offsets_to_transaction(as_theirs(offsets), membership)
            self._client.commit_transaction()

        in_time(finish, "a commit")

    def close(self) -> None:
        in_background(partial(_close_when_empty, self._client))


def _close_when_empty(client: KafkaProducer) -> None:
    """`close` raises, and leaves the client running, until each unsent batch has expired."""
    for _ in range(_CLOSE_ATTEMPTS):
        with suppress(errors.KafkaError):
            client.close(TIMEOUT)
            return
