"""Which review a record is about, and which of its versions is the latest. Every sink asks here."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def microseconds(time: datetime | None) -> int | None:
    """Since 1970. A time with no zone counts as UTC."""
    if time is None:
        return None
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


class ReviewKey(NamedTuple):
    """A review's identity. Two shops may use the same review id."""

    shop_id: str
    """Empty for a review that names no shop."""
    review_id: str

    @classmethod
    def of(cls, shop_id: str | None, review_id: str) -> "ReviewKey":
        return cls(shop_id or "", review_id)

    def joined(self) -> str:
        """As a record's key. Ids may hold colons too, so it can be read in more than one way."""
        return ":".join(filter(None, self))

    @classmethod
    def splits(cls, key: str) -> list["ReviewKey"]:
        """Each review of a shop whose `joined` this is."""
        return [cls(key[:at], key[at + 1 :]) for at in range(1, len(key) - 1) if key[at] == ":"]


class Source(NamedTuple):
    """The record that held one version of a review."""

    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970."""
    topic_id: str | None = None
    """Kafka gives a topic a new id when it is made anew. Brokers before 2.8 give none."""


class Version(NamedTuple):
    source: Source
    updated_at: int | None = None
    """The review's own, in microseconds since 1970."""

    @classmethod
    def of(cls, source: Source, updated_at: datetime | None) -> "Version":
        return cls(source, microseconds(updated_at))

    @property
    def updated_time(self) -> datetime | None:
        return None if self.updated_at is None else _EPOCH + self.updated_at * _MICROSECOND

    def is_after(self, other: "Version") -> bool:
        """By `updated_at`, then by offset in one partition of one topic, then by timestamp.

        Of two readings of one record, neither is after the other.
        """
        ours, theirs = self.updated_at, other.updated_at
        if ours is not None and theirs is not None and ours != theirs:
            return ours > theirs
        a, b = self.source, other.source
        if a.topic_id and (a.topic_id, a.partition) == (b.topic_id, b.partition):
            return a.offset > b.offset
        # A tie goes the same way in every sink: to the partition that was added later.
        return (a.timestamp, a.partition, a.offset) > (b.timestamp, b.partition, b.offset)
