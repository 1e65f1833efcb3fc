"""Scores the rows of a pandas, Polars or Arrow table, through narwhals."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, cast
from zoneinfo import ZoneInfo

import narwhals.stable.v2 as nw
from pydantic import ValidationError

from zhenping.rules import Record
from zhenping.verdict_columns import COLUMN_TYPES, verdict_column
from zhenping_schemas import Review
from zhenping_schemas.review import FIELD_NAMES
from zhenping_schemas.values import is_blank

_ROWS_AT_ONCE = 5000


class UnreadableCellsWarning(UserWarning):
    """Some cells were read as empty. Their rows have verdicts."""


def review_columns(names: Sequence[str], columns: Mapping[str, str]) -> dict[str, str]:
    """From each field that is there to its column. Raises ValueError if the text is not."""
    for field, name in {"text": "text", **columns}.items():
        if field not in FIELD_NAMES:
            raise ValueError(f"columns= takes the fields {', '.join(FIELD_NAMES)}, not {field!r}.")
        if name not in names:
            raise ValueError(
                f"The table has no column {name!r}. Its columns are {list(names)[:30]}. "
                f'Name one with columns={{"{field}": NAME}}.'
            )
    return {field: field for field in FIELD_NAMES if field in names} | dict(columns)


def output_columns(
    names: Sequence[str], sources: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """New names for the caller's columns that are in the way, and the verdict's columns to add."""
    added = [name for name in COLUMN_TYPES if sources.get(name) != name]
    renamed = {}
    for name in set(added).intersection(names):
        renamed[name] = name
        while renamed[name] in names:
            renamed[name] = f"input_{renamed[name]}"
    return renamed, added


def score_frame(
    score: Callable[[Sequence[Review]], list[Record]],
    native: Any,
    columns: Mapping[str, str],
    time_zone: str,
) -> Any:
    frame = nw.from_native(native, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise TypeError("score_frame() takes a pandas, Polars or Arrow table. Collect a lazy one.")
    sources = review_columns(frame.columns, columns)
    renamed, added = output_columns(frame.columns, sources)
    reader = _Reader(sources, time_zone)
    parts = []
    for start in range(0, len(frame) or 1, _ROWS_AT_ONCE):
        rows = frame[start : start + _ROWS_AT_ONCE]
        reviews, too_odd = reader.read(rows, start + 1)
        verdicts = score(reviews)
        for place in too_odd:
            verdicts[place]["flags"] = ["unreadable"]
        new = [_series(verdicts, name, frame.implementation) for name in added]
        parts.append(rows.rename(renamed).with_columns(new))
    if reader.unreadable:
        counts = ", ".join(f"{count:,} in {name}" for name, count in reader.unreadable.items())
        warnings.warn(f"Unreadable cells left empty: {counts}.", UnreadableCellsWarning, 3)
    return nw.concat(parts).to_native()


class _Reader:
    def __init__(self, sources: Mapping[str, str], time_zone: str) -> None:
        self._sources = sources
        self._context = {"time_zone": ZoneInfo(time_zone)}
        self.unreadable: Counter[str] = Counter()

    def read(self, rows: nw.DataFrame[Any], first: int) -> tuple[list[Review], list[int]]:
        """A review for every row, and the places of those whose text could not be taken."""
        reviews, too_odd = [], []
        columns = [_cells(rows[name]) for name in self._sources.values()]
        for place, cells in enumerate(zip(*columns, strict=True)):
            values = dict(zip(self._sources, cells, strict=True))
            if type(values["text"]) in (int, float) and not is_blank(values["text"]):
                values["text"] = str(values["text"])
            stand_ins = {"review_id": first + place, "text": ""}
            if values.get("review_id") is None:
                values["review_id"] = first + place
            try:
                review = Review.model_validate(values, context=self._context)
            except ValidationError as error:
                # One row must not cost a table its verdicts.
                for field in {str(problem["loc"][0]) for problem in error.errors()}:
                    values[field] = stand_ins[field]
                    self.unreadable[self._sources[field]] += 1
                    too_odd += [place] * (field == "text")
                review = Review.model_validate(values, context=self._context)
            for field in review.unreadable:
                self.unreadable[self._sources[field]] += 1
            reviews.append(review)
        return reviews, too_odd


def _cells(series: nw.Series[Any]) -> list[Any]:
    """With None for each of pandas' ways to be missing."""
    if isinstance(series.dtype, nw.Datetime) and series.implementation.is_pyarrow():
        # Without pandas, Arrow refuses to give nanoseconds as a datetime.
        series = series.dt.truncate("1us")
    pairs = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return [None if is_null else cell for cell, is_null in pairs]


def _series(verdicts: Sequence[Record], name: str, backend: Any) -> nw.Series[Any]:
    values, dtype = verdict_column(verdicts, name), COLUMN_TYPES[name]
    if backend.is_pandas_like():
        # NumPy has no lists, and no null among texts or whole numbers.
        kinds = {nw.Float64: "float64", nw.Int64: "Int64", nw.Datetime: "datetime64[us, UTC]"}
        pandas = backend.to_native_namespace()
        native = pandas.Series(values, name=name, dtype=kinds.get(type(dtype), object))
        return cast("nw.Series[Any]", nw.from_native(native, series_only=True))
    return nw.new_series(name, values, dtype, backend=backend)
