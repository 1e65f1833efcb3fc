"""Kafka behind one small interface, on kafka-python or librdkafka."""

from zhenping_runtime.kafka.admin import Admin
from zhenping_runtime.kafka.interface import (
    LARGEST_MESSAGE,
    Consumer,
    Headers,
    KafkaError,
    Message,
    Offset,
    Partition,
    Producer,
    Record,
    RefusedError,
    size_of,
)
from zhenping_runtime.kafka.librdkafka.consumer import LibrdkafkaConsumer
from zhenping_runtime.kafka.librdkafka.producer import LibrdkafkaProducer
from zhenping_runtime.kafka.reader import Position, TopicReader
from zhenping_runtime.kafka.settings import KafkaSettings

__all__ = [
    "LARGEST_MESSAGE",
    "Admin",
    "Consumer",
    "Headers",
    "KafkaError",
    "KafkaSettings",
    "Message",
    "Offset",
    "Partition",
    "Position",
    "Producer",
    "Record",
    "RefusedError",
    "TopicReader",
    "open_consumer",
    "open_producer",
    "size_of",
]


def open_consumer(settings: KafkaSettings, group: str) -> Consumer:
    """Raises KafkaError. The group is joined only by `subscribe`."""
    if settings.kafka_client == "librdkafka":
        return LibrdkafkaConsumer(settings, group)
    from zhenping_runtime.kafka.kafka_python.consumer import KafkaPythonConsumer

    return KafkaPythonConsumer(settings, group)


def open_producer(
    settings: KafkaSettings, transactional_id: str | None = None, batch_bytes: int = LARGEST_MESSAGE
) -> Producer:
    """Raises KafkaError. `batch_bytes` must not pass the limit of any topic that it writes to."""
    if settings.kafka_client == "librdkafka":
        return LibrdkafkaProducer(settings, transactional_id, batch_bytes)
    from zhenping_runtime.kafka.kafka_python.producer import KafkaPythonProducer

    return KafkaPythonProducer(settings, transactional_id, batch_bytes)
