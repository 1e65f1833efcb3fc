"""A file's rows, before and after they are read as reviews."""

from typing import Any, NamedTuple

from zhenping_schemas import Review
from zhenping_schemas.errors import ZhenpingError

Fields = dict[str, Any]
# Where a row is, as "line 7", and its fields by column, or else what is wrong with it.
RawRow = tuple[str, Fields | str]
Chunk = list[tuple[int, RawRow]]


class FileError(ZhenpingError):
    """A file that cannot be read or written at all."""


class ReviewRow(NamedTuple):
    number: int
    """Counts the rows of data from 1, bad ones too."""
    review: Review
    fields: Fields
    """Every column of the row, under the user's names."""
    has_id: bool
    """False when the review's id is only the row's number."""


class BadRow(NamedTuple):
    number: int
    place: str
    problem: str

    def __str__(self) -> str:
        return f"row {self.number} ({self.place}): {self.problem}"
