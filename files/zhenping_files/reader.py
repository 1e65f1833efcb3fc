"""The one reader behind everything that takes a file of reviews."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, Self

from zhenping_files.cells import RowReader
from zhenping_files.columns import find_layout
from zhenping_files.delimited import TOO_LONG, Line, delimited_rows
from zhenping_files.inert import inert_text
from zhenping_files.layout import Choices
from zhenping_files.parquet import parquet_rows
from zhenping_files.rows import Chunk, Counts, Fields, FileError, RawRow, ReviewRow
from zhenping_files.settling import settle
from zhenping_files.sheets import SAMPLE_ROWS, review_sheets
from zhenping_files.source import Source
from zhenping_files.tables import Header
from zhenping_schemas.loose_json import read_json
from zhenping_schemas.mapping import MappingSettings

STANDARD_INPUT = Path("-")
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CHUNK_ROWS = 2000
_CHUNK_CHARACTERS = 1_000_000


class ReviewFile:
    """An open file of reviews, to be read once. The content tells the format, not the name.

    `options` are FIELD=COLUMN choices. Raises FileError, on opening if the columns are unclear.
    """

    def __init__(
        self,
        path: Path,
        options: Sequence[str] = (),
        settings: MappingSettings | None = None,
        *,
        name: str | None = None,
    ) -> None:
        settings = settings or MappingSettings()
        choices = Choices(options, settings.fields)
        is_piped = path == STANDARD_INPUT
        self.name = name or ("standard input" if is_piped else str(path))
        self.counts = Counts()
        self.sample: list[Fields] = []
        self.sheets_passed_over: list[str] = []
        with ExitStack() as stack:
            try:
                stream = sys.stdin.buffer if is_piped else stack.enter_context(path.open("rb"))
                self.size = None if is_piped else path.stat().st_size or None
                self._source = Source(stream)
                self.header, rows = self._open(stream, choices)
                self.layout = find_layout(self.columns, self.sample, choices)
                scale = choices.scale or (5 if settings.rating_map else None)
                self._rows = settle(
                    self.layout, self.sample, rows, scale, settings.date_order, stack
                )
            except OSError as error:
                raise FileError(f"{self.name}: {error.strerror}") from None
            except FileError as error:
                error.args = (f"{self.name}: {error}",)
                raise
            self.row_reader = RowReader(self.layout, choices, settings)
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    @property
    def columns(self) -> list[str]:
        return self.header.names

    @property
    def position(self) -> int:
        """How many of the file's `size` bytes have been read."""
        return self._source.position

    def has_field(self, field: str) -> bool:
        stand_ins = ("product_name", "shop_id") if field == "product_id" else ()
        return not self.layout.sources.keys().isdisjoint((field, *stand_ins))

    def describe(self) -> str:
        """How the file is read, in one line."""
        sheets = ", ".join(self.sheets_passed_over)
        return self.layout.describe() + (f" Sheets passed over: {sheets}." if sheets else "")

    def chunks(self) -> Iterator[Chunk]:
        """The numbered rows in lists of a bounded size, for `row_reader` here or in a worker."""
        chunk: Chunk = []
        characters = 0
        try:
            for numbered in enumerate(self._rows, 1):
                chunk.append(numbered)
                characters += _size(numbered[1])
                if len(chunk) == _CHUNK_ROWS or characters > _CHUNK_CHARACTERS:
                    yield chunk
                    chunk, characters = [], 0
        except FileError as error:
            raise FileError(f"{self.name}: {error}") from None
        if chunk:
            yield chunk

    def read(self) -> Iterator[list[ReviewRow]]:
        """The good rows, a chunk at a time. `counts` has the others."""
        for chunk in self.chunks():
            rows, bad_rows, unreadable = self.row_reader.read_chunk(chunk)
            self.counts.leave_out(bad_rows)
            self.counts.unreadable += unreadable
            yield rows

    def require_reviews(self) -> None:
        """Call it at the end. Raises FileError if there were rows, and all were bad."""
        if self.counts.left_out and not self.counts.reviews:
            first = self.counts.bad_rows[0]
            raise FileError(f"{self.name}: none of its rows could be read. The first is {first}")

    def _open(self, stream: IO[bytes], choices: Choices) -> tuple[Header, Iterator[RawRow]]:
        source = self._source.unpacked()
        if source.head.startswith(_WORKBOOK_MARKS):
            sheets, self.sheets_passed_over = review_sheets(source.readall(), choices)
            self.size, self.sample = None, [row for sheet in sheets for row in sheet.sample]
            names = dict.fromkeys(name for sheet in sheets for name in sheet.names)
            return Header(list(names)), chain.from_iterable(sheet.rows() for sheet in sheets)
        start = source.head.decode(source.encoding, "ignore").lstrip("\ufeff \t\r\n")
        header = None
        if source.head.startswith(b"PAR1\x15"):
            can_seek = source is self._source and stream.seekable()
            header, rows = parquet_rows(stream if can_seek else io.BytesIO(source.readall()))
            self.size = None
        elif re.match(r"<(\?xml|!doctype|html|head|meta|table)", start, re.IGNORECASE):
            raise FileError("it is a web page or XML. Open it in a spreadsheet, and save as .xlsx.")
        elif re.match(r"\[\s*\{", start):
            rows, self.size = _json_array(source), None
        elif re.match(r'\{|(.*\n){1,3}\{"\w', start):
            rows = _json_lines(source.lines())
        else:
            header, rows = delimited_rows(source.lines(), choices)
        first = _first_rows(rows)
        self.sample = [fields for _, fields in first if not isinstance(fields, str)]
        if header is None and not self.sample:
            raise FileError(f"JSON Lines has one object a line. {first[0][0]} is {first[0][1]}")
        keys = list(dict.fromkeys(chain.from_iterable(self.sample)))
        return header or Header(keys, is_complete=False), chain(first, rows)


