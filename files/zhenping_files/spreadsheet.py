"""CSV that Excel opens rightly, and in which no text becomes a formula."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA = re.compile(r"(?![-+]?\d+(\.\d+)?\Z)(\s*[-=+@＝＋－＠]|[\t\r])")
# Excel shows 12 digits as 1.2E+11, keeps only 15, and drops a leading zero.
_FRAGILE_NUMBER = re.compile(r"\d{12,}|0\d+")


def csv_header(names: Sequence[str]) -> bytes:
    # Without the mark, Excel reads the file in the system's code page.
    return codecs.BOM_UTF8 + csv_rows([names])


def csv_rows(rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    # All quoted, or an Excel that splits at semicolons would start a cell inside a buyer's text.
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(map(_inert, cells) for cells in rows)
    return text.getvalue().encode(errors="replace")


def _inert(cell: Any) -> str:
    """The cell as text that a spreadsheet will neither run nor round."""
    text = "" if cell is None else str(cell)
    if isinstance(cell, float):
        return text
    if _FORMULA.match(text):
        return f"'{text}"
    return f"{text}\t" if _FRAGILE_NUMBER.fullmatch(text) else text
