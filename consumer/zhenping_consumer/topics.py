"""The topics that the service needs, and their creation."""

import time
from collections.abc import Mapping
from typing import NamedTuple

import structlog

from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import LARGEST_MESSAGE, Admin, KafkaError, RefusedError
from zhenping_runtime.kafka.interface import TIMEOUT

DAY_MS = 24 * 60 * 60 * 1000
_FRAMING_BYTES = 200

log = structlog.get_logger()


class Topic(NamedTuple):
    name: str
    setting: str
    partitions: int
    config: Mapping[str, str]


def input_topic(settings: ConsumerSettings) -> Topic:
    return Topic(settings.topic_input, "ZHENPING_TOPIC_INPUT", settings.topic_partitions, {})


def needed_topics(settings: ConsumerSettings) -> list[Topic]:
    """The input topic, then those that the service writes to."""
    retention = int(max(30, settings.alert_retention_days) * DAY_MS)
    kept = {"retention.ms": str(retention)}
    return [
        input_topic(settings),
        Topic(settings.topic_scored, "ZHENPING_TOPIC_SCORED", settings.topic_partitions, kept),
        # A transaction writes a marker to each partition that it touches, so these have just one.
        Topic(settings.topic_alerts, "ZHENPING_TOPIC_ALERTS", 1, kept),
        Topic(settings.topic_cleared, "ZHENPING_TOPIC_CLEARED", 1, kept),
        Topic(settings.topic_dead, "ZHENPING_TOPIC_DEAD", 1, kept),
    ]


def create_missing(admin: Admin, topics: list[Topic], *, dry_run: bool = False) -> list[Topic]:
    """Returns those that were missing. Raises RefusedError naming all that it may not create."""
    missing = [topic for topic in topics if not admin.partitions(topic.name)]
    refusals = []
    for topic in missing:
        try:
            admin.create(topic.name, topic.partitions, topic.config, dry_run=dry_run)
        except RefusedError as error:
            config = "".join(f" with {name}={value}" for name, value in topic.config.items())
            refusals.append(
                f"topic {topic.name} is missing and cannot be created: {error}. "
                f"Create it{config}, or name another in {topic.setting}"
            )
    if refusals:
        raise RefusedError("\n".join(refusals))
    for topic in [] if dry_run else missing:
        deadline = time.monotonic() + TIMEOUT
        while not admin.partitions(topic.name):
            if time.monotonic() > deadline:
                raise KafkaError(f"topic {topic.name} was created, but has not appeared")
            time.sleep(0.05)
        log.info("topic created", topic=topic.name, partitions=topic.partitions)
    return missing


def largest_message(admin: Admin, topic: str) -> int:
    """The bytes that a record may have. Assumes Kafka's default where the brokers do not tell."""
    try:
        limit = int(admin.config(topic).get("max.message.bytes", LARGEST_MESSAGE))
    except RefusedError:
        return LARGEST_MESSAGE
    return max(1, min(LARGEST_MESSAGE, limit - _FRAMING_BYTES))
