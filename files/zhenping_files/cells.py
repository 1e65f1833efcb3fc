"""From a row's cells, as people and spreadsheets write them, to a review."""

import math
import re
import unicodedata
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import orjson
from pydantic import ValidationError

from zhenping_files.columns import Columns
from zhenping_files.rows import BadRow, Chunk, Fields, RawRow, ReviewRow
from zhenping_schemas.mapping import MappingSettings
from zhenping_schemas.paths import ABSENT, getter, spelling
from zhenping_schemas.review import Review, describe_problems

_NOTHING = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_STAR_WORDS = {"good": 5, "neutral": 3, "bad": 1, "好评": 5, "中评": 3, "差评": 1} | {
    f"{numeral}星": stars for stars, numeral in enumerate("一二三四五", 1)
}
_STARS = re.compile(r"(?:star)?([1-5])(?:[.,]0+)? ?(?:星|分|颗星|stars?|/5)?")
_DRAWN_STARS = re.compile(r"([★⭐]{1,5})☆*")
# ="123" and '123 keep a spreadsheet from rounding an id; 123.0 is what pandas makes of one.
_DRESSED_ID = re.compile(r"""="(.*)"|['`](\d+)|(\d{1,15})\.0""")
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0")
_DAY_COUNT = re.compile(r"[3-6]\d{4}(\.\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)


class RowReader:
    """Reads raw rows as reviews. It holds no file, so a worker process can have one."""

    def __init__(self, columns: Columns, settings: MappingSettings) -> None:
        self._columns = columns
        self._context = {"time_zone": settings.time_zone}
        self._rating_map = {spelling(key): stars for key, stars in settings.rating_map.items()}
        self._readers: dict[str, Callable[[Any], Any]] = {
            "review_id": _id,
            "product_id": _id,
            "order_id": _id,
            "text": _text,
            "follow_up": _follow_up,
            "rating": self._stars,
            "created_at": _time,
        }

    def read_chunk(self, chunk: Chunk) -> tuple[list[ReviewRow], list[BadRow]]:
        rows = [self._read(number, raw) for number, raw in chunk]
        bad_rows = [row for row in rows if isinstance(row, BadRow)]
        return [row for row in rows if isinstance(row, ReviewRow)], bad_rows

    def _read(self, number: int, raw: RawRow) -> ReviewRow | BadRow:
        place, fields = raw
        if isinstance(fields, str):
            return BadRow(number, place, fields)
        try:
            # The quickest way to find the lone surrogates that stand for undecodable bytes.
            orjson.dumps(fields, default=str)
        except orjson.JSONEncodeError:
            return BadRow(number, place, "it has bytes that are not text, or a number over 64 bits")
        paths, getters = _layout(self._columns, tuple(fields))
        values = {}
        try:
            for field, get in getters.items():
                if (cell := get(fields)) is not ABSENT:
                    values[field] = self._readers[field](cell)
        except ValueError as error:
            return BadRow(number, place, f"{paths[field]}: {error}{_hint(field, cell)}")
        if not (has_id := values.get("review_id") is not None):
            values["review_id"] = number
        try:
            review = Review.model_validate(values, context=self._context)
        except ValidationError as error:
            field = str(error.errors()[0]["loc"][0])
            problem = describe_problems(error, paths) + _hint(field, values.get(field))
            return BadRow(number, place, problem)
        return ReviewRow(number, review, fields, has_id)

    def _stars(self, cell: Any) -> Any:
        cell = _value(cell)
        if self._rating_map and spelling(cell) in self._rating_map:
            return self._rating_map[spelling(cell)]
        if not isinstance(cell, str):
            return cell
        written = unicodedata.normalize("NFKC", cell).lower().replace("\ufe0f", "")
        if match := _STARS.fullmatch(written):
            return int(match[1])
        if match := _DRAWN_STARS.fullmatch(written):
            return len(match[1])
        return _STAR_WORDS.get(written, cell)


@lru_cache(maxsize=1000)
def _layout(
    columns: Columns, names: tuple[str, ...]
) -> tuple[dict[str, str], dict[str, Callable[[Fields], Any]]]:
    """Found for each row, since each line of JSON may have keys of its own."""
    paths = columns.match(names)
    return paths, {field: getter(path) for field, path in paths.items()}


def _hint(field: str, cell: object) -> str:
    if field in ("text", "follow_up"):
        return ""
    return f" (it is {cell!r:.40}; --column {field}= leaves the column unread)"


def _value(cell: Any) -> Any:
    if not isinstance(cell, str):
        return None if isinstance(cell, float) and math.isnan(cell) else cell
    return None if (cell := cell.strip()).lower() in _NOTHING else cell


def _text(cell: Any) -> Any:
    if isinstance(cell, str | list | dict):
        return cell
    # A workbook stores the review 666 as a number.
    return None if _value(cell) is None else str(cell)


def _follow_up(cell: Any) -> Any:
    return None if _value(cell) is None else _text(cell)


def _id(cell: Any) -> Any:
    cell = _value(cell)
    if isinstance(cell, float):
        cell = repr(cell)
    if not isinstance(cell, str) or cell.isalnum():
        return cell
    if _ROUNDED_ID.fullmatch(cell):
        raise ValueError("a spreadsheet has rounded this id; export the column as text")
    match = _DRESSED_ID.fullmatch(cell)
    return match[1] or match[2] or match[3] if match else cell


def _time(cell: Any) -> Any:
    cell = _value(cell)
    if isinstance(cell, str | int | float) and _DAY_COUNT.fullmatch(str(cell)):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell) * 86_400))
    return cell
