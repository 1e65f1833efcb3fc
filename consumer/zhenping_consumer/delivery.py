"""Makes a batch durable. The order in `deliver` is the guarantee: see docs/delivery.md."""

import uuid
from collections.abc import Mapping

from zhenping_consumer import metrics
from zhenping_consumer.batch import Batch
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.topics import largest_message, needed_topics
from zhenping_consumer.unreadable import UnreadableFields
from zhenping_runtime.kafka import (
    LARGEST_MESSAGE,
    Admin,
    Consumer,
    KafkaError,
    Offset,
    Partition,
    Producer,
    RefusedError,
    open_producer,
)
from zhenping_runtime.kafka.kafka_python.connection import fences_old_members


class Delivery:
    """After any KafkaError: `open` again, and only then rewind the consumer."""

    def __init__(self, settings: ConsumerSettings, admin: Admin) -> None:
        self._settings = settings
        self._admin = admin
        # One id per process is enough: the group's generation is what fences an old owner.
        self._transactional_id = (
            f"{settings.kafka_group}-{uuid.uuid4().hex}"
            if settings.delivery == "exactly-once"
            else None
        )
        self._producer: Producer | None = None
        self._has_opened = False
        self._largest_letter = 0
        self._unreadable = UnreadableFields()

    def deliver(
        self,
        batch: Batch,
        offsets: Mapping[Partition, Offset],
        consumer: Consumer,
        membership: object,
    ) -> None:
        """Blocks until the batch is written and `offsets`, read under `membership`, committed."""
        assert self._producer is not None
        dead, largest = self._settings.topic_dead, self._largest_letter
        messages = batch.messages + [each.message(dead, largest) for each in batch.letters.values()]
        with metrics.STAGE_SECONDS.labels("deliver").time():
            if self._transactional_id:
                self._producer.begin()
                self._producer.write(messages)
                self._producer.commit(offsets, membership)
            else:
                self._producer.write(messages)
                consumer.commit(offsets)
        reasons = [each.reason for each in batch.letters.values()]
        metrics.count_delivered(batch.sentiments, batch.flags, reasons)
        self._unreadable.add(batch.fields)

    def open(self) -> None:
        """Makes a new producer, which settles any transaction that the last one left open."""
        self._close_producer()
        settings = self._settings
        _, *topics = (topic.name for topic in needed_topics(settings))
        limits = {topic: largest_message(self._admin, topic) for topic in topics}
        self._largest_letter = limits[settings.topic_dead]
        batch_bytes = min(limits.values())
        if self._transactional_id and not self._has_opened:
            self._producer = open_transactions(settings, self._transactional_id, batch_bytes)
        else:
            self._producer = open_producer(settings, self._transactional_id, batch_bytes)
        self._has_opened = True
        self._producer.prepare(topics)

    def close(self) -> None:
        self._close_producer()
        self._unreadable.log()

    def _close_producer(self) -> None:
        if self._producer is not None:
            self._producer.close()
            self._producer = None


def open_transactions(
    settings: ConsumerSettings, transactional_id: str, batch_bytes: int = LARGEST_MESSAGE
) -> Producer:
    """For the first producer: a failure then may mean that the brokers have no transactions."""
    try:
        if not fences_old_members(settings):
            raise RefusedError(
                "the brokers are older than Kafka 2.5, and would let a replaced consumer commit"
            )
        return open_producer(settings, transactional_id, batch_bytes)
    except KafkaError as error:
        raise type(error)(
            f"cannot start transactions: {error}. If these brokers do not allow transactions "
            f"or idempotence (for ids that start with {settings.kafka_group}-), "
            "set ZHENPING_DELIVERY=at-least-once"
        ) from error
