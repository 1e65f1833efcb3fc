"""Rows from delimited text and from workbooks: finds the header, and skips what is not data."""

import csv
import io
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from zhenping_files.columns import Columns
from zhenping_files.rows import FileError, RawRow

Cells = Sequence[Any]
Line = tuple[int, str | None]

TOO_LONG = "the line is too long"
_HEADER_SEARCH_ROWS = 100
_DELIMITERS = (",", "\t", ";", "|", "，")
# In a file of one column, a comma is part of the text.
_NO_DELIMITER = "\x1f"


def delimited_rows(lines: Iterator[Line], columns: Columns) -> tuple[list[str], Iterator[RawRow]]:
    """The header, and the rows under it."""
    head = list(islice(lines, _HEADER_SEARCH_ROWS))
    ways = [(at, delimiter) for at in range(len(head)) for delimiter in _DELIMITERS]
    splits = [_split(head[at][1] or "", delimiter) for at, delimiter in ways]
    best = _find_header(splits, columns)
    at, delimiter = ways[best]
    header = splits[best]
    rest = chain(head[at + 1 :], lines)
    records = _records(rest, delimiter if len(header) > 1 else _NO_DELIMITER, len(header))
    return _names(header), _rows(header, records, "line", columns)


def workbook_rows(data: bytes, columns: Columns) -> tuple[list[str], Iterator[RawRow]]:
    """The columns and the rows of every visible sheet that has a text column."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
    except calamine.CalamineError as error:
        raise FileError(f"not a workbook that can be read: {error}") from None
    names: list[str] = []
    parts, errors = [], []
    for sheet in filter(lambda sheet: sheet.height, sheets):
        rows = enumerate(([_cell(value) for value in row] for row in sheet.iter_rows()), 1)
        head = list(islice(rows, _HEADER_SEARCH_ROWS))
        try:
            at = _find_header([cells for _, cells in head], columns)
        except FileError as error:
            errors.append(error)
            continue
        header = head[at][1]
        names += _names(header)
        parts.append(_rows(header, chain(head[at + 1 :], rows), f"{sheet.name!r} line", columns))
    if not parts:
        raise errors[0] if errors else FileError("the workbook is empty.")
    return list(dict.fromkeys(names)), chain.from_iterable(parts)


def _cell(value: Any) -> Any:
    # A workbook has only floats. Past 15 digits it has dropped some, so those stay floats.
    is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return int(value) if is_whole else value


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


def _find_header(rows: Sequence[Cells], columns: Columns) -> int:
    """The first of the rows that name the text and the most fields, so not a title above them."""
    filled = [[str(cell).strip() for cell in cells if str(cell).strip()] for cells in rows]
    if not any(filled):
        raise FileError("the file is empty.")
    found = [columns.match(names) for names in filled]
    best = max(range(len(rows)), key=lambda at: ("text" in found[at], len(found[at])))
    columns.require(filled[best] if found[best] else max(filled[:25], key=len))
    if filled[best].count(text := found[best]["text"]) > 1:
        raise FileError(f"two columns are named {text!r}. Rename the one that is not the text.")
    return best


def _names(header: Cells) -> list[str]:
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column {position}"
        names.append(f"{name} {position}" if name in names else name)
    return names


def _records(lines: Iterator[Line], delimiter: str, width: int) -> Iterator[tuple[int, Cells]]:
    """Splits lines into cells. A record that cannot be split comes as the reason why."""
    pending: deque[Line] = deque()
    taken: list[Line] = []

    def take() -> str | None:
        entry = pending.popleft() if pending else next(lines, None)
        if entry is None:
            return None
        taken.append(entry)
        if entry[1] is None:
            raise csv.Error
        return entry[1]

    while True:
        try:
            for cells in csv.reader(
                iter(take, None), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            # A stray quote must not swallow the rows after it: read those again.
            (number, line), *swallowed = taken
            pending.extendleft(reversed(swallowed))
            taken.clear()
            cells = (line or "").rstrip("\r\n").split(delimiter)
            if len(cells) == width and sum(cell.startswith('"') for cell in cells) == 1:
                yield number, cells
            else:
                yield number, "a quote is not closed, or a cell is too long" if line else TOO_LONG


def _rows(
    header: Cells, records: Iterable[tuple[int, Cells]], unit: str, columns: Columns
) -> Iterator[RawRow]:
    names = _names(header)
    text_column = columns.match(names)["text"]
    for number, cells in records:
        place = f"{unit} {number}"
        if isinstance(cells, str):
            yield place, cells
        elif cells == header or not any(str(cell).strip() for cell in cells):
            continue
        elif len(cells) > len(names) and any(cell.strip() for cell in cells[len(names) :]):
            yield place, f"{len(cells)} cells under {len(names)} columns; is a text not quoted?"
        elif len(cells) < len(names) and text_column in names[len(cells) :]:
            yield place, f"only {len(cells)} cells under {len(names)} columns"
        else:
            yield place, dict(zip(names, cells, strict=False))
