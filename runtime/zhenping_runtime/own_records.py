"""Reads back what zhenping wrote, from topics that others and newer releases may write to."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import orjson
import structlog

from zhenping_runtime.kafka import Record
from zhenping_schemas import SCHEMA_VERSION
from zhenping_schemas.errors import NewerFormat
from zhenping_schemas.versions import Source

# Sets a time before every real one, and keeps its order among times so set.
_LONG_AGO_MS = 1 << 50

Event = TypeVar("Event")
log = structlog.get_logger()


def read_own(record: Record, build: Callable[[dict[str, Any]], Event]) -> Event | None:
    """What `build` makes of the record's JSON, or None and a log line where that does not fit.

    Raises NewerFormat for a later schema version: to skip that would lose a real event.
    """
    try:
        fields = orjson.loads(record.value or b"")
        if (version := fields.get("schema_version", SCHEMA_VERSION)) > SCHEMA_VERSION:
            raise NewerFormat(
                f"{record.topic} holds a record of schema version {version}, "
                f"and this release reads version {SCHEMA_VERSION}. Upgrade zhenping."
            )
        return build(fields)
    except (AttributeError, LookupError, TypeError, ValueError):
        log.warning(
            "skipped a record that zhenping did not write",
            topic=record.topic,
            partition=record.partition,
            offset=record.offset,
        )
        return None


def source_of(verdict: Mapping[str, Any], record: Record, topic_id: str | None) -> Source:
    """The input record behind a verdict, which came in `record` of the scored topic `topic_id`.

    Release 0.1 named none. Its verdicts keep their order, and come before all that name one.
    """
    if source := verdict.get("source"):
        topic, partition, offset, timestamp, source_id = source
        return Source(str(topic), int(partition), int(offset), int(timestamp), source_id)
    return Source(*record[:3], record.timestamp - _LONG_AGO_MS, topic_id)
