"""A file's rows, before and after they are read as reviews."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from zhenping_schemas import Review
from zhenping_schemas.errors import ZhenpingError

Fields = dict[str, Any]
# Where a row is, as "line 7", and its fields by column, or else what is wrong with it.
RawRow = tuple[str, Fields | str]
Chunk = list[tuple[int, RawRow]]

_BAD_ROWS_KEPT = 100


class FileError(ZhenpingError):
    """A file that cannot be read or written at all."""


class UnclearColumns(FileError):
    """The user must say which column holds `field`: one of `candidates`, or any if it is empty."""

    def __init__(
        self,
        message: str,
        field: str,
        candidates: Sequence[str],
        columns: Sequence[str],
        sample: Sequence[Fields],
    ) -> None:
        super().__init__(message)
        self.field, self.candidates = field, list(candidates)
        self.columns, self.sample = list(columns), list(sample)


class ReviewRow(NamedTuple):
    number: int
    """Counts the rows of data from 1, bad ones too."""
    review: Review
    fields: Fields
    """Every column of the row, under the user's names."""
    has_id: bool
    """False when the review's id is only the row's number."""


Scored = Sequence[tuple[ReviewRow, dict[str, Any]]]


class BadRow(NamedTuple):
    number: int
    place: str
    problem: str

    def __str__(self) -> str:
        return f"row {self.number} ({self.place}): {self.problem}"


@dataclass
class Counts:
    """What has become of a file's rows so far."""

    reviews: int = 0
    alerts: int = 0
    merged: int = 0
    """Rows that repeat an earlier one, and are not among `reviews`."""
    left_out: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)
    """The first of the rows that were left out."""
    unreadable: Counter[str] = field(default_factory=Counter)
    """By column, the cells that were read as empty. Their reviews are kept."""

    @property
    def has_unreadable(self) -> bool:
        return bool(self.left_out or self.unreadable)

    def leave_out(self, rows: Sequence[BadRow]) -> None:
        self.left_out += len(rows)
        self.bad_rows += rows[: _BAD_ROWS_KEPT - len(self.bad_rows)]

    def describe(self) -> str:
        """What was merged, left out or unreadable. Empty if nothing was."""
        cells = ", ".join(f"{count:,} in {name}" for name, count in self.unreadable.most_common())
        sentences = {
            f"Repeated rows merged: {self.merged:,}.": self.merged,
            f"Bad rows left out: {self.left_out:,}.": self.left_out,
            f"Unreadable cells left empty: {cells}.": cells,
        }
        return " ".join(sentence for sentence, holds in sentences.items() if holds)
