"""The records of the alerts and cleared topics: how they are written and read."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal, NamedTuple, Self

import orjson
from pydantic import BaseModel, TypeAdapter, model_validator
from pydantic_core import to_json

from zhenping.evidence import alert_of
from zhenping_alerts.store import Entry
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import LARGEST_MESSAGE, Headers, Message, Record, size_of
from zhenping_runtime.own_records import read_own
from zhenping_schemas import SCHEMA_VERSION, Alert, Withdrawal
from zhenping_schemas.versions import Source, Version, microseconds

KIND_HEADER = "zhenping-kind"
SOURCE_HEADER = "zhenping-source"
TOPIC_ID_HEADER = "zhenping-topic-id"
# With review and shop ids of the greatest length, this many still fit one Kafka record.
REVIEWS_PER_RECORD = 300

_SOURCE = TypeAdapter(tuple[str, int, int, int])
_CLEARED_ROW = itemgetter("source", "review_id", "shop_id", "updated_at", "flags")


class ClearedReview(NamedTuple):
    """A version of a review that raised no alert."""

    review_id: str
    shop_id: str | None
    version: Version
    deleted: bool

    @property
    def any_shop(self) -> bool:
        """A delete may know no more than the review's id."""
        return self.deleted and self.shop_id is None


class Cleared(BaseModel):
    """Versions of reviews that raised no alert, in columns, with their places in the input topic.

    The scoring loop cannot know which of them end an earlier alert. The sink can.
    """

    schema_version: Literal[1] = SCHEMA_VERSION
    topic: str
    topic_id: str | None = None
    review_ids: list[str]
    partitions: list[int]
    offsets: list[int]
    timestamps: list[int]
    deleted: list[bool]
    # These two are left out where no review has one.
    shop_ids: list[str | None] | None = None
    updated_at: list[int | None] | None = None

    @model_validator(mode="after")
    def _columns_are_even(self) -> Self:
        if len({len(value) for value in vars(self).values() if isinstance(value, list)}) > 1:
            raise ValueError("the columns differ in length")
        return self

    def reviews(self, review_ids: Container[str]) -> Iterator[ClearedReview]:
        for row, review_id in enumerate(self.review_ids):
            if review_id in review_ids:
                place = self.partitions[row], self.offsets[row], self.timestamps[row]
                updated_at = self.updated_at[row] if self.updated_at else None
                version = Version(Source(self.topic, *place, self.topic_id), updated_at)
                shop_id = self.shop_ids[row] if self.shop_ids else None
                yield ClearedReview(review_id, shop_id, version, self.deleted[row])


def alert_records(
    settings: ConsumerSettings, verdicts: Sequence[Mapping[str, Any]], sources: Sequence[Record]
) -> list[Message]:
    """What to write beside a batch's verdicts, each of which has its `source`."""
    messages, cleared = [], []
    for verdict, record in zip(verdicts, sources, strict=True):
        if verdict["alert"]:
            source = Source(*verdict["source"])
            messages.append(event_message(settings, alert_of(verdict), source, record.headers))
        else:
            cleared.append(_CLEARED_ROW(verdict))
    return messages + [(settings.topic_cleared, None, value, []) for value in _in_columns(cleared)]


def event_message(
    settings: ConsumerSettings, event: Alert | Withdrawal, source: Source, carried: Headers
) -> Message:
    key = event.review_id.encode()
    ours: Headers = [
        (KIND_HEADER, b"alert" if isinstance(event, Alert) else b"withdrawal"),
        (SOURCE_HEADER, orjson.dumps(source[:4])),
        (TOPIC_ID_HEADER, (source.topic_id or "").encode()),
    ]
    value = to_json(event)
    if isinstance(event, Alert) and size_of(key, value, carried + ours) > LARGEST_MESSAGE:
        value, carried = to_json(_shortened(event)), []
    return settings.topic_alerts, key, value, carried + ours


def is_withdrawal(record: Record) -> bool:
    return dict(record.headers).get(KIND_HEADER) == b"withdrawal"


def read_entry(record: Record) -> Entry | None:
    """None for a record that is neither an alert nor a withdrawal."""
    event = (
        read_own(record, Withdrawal.model_validate)
        if is_withdrawal(record)
        else read_own(record, Alert.model_validate)
    )
    if event is None:
        return None
    headers = dict(record.headers)
    try:
        topic_id = (headers.get(TOPIC_ID_HEADER) or b"").decode() or None
        source = Source(*_SOURCE.validate_json(headers.get(SOURCE_HEADER) or b""), topic_id)
    except ValueError:
        source = Source(*record[:4])  # Another program wrote it.
    version = Version.of(source, event.updated_at)
    shop_unread = TOPIC_ID_HEADER not in headers and event.shop_id is None
    return Entry(record.partition, record.offset, event, record.value or b"", version, shop_unread)


def read_cleared(record: Record) -> Cleared | None:
    return read_own(record, Cleared.model_validate)


def _in_columns(cleared: list[tuple[Any, ...]]) -> Iterator[bytes]:
    for start in range(0, len(cleared), REVIEWS_PER_RECORD):
        rows = cleared[start : start + REVIEWS_PER_RECORD]
        # A replay mixes the letters of several topics.
        for (topic, topic_id), alike in groupby(rows, lambda row: row[0][::4]):
            sources, review_ids, shop_ids, updated_at, flags = zip(*alike, strict=True)
            _, partitions, offsets, timestamps, _ = zip(*sources, strict=True)
            columns = {
                "schema_version": SCHEMA_VERSION,
                "topic": topic,
                "topic_id": topic_id,
                "review_ids": review_ids,
                "partitions": partitions,
                "offsets": offsets,
                "timestamps": timestamps,
                "deleted": ["deleted" in each for each in flags],
            }
            if any(shop_ids):
                columns["shop_ids"] = shop_ids
            if any(updated_at):
                columns["updated_at"] = list(map(microseconds, updated_at))
            yield orjson.dumps(columns)


def _shortened(alert: Alert) -> Alert:
    """Small enough for any topic. An alert that Kafka refused would stop the whole stream."""
    return alert.model_copy(
        update={
            "text": alert.text[:50_000],
            "follow_up": alert.follow_up and alert.follow_up[:50_000],
            "evidence": [words[:1000] for words in alert.evidence[:20]],
            "opinions": [],
            "extra": None,
        }
    )
