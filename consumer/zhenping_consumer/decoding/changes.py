"""What decoding a record can come to: changes, an invalid record, or an outage."""

from collections.abc import Sequence, Set
from dataclasses import dataclass
from typing import Any, Literal

from zhenping_schemas import Review
from zhenping_schemas.errors import ZhenpingError

Row = dict[str, Any]
Headers = Sequence[tuple[str, bytes | None]]
Reason = Literal[
    "too_large",
    "invalid_json",
    "invalid_avro",
    "unknown_schema",
    "wrong_format",
    "missing_field",
    "invalid_field",
    "unavailable_value",
]


@dataclass(slots=True)
class Change:
    """One version of one review, its first or an edit. A deleted review has no text."""

    kind: Literal["written", "deleted"]
    review: Review
    extra: Row | None = None
    """The pass-through fields, ready for orjson."""
    row: int = 0
    """Its place among the rows of its record."""


@dataclass(slots=True)
class RowEvent:
    """What happened to one row, in the user's own columns. A delete has no `after`."""

    before: Row | None
    after: Row | None
    is_update: bool = False
    database: object = None
    table: object = None
    missing: Set[str] = frozenset()
    """Columns that the row may have and the event leaves out, as in a delete by key."""
    seconds: float | None = None
    """When it happened, if the zone of the row's times is in doubt. 0 if that is not known."""
    is_maxwell_backfill: bool = False


class InvalidRecordError(ZhenpingError):
    """A record that will never decode under these settings. The message quotes no value.

    In a record of several rows, `rows` are the bad ones and `changes` come from the others.
    """

    def __init__(
        self, reason: Reason, message: str, changes: Sequence[Change] = (), rows: Sequence[int] = ()
    ) -> None:
        super().__init__(message)
        self.reason = reason
        self.changes = changes
        self.rows = rows


class PartialRowError(InvalidRecordError):
    """The record holds too little of a row. The earlier records may hold the rest."""


class DecoderOutageError(ZhenpingError):
    """The schema registry did not answer. The record may be fine: try it again later."""
