"""The one reader behind every command that takes a file of reviews."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self

from pydantic_core import from_json

from zhenping_files.cells import RowReader
from zhenping_files.columns import Columns
from zhenping_files.inert import inert_text
from zhenping_files.rows import Chunk, Fields, FileError, RawRow, ReviewRow
from zhenping_files.source import Source
from zhenping_files.tables import TOO_LONG, Line, delimited_rows, workbook_rows
from zhenping_schemas.mapping import MappingSettings

STANDARD_INPUT = Path("-")
_WORKBOOK_MARKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_KEY_SEARCH_ROWS = 1000
_CHUNK_ROWS = 2000
_CHUNK_BYTES = 2_000_000


class ReviewFile:
    """An open file of reviews, to be read once. The content tells the format, not the name.

    `options` are FIELD=COLUMN choices. Raises FileError, on opening if no column holds the text.
    """

    def __init__(
        self, path: Path, options: Sequence[str] = (), settings: MappingSettings | None = None
    ) -> None:
        settings = settings or MappingSettings()
        columns = Columns(options, {str(field): name for field, name in settings.fields.items()})
        self.name = "standard input" if path == STANDARD_INPUT else str(path)
        self._known = columns
        self.row_reader = RowReader(columns, settings)
        self.columns: list[str] = []
        self.has_fixed_columns = True
        with ExitStack() as stack:
            try:
                is_piped = path == STANDARD_INPUT
                self._source = Source(
                    sys.stdin.buffer if is_piped else stack.enter_context(path.open("rb"))
                )
                self.size = None if is_piped else path.stat().st_size or None
                self._unpacked = self._source.unpacked()
                self._rows = self._open(self._unpacked, columns)
            except OSError as error:
                raise FileError(f"{self.name}: {error.strerror}") from None
            except FileError as error:
                raise FileError(f"{self.name}: {error}") from None
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._close()

    def chunks(self) -> Iterator[Chunk]:
        """The numbered rows in lists of a bounded size, for `row_reader` here or in a worker."""
        chunk: Chunk = []
        start = self._unpacked.position
        try:
            for numbered in enumerate(self._rows, 1):
                chunk.append(numbered)
                if len(chunk) == _CHUNK_ROWS or self._unpacked.position - start > _CHUNK_BYTES:
                    yield chunk
                    chunk, start = [], self._unpacked.position
        except FileError as error:
            raise FileError(f"{self.name}: {error}") from None
        if chunk:
            yield chunk

    def has_field(self, field: str) -> bool:
        return field in self._known.match(self.columns)

    @property
    def position(self) -> int:
        """How many of the file's `size` bytes have been read."""
        return self._source.position

    def _open(self, source: Source, columns: Columns) -> Iterator[RawRow]:
        if source.head.startswith(_WORKBOOK_MARKS):
            self.columns, rows = workbook_rows(source.readall(), columns)
            self.size = None
            return rows
        start = source.head.decode(source.encoding, "ignore").lstrip("\ufeff \t\r\n")
        if re.match(r"\[\s*\{", start):
            rows, self.size = _json_array(source), None
        elif re.match(r'\{|(.*\n){1,3}\{"\w', start):
            rows = _json_lines(source.lines())
        else:
            self.columns, rows = delimited_rows(source.lines(), columns)
            return rows
        first = list(islice(rows, _KEY_SEARCH_ROWS))
        objects = [fields for _, fields in first if not isinstance(fields, str)]
        if not objects:
            raise FileError(f"JSON Lines has one object a line. {first[0][0]} is {first[0][1]}")
        self.columns = list(dict.fromkeys(chain.from_iterable(objects)))
        self.has_fixed_columns = False
        columns.require(self.columns)
        return chain(first, rows)


def read_reviews(
    path: Path, options: Sequence[str] = (), settings: MappingSettings | None = None
) -> Iterator[ReviewRow]:
    """A file's good rows. Bad ones are reported on standard error."""
    with ReviewFile(path, options, settings) as file:
        for chunk in file.chunks():
            rows, bad_rows = file.row_reader.read_chunk(chunk)
            for row in bad_rows:
                print(inert_text(f"{file.name}: {row}"), file=sys.stderr)
            yield from rows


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
    # Unlike orjson, this takes the NaN that Python programs write for an empty cell.
    return from_json(text.encode(errors="surrogateescape"), cache_strings="keys")


def _object(value: Any) -> Fields | str:
    return value if isinstance(value, dict) else "not a JSON object"
