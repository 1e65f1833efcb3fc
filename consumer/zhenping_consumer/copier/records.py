"""The records of the alerts, cleared and actions topics: how they are written and read."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, Literal

import orjson
from pydantic import BaseModel

from zhenping.evidence import alert_of
from zhenping_alerts.store import Entry
from zhenping_alerts.versions import Source
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import LARGEST_MESSAGE, Headers, Message, Record, size_of
from zhenping_runtime.own_records import read_own
from zhenping_schemas import SCHEMA_VERSION, Alert, Review, Withdrawal
from zhenping_schemas.action import Action

KIND_HEADER = "zhenping-kind"
SOURCE_HEADER = "zhenping-source"
# With ids of the greatest length, this many still fit one Kafka record.
REVIEWS_PER_RECORD = 500


class Cleared(BaseModel):
    """Versions of reviews that raised no alert, in columns, with their places in the input topic.

    The scoring loop cannot know which of them end an earlier alert. The copier can.
    """

    schema_version: Literal[1] = SCHEMA_VERSION
    topic: str
    review_ids: list[str]
    partitions: list[int]
    offsets: list[int]
    timestamps: list[int]
    deleted: list[bool]

    def source(self, row: int) -> Source:
        return Source(self.topic, self.partitions[row], self.offsets[row], self.timestamps[row])


def alert_records(
    settings: ConsumerSettings,
    reviews: Sequence[Review],
    verdicts: Sequence[Mapping[str, Any]],
    sources: Sequence[Record],
) -> list[Message]:
    """What to write beside a batch's verdicts. The three lists have one item for each verdict."""
    messages = []
    cleared = []
    for review, verdict, source in zip(reviews, verdicts, sources, strict=True):
        flags = verdict["flags"]
        if verdict["alert"]:
            alert = alert_of(verdict)
            messages.append(event_message(settings, alert, Source(*source[:4]), source.headers))
        else:
            cleared.append((*source[:4], review.review_id, "deleted" in flags))
    return messages + [(settings.topic_cleared, None, value, []) for value in _in_columns(cleared)]


def event_message(
    settings: ConsumerSettings, event: Alert | Withdrawal, source: Source, carried: Headers
) -> Message:
    key = event.review_id.encode()
    ours: Headers = [
        (KIND_HEADER, b"alert" if isinstance(event, Alert) else b"withdrawal"),
        (SOURCE_HEADER, orjson.dumps(tuple(source))),
    ]
    value = event.model_dump_json().encode()
    if isinstance(event, Alert) and size_of(key, value, carried + ours) > LARGEST_MESSAGE:
        value, carried = _shortened(event).model_dump_json().encode(), []
    return settings.topic_alerts, key, value, carried + ours


def action_message(settings: ConsumerSettings, action: Action) -> Message:
    return settings.topic_actions, action.review_id.encode(), action.model_dump_json().encode(), []


def read_action(record: Record) -> Action | None:
    return read_own(record, Action.model_validate)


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
    try:
        source = Source(*orjson.loads(dict(record.headers).get(SOURCE_HEADER) or b""))
    except (ValueError, TypeError):
        source = Source(*record[:4])  # Another program wrote it.
    return Entry(record.partition, record.offset, event, record.value or b"", source)


def read_cleared(record: Record) -> Cleared | None:
    return read_own(record, Cleared.model_validate)


def _in_columns(rows: list[tuple[str, int, int, int, str, bool]]) -> Iterator[bytes]:
    names = "partitions", "offsets", "timestamps", "review_ids", "deleted"
    for start in range(0, len(rows), REVIEWS_PER_RECORD):
        for topic, chunk in groupby(rows[start : start + REVIEWS_PER_RECORD], itemgetter(0)):
            _, *columns = zip(*chunk, strict=True)
            head = {"schema_version": SCHEMA_VERSION, "topic": topic}
            yield orjson.dumps(head | dict(zip(names, columns, strict=True)))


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
