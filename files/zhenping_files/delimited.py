"""Splits CSV and other delimited text into cells."""

import csv
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from zhenping_files.layout import Choices
from zhenping_files.rows import RawRow
from zhenping_files.tables import (
    HEADER_SEARCH_ROWS,
    Cells,
    Header,
    column_names,
    first_full_row,
    header_score,
    named_rows,
)

Line = tuple[int, str | None]

TOO_LONG = "the line is too long"
# The last is a delimiter only where a header says so, since most reviews hold one.
_DELIMITERS = (",", "\t", ";", "|", "，")
# In a file of one column, a comma is part of the text.
_NO_DELIMITER = "\x1f"


def delimited_rows(lines: Iterator[Line], choices: Choices) -> tuple[Header, Iterator[RawRow]]:
    head = list(islice(lines, HEADER_SEARCH_ROWS))
    delimiter = _likeliest_delimiter(head)
    ways = [(at, each) for at in range(len(head)) for each in (delimiter, *_DELIMITERS)]
    scores = [header_score(_split(head[at][1] or "", each), choices) for at, each in ways]
    if any(scores):
        # A wide header beats a title of one cell. A review that a comma splits does not.
        best = max(
            range(len(ways)),
            key=lambda way: (scores[way], ways[way][1] == delimiter and _is_wide(head, *ways[way])),
        )
        (at, delimiter), has_header = ways[best], True
    else:
        records = list(_records(iter(head), delimiter, 0))
        first, has_header = first_full_row([cells for _, cells in records])
        at = [number for number, _ in head].index(records[first][0])
    _, header = next(_records(iter(head[at:]), delimiter, 0))
    if isinstance(header, str):
        header = _split(head[at][1] or "", delimiter)
    rest = chain(head[at:], lines)
    records_below = _records(rest, delimiter if len(header) > 1 else _NO_DELIMITER, len(header))
    if has_header:
        next(records_below)
    else:
        header = [""] * len(header)
    return Header(column_names(header)), named_rows(header, records_below, "line", choices)


def _likeliest_delimiter(head: Sequence[Line]) -> str:
    """The one that gives most of the rows the same number of cells."""
    shares = {_NO_DELIMITER: 0.6}
    for delimiter in _DELIMITERS[:-1]:
        rows = [cells for _, cells in _records(iter(head), delimiter, 0) if cells]
        widths = Counter(len(cells) for cells in rows if not isinstance(cells, str))
        most = max((count for width, count in widths.items() if width > 1), default=0)
        shares[delimiter] = most / max(1, len(rows))
    return max(shares, key=shares.__getitem__)


def _is_wide(head: Sequence[Line], at: int, delimiter: str) -> bool:
    return sum(bool(cell.strip()) for cell in _split(head[at][1] or "", delimiter)) > 1


def _split(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    return []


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
