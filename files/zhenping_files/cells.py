"""From a row's cells, as people and spreadsheets write them, to a review."""

import ast
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache, partial
from typing import Any, NamedTuple

import orjson
from pydantic import ValidationError

from zhenping_files.column_names import UNKNOWN, meanings, names_surely
from zhenping_files.layout import Choices, Layout
from zhenping_files.links import read_product_id
from zhenping_files.rows import BadRow, Chunk, Fields, RawRow, ReviewRow
from zhenping_schemas.mapping import MappingSettings
from zhenping_schemas.paths import ABSENT, getter, spelling
from zhenping_schemas.review import FIELD_NAMES, UNREADABLE, Review, describe_problems
from zhenping_schemas.times import DateOrder, read_time
from zhenping_schemas.values import MAX_ID_CHARACTERS, is_blank, read_id, read_stars, read_text

_DAY_COUNT = re.compile(r"[3-6]\d{4}([.,]\d+)?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_FORMULA_ERROR = re.compile(r"#(?:REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|#+)")
_MAX_PLANS = 1000
# Up to three undecodable bytes at a text's end are only a character that was cut.
_DAMAGE = re.compile("[\udc80-\udcff](?:[^\udc80-\udcff]|.{3})")
_INSIDE_A_FOLLOW_UP = {"text", "review", "follow_up", "author", UNKNOWN}
_written_stars = lru_cache(maxsize=1000)(read_stars)


class ReadChunk(NamedTuple):
    rows: list[ReviewRow]
    bad_rows: list[BadRow]
    unreadable: Counter[str]


class _Plan(NamedTuple):
    """How to read the rows that have one set of keys."""

    columns: dict[str, str]
    steps: list[tuple[str, Callable[[Fields], Any], Callable[[Any], Any] | None]]


class RowReader:
    """Reads raw rows as reviews. It holds no file, so a worker process can have one."""

    def __init__(self, layout: Layout, choices: Choices, settings: MappingSettings) -> None:
        self._layout, self._choices = layout, choices
        self._zone, self._order = settings.time_zone, settings.date_order
        self._context = settings.review_context()
        self._rating_map = {spelling(key): stars for key, stars in settings.rating_map.items()}
        self._passed = settings.pass_through
        self._plans: dict[tuple[str, ...], _Plan] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_plans": {}}

    def read_chunk(self, chunk: Chunk) -> ReadChunk:
        read = ReadChunk([], [], Counter())
        for number, raw in chunk:
            if isinstance(row := self._read(number, raw, read.unreadable), BadRow):
                read.bad_rows.append(row)
            else:
                read.rows.append(row)
        return read

    def passed_through(self, row: ReviewRow) -> Fields:
        cells = ((path, getter(path)(row.fields)) for path in self._passed)
        return {path: cell for path, cell in cells if cell is not ABSENT}

    def _read(self, number: int, raw: RawRow, unreadable: Counter[str]) -> ReviewRow | BadRow:
        place, fields = raw
        if isinstance(fields, str):
            return BadRow(number, place, fields)
        columns, steps = self._plans.get(keys := tuple(fields)) or self._plan(keys)
        try:
            # The quickest way to find the lone surrogates that stand for undecodable bytes.
            orjson.dumps(fields, default=str)
        except orjson.JSONEncodeError:
            if _DAMAGE.search(str(fields.get(columns.get("text", "")))):
                return BadRow(number, place, "its text has bytes that are not text")
            fields = {read_text(name): _writable(cell) for name, cell in fields.items()}
        values = {}
        for key, get, read in steps:
            if (cell := get(fields)) is not ABSENT:
                try:
                    values[key] = read(cell) if read else cell
                except (ValueError, OverflowError):
                    values[key] = UNREADABLE
        if values.get("review_id") is UNREADABLE:
            unreadable[columns["review_id"]] += 1
            values["review_id"] = None
        if not (has_id := values.get("review_id") is not None):
            own_number = values.get("row_number")
            values["review_id"] = own_number if isinstance(own_number, str) else str(number)
        try:
            review = Review.model_validate(values, context=self._context)
        except ValidationError as error:
            return BadRow(number, place, describe_problems(error, columns))
        for key in review.unreadable:
            unreadable[columns[key]] += 1
        if "product_id" not in columns and (known_as := review.product_name or review.shop_id):
            review.product_id = known_as[:MAX_ID_CHARACTERS]
        return ReviewRow(number, review, fields, has_id)

    def _plan(self, names: tuple[str, ...]) -> _Plan:
        plan = _Plan({}, [])
        for key in (*FIELD_NAMES, "row_number"):
            if found := self._columns_among(names, key):
                plan.columns[key] = found[0]
                is_joined = key == "variant" and len(found) > 1
                get = partial(_joined, found) if is_joined else getter(found[0])
                plan.steps.append((key, get, self._cell_reader(key, found[0])))
        if len(self._plans) < _MAX_PLANS:
            self._plans[names] = plan
        return plan

    def _columns_among(self, names: Sequence[str], key: str) -> list[str]:
        sources = self._layout.sources.get(key, [])
        found = [path for path in sources if path in names or path.partition(".")[0] in names]
        if found or key in self._choices.chosen or key == "row_number":
            return found
        # A line of JSON may bring a key that the first thousand did not have.
        late = [name for name in names if name not in self._layout.columns]
        if preferred := self._choices.find(key, late):
            return [preferred]
        return [name for name in late if names_surely(name, key)][:1]

    def _cell_reader(self, key: str, column: str) -> Callable[[Any], Any] | None:
        """None where Review reads the cell as it stands."""
        match key:
            case "text":
                return _text
            case "follow_up":
                return _follow_up
            case "rating":
                return partial(self._stars, self._layout.scales.get(column, 5))
            case "created_at" | "updated_at":
                order = self._layout.date_orders.get(column, self._order)
                return partial(self._time, order)
            case "product_name" | "variant":
                return None
            case "product_id":
                return partial(_id, read_product_id)
        return partial(_id, read_id)

    def _time(self, order: DateOrder | None, cell: Any) -> Any:
        is_year_first = type(cell) is str and cell[4:5] == "-"
        return cell if is_year_first else read_cell_time(cell, self._zone, order)

    def _stars(self, scale: int, cell: Any) -> int | None:
        if self._rating_map and (spelt := spelling(cell).strip()) in self._rating_map:
            return self._rating_map[spelt]
        return _written_stars(cell, scale) if type(cell) is str else read_stars(cell, scale)


def read_cell_time(cell: Any, zone: tzinfo, order: DateOrder | None) -> datetime | None:
    if isinstance(cell, str | int | float) and _DAY_COUNT.fullmatch(days := str(cell).strip()):
        cell = _SPREADSHEET_EPOCH + timedelta(seconds=round(float(days.replace(",", ".")) * 86_400))
    return read_time(cell, zone, order)


def _joined(names: Sequence[str], fields: Fields) -> str:
    return " ".join(str(fields[name]).strip() for name in names if not is_blank(fields[name]))


def _id(read: Callable[[Any], str | None], cell: Any) -> str | None:
    """As an id, a formula's error would make one review or product of all that have it."""
    if type(cell) is str and _FORMULA_ERROR.fullmatch(cell):
        raise ValueError("a formula's error")
    return read(cell)


def _text(cell: Any) -> Any:
    if is_blank(cell):
        return ""
    # A workbook stores the review 666 as a number.
    return cell if isinstance(cell, str | list | dict) else str(cell)


def _follow_up(cell: Any) -> Any:
    """Shops send a follow-up as an object, which crawlers save as JSON or as Python prints it."""
    if isinstance(cell, str) and re.match(r"""\[?\{["']|\[["']""", cell):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            cell = orjson.loads(cell) if '"' in cell[:3] else ast.literal_eval(cell)
    if isinstance(cell, dict):
        for meaning in ("text", "review", "follow_up"):
            for name, inner in cell.items():
                if meaning in (said := meanings(str(name))) and said <= _INSIDE_A_FOLLOW_UP:
                    return _follow_up(inner)
    if isinstance(cell, list):
        return " ".join(text for text in map(_follow_up, cell) if isinstance(text, str))
    return cell


def _writable(cell: Any) -> Any:
    """The cell without what no output could hold: half a character, or a number over 64 bits."""
    try:
        orjson.dumps([cell], default=str)
    except orjson.JSONEncodeError:
        return re.sub("[\ud800-\udfff]+", "\ufffd", str(cell))
    return cell
