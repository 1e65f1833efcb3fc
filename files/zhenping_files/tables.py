"""What delimited text and workbooks share: finding the header, and skipping what is not data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from statistics import median_low
from typing import Any, NamedTuple

from zhenping_files import column_cells
from zhenping_files.column_names import is_known, names_surely
from zhenping_files.layout import Choices
from zhenping_files.rows import Fields, FileError, RawRow

Cells = Sequence[Any]

HEADER_SEARCH_ROWS = 100
_LONGEST_NAME = 30
_TOTALS = ("合计", "总计", "Total")
_UNIT = re.compile(r"[(（\[][^)）\]]{1,20}[)）\]]|[-—/%¥￥$]|[分元个天字条次]|颗?星|1[-~]5[分星]?")


class Header(NamedTuple):
    names: list[str]
    is_complete: bool = True
    """False where later rows may bring more columns, as lines of JSON may."""
    types: Any = None
    """The Arrow schema, if the file has one."""


def header_score(cells: Cells, choices: Choices) -> tuple[bool, int] | tuple[()]:
    """Whether the row names the text, and how many known names it has. Empty if it is no header."""
    names = _filled(cells)
    if choices.find("text", names):
        return True, len(names)
    known = [name for name in names if len(name) <= _LONGEST_NAME and is_known(name)]
    if not known or sum(map(_is_data, names)) >= len(known):
        return ()
    names_text = "text" not in choices.chosen and any(names_surely(n, "text") for n in known)
    return (names_text, len(known)) if names_text or len(known) > 1 else ()


def first_full_row(rows: Sequence[Cells]) -> tuple[int, bool]:
    """Where a table with no known names starts, below any title, and whether that is a header."""
    filled = [[] if isinstance(cells, str) else _filled(cells) for cells in rows]
    if not any(filled):
        raise FileError("the file is empty.")
    usual = median_low(len(names) for names in filled if names)
    at = next(at for at, names in enumerate(filled) if len(names) > usual / 2)
    # pandas numbers the columns that have no names.
    is_numbered = len(filled[at]) > 1 and filled[at] == list(map(str, range(len(filled[at]))))
    return at, is_numbered or not any(map(_is_data, filled[at]))


def _filled(cells: Cells) -> list[str]:
    return [name for cell in cells if (name := str(cell).strip())]


def _is_data(cell: str) -> bool:
    return not column_cells.is_words(cell) or column_cells.is_sentence(cell) or len(cell) > 60


def _is_total(cells: Cells) -> bool:
    return cells[0] in _TOTALS and all(map(column_cells.is_number, _filled(cells[1:])))


def _is_units(row: Fields, text: str | None) -> bool:
    """A lone [赞] or (无) is a review."""
    beside = _filled([cell for name, cell in row.items() if name != text])
    return len(row) > 1 and bool(beside) and all(map(_UNIT.fullmatch, _filled([*row.values()])))


def column_names(header: Cells) -> list[str]:
    names: list[str] = []
    for position, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column {position}"
        names.append(f"{name} {position}" if name in names else name)
    return names


def named_rows(
    header: Cells, records: Iterable[tuple[int, Cells]], unit: str, choices: Choices
) -> Iterator[RawRow]:
    names = column_names(header)
    text = choices.find("text", names) or next((n for n in names if names_surely(n, "text")), None)
    is_at_the_header = True
    for number, cells in records:
        place = f"{unit} {number}"
        if isinstance(cells, str):
            yield place, cells
        elif cells == header or not any(str(cell).strip() for cell in cells) or _is_total(cells):
            continue
        elif len(cells) > len(names) and any(cell.strip() for cell in cells[len(names) :]):
            yield place, f"{len(cells)} cells under {len(names)} columns; is a text not quoted?"
        elif len(cells) < len(names) and text in names[len(cells) :]:
            yield place, f"only {len(cells)} cells under {len(names)} columns"
        else:
            row = dict(zip(names, cells, strict=False))
            # A header may go on in a second row, with units or with the text's name again.
            if is_at_the_header and (_is_units(row, text) or (text and row.get(text) == text)):
                continue
            is_at_the_header = False
            yield place, row