def read_reviews(
    path: Path, options: Sequence[str] = (), settings: MappingSettings | None = None
) -> Iterator[ReviewRow]:
    """A file's good rows. The others are reported on standard error."""
    with ReviewFile(path, options, settings) as file:
        yield from chain.from_iterable(file.read())
    for line in filter(None, [*file.counts.bad_rows, file.counts.describe()]):
        print(inert_text(f"{file.name}: {line}"), file=sys.stderr)


def _size(row: RawRow) -> int:
    fields = row[1]
    if isinstance(fields, str):
        return 0
    return sum([len(c if type(c) is str else str(c)) for c in fields.values()])


def _first_rows(rows: Iterator[RawRow]) -> list[RawRow]:
    first, characters = [], 0
    for row in islice(rows, SAMPLE_ROWS):
        first.append(row)
        if (characters := characters + _size(row)) > 5 * _CHUNK_CHARACTERS:
            break
    return first


def _json_lines(lines: Iterator[Line]) -> Iterator[RawRow]:
    for number, line in lines:
        if line is None:
            yield f"line {number}", TOO_LONG
        elif not line.isspace() and line:
            try:
                yield f"line {number}", _object(_parsed(line))
            except ValueError as error:
                yield f"line {number}", f"not valid JSON: {str(error).partition(' at line')[0]}"


def _json_array(source: Source) -> Iterator[RawRow]:
    try:
        items = _parsed(source.readall().decode(source.encoding).removeprefix("\ufeff"))
    except ValueError as error:
        raise FileError(f"not valid JSON: {error}") from None
    return ((f"item {number}", _object(item)) for number, item in enumerate(items, 1))


def _parsed(text: str) -> Any:
    return read_json(text.encode(errors="surrogateescape"))


def _object(value: Any) -> Fields | str:
    return value if isinstance(value, dict) else "not a JSON object"
