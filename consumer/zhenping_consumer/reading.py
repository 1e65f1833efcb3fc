"""Reads a stretch of a topic, outside any group and without committing."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing

from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Consumer, KafkaError, Partition, Record, open_consumer

# A killed writer's open transaction holds readers back for less than this.
PATIENCE_SECONDS = 30
RECORDS_AT_ONCE = 100


def read(
    settings: ConsumerSettings, stretches: Mapping[Partition, range]
) -> Iterator[list[Record]]:
    if stretches:
        with closing(open_consumer(settings, settings.kafka_group)) as consumer:
            consumer.assign({where: offsets.start for where, offsets in stretches.items()})
            yield from poll_through(consumer, stretches)


def poll_through(
    consumer: Consumer, stretches: Mapping[Partition, range]
) -> Iterator[list[Record]]:
    """Yields, perhaps with no records, each time that the consumer has moved on."""
    positions: dict[Partition, int] = {}
    moved_at = time.monotonic()
    while any(positions.get(where, -1) < offsets.stop for where, offsets in stretches.items()):
        records = consumer.poll(0.1, RECORDS_AT_ONCE)
        if records or consumer.positions() != positions:
            positions = consumer.positions()
            yield [r for r in records if r.offset in stretches.get((r.topic, r.partition), ())]
            moved_at = time.monotonic()
        elif time.monotonic() > moved_at + PATIENCE_SECONDS:
            topic, _ = next(iter(stretches))
            raise KafkaError(f"nothing came from {topic} for {PATIENCE_SECONDS} s")
