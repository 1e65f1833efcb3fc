"""Reads a workbook: which of its sheets hold reviews, and their rows."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any

from zhenping_files.column_names import is_known, names_surely
from zhenping_files.columns import find_text
from zhenping_files.layout import Choices
from zhenping_files.rows import Fields, FileError, RawRow, UnclearColumns
from zhenping_files.tables import (
    HEADER_SEARCH_ROWS,
    Cells,
    column_names,
    first_full_row,
    header_score,
    named_rows,
)

SAMPLE_ROWS = 1000
_NOT_A_LETTER = re.compile(r"\W+")


class Sheet:
    """Raises FileError if no column of it holds the text."""

    def __init__(self, sheet: Any, choices: Choices) -> None:
        self._sheet, self._choices = sheet, choices
        self.name: str = sheet.name
        head = [cells for _, cells in islice(self._cells(), HEADER_SEARCH_ROWS)]
        scores = [(header_score(cells, choices), sum(c != "" for c in cells) > 1) for cells in head]
        at, has_header = scores.index(max(scores)), True
        if not scores[at][0]:
            at, has_header = first_full_row(head)
        self._header = head[at] if has_header else [""] * len(head[at])
        self._start = at + has_header
        self.names = column_names(self._header)
        self.sample = list(islice(self._fields(), SAMPLE_ROWS))
        self._text = find_text(self.names, self.sample, choices)
        self.names_its_text = names_surely(self._text, "text") or "text" in choices.chosen

    def rows(self) -> Iterator[RawRow]:
        below = islice(self._cells(), self._start, None)
        return named_rows(self._header, below, f"{self.name!r} line", self._choices)

    def _fields(self) -> Iterator[Fields]:
        return (fields for _, fields in self.rows() if not isinstance(fields, str))

    def _cells(self) -> Iterator[tuple[int, Cells]]:
        # A workbook has only floats. Past 15 digits it has dropped some, so those stay floats.
        return enumerate(
            (
                [
                    int(c) if type(c) is float and c.is_integer() and abs(c) < 1e15 else c
                    for c in row
                ]
                for row in _filled_down(self._sheet)
            ),
            1,
        )

    @cached_property
    def texts(self) -> set[int]:
        """Of the letters alone, since a working copy is often cleaned or cut into words."""
        return {hash(_NOT_A_LETTER.sub("", str(row.get(self._text)))) for row in self._fields()}


def _filled_down(sheet: Any) -> Iterator[list[Any]]:
    """A cell that is merged over several rows, as a product's often is, belongs to each."""
    first_column = sheet.start[1]
    goes_on = defaultdict(list)
    for (top, column), (bottom, _) in _merged_ranges(sheet):
        for at in range(top + 1, min(bottom, sheet.end[0]) + 1):
            goes_on[at].append(column - first_column)
    above: list[Any] = []
    for at, row in enumerate(sheet.iter_rows()):
        for column in goes_on.get(at, ()):
            if 0 <= column < min(len(row), len(above)):
                row[column] = above[column]
        yield (above := row)


def _merged_ranges(sheet: Any) -> list[Any]:
    from python_calamine import MergedCellsNotSupported

    try:
        return list(sheet.merged_cell_ranges)
    except MergedCellsNotSupported:
        return []


def review_sheets(data: bytes, choices: Choices) -> tuple[list[Sheet], list[str]]:
    """The visible sheets to read, in order, and the names of those that are passed over."""
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [
            book.get_sheet_by_name(sheet.name, load_merged_cells=True)
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
        ]
    except calamine.CalamineError as error:
        raise FileError(f"not a workbook that can be read: {error}") from None
    filled = [sheet for sheet in visible if sheet.height]
    sheets, errors = [], []
    for cells in filled:
        try:
            sheets.append(Sheet(cells, choices))
        except FileError as error:
            if isinstance(error, UnclearColumns) and any(map(is_known, error.candidates)):
                raise
            errors.append((cells.height, error))
    if not sheets:
        raise (
            max(errors, key=lambda each: each[0])[1] if errors else FileError("the file is empty.")
        )
    main, *others = sorted(sheets, key=lambda sheet: -sum(map(is_known, sheet.names)))
    kept = [main]
    for sheet in others:
        if sheet.names == main.names or (sheet.names_its_text and not _is_copy(sheet, kept)):
            kept.append(sheet)
    names = {sheet.name for sheet in kept}
    passed_over = [sheet.name for sheet in filled if sheet.name not in names]
    return [sheet for sheet in sheets if sheet in kept], passed_over


def _is_copy(sheet: Sheet, of: list[Sheet]) -> bool:
    new = sheet.texts.difference(chain.from_iterable(each.texts for each in of))
    return len(new) <= len(sheet.texts) / 5
