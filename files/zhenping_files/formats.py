"""The output formats. `render` is pure, so it can run in a worker. `write` puts its parts out."""

import shutil
import sys
from collections.abc import Iterable, Sequence
from typing import IO, Any, Protocol

import orjson

from zhenping_files.inert import inert_json
from zhenping_files.rows import FileError, ReviewRow
from zhenping_files.spreadsheet import csv_header, csv_rows
from zhenping_files.terminal import VerdictTable

Scored = Sequence[tuple[ReviewRow, dict[str, Any]]]

_SHEET_ROWS = 1_048_576
_CELL_CHARACTERS = 32_767


class Renderer(Protocol):
    def render(self, scored: Scored) -> Any: ...


class Format(Renderer, Protocol):
    def write(self, parts: Iterable[Any], out: IO[bytes]) -> None: ...


class JsonLines:
    """The verdict event, with the user's columns under `extra`."""

    def render(self, scored: Scored) -> bytes:
        events = (orjson.dumps(verdict | {"extra": row.fields}, str) for row, verdict in scored)
        return "".join(f"{inert_json(event.decode())}\n" for event in events).encode()

    def write(self, parts: Iterable[bytes], out: IO[bytes]) -> None:
        out.writelines(parts)


class Verdicts:
    """The verdicts alone and as they are, for a caller that sums them up."""

    def render(self, scored: Scored) -> list[dict[str, Any]]:
        return [verdict for _, verdict in scored]


class Table:
    def render(self, scored: Scored) -> Scored:
        return scored

    def write(self, parts: Iterable[Scored], out: IO[bytes]) -> None:
        from typer import echo

        table = None
        for scored in filter(None, parts):
            lines = []
            if table is None:
                id_width = max(len(row.review.review_id) for row, _ in scored)
                table = VerdictTable(shutil.get_terminal_size().columns, id_width)
                lines.append(table.header())
            echo("\n".join(lines + [table.line(row.review, verdict) for row, verdict in scored]))


class _Sheet:
    """The user's columns, then the verdict's."""

    def __init__(self, columns: Sequence[str], has_fixed_columns: bool) -> None:
        self._columns = dict.fromkeys(columns)
        self._has_rest = not has_fixed_columns
        self._ours = ["sentiment", "p_negative", "flags", "category", "opinions", "model"]
        if "review_id" not in columns:
            self._ours.insert(0, "review_id")
        self._header = list(columns)
        for name in self._ours + ["other_fields"] * self._has_rest:
            while name in columns:
                name = f"zhenping_{name}"
            self._header.append(name)

    def _cells(self, row: ReviewRow, verdict: dict[str, Any]) -> list[Any]:
        shown = verdict | {
            "flags": " ".join(verdict["flags"]),
            "opinions": "; ".join(
                f"{each['aspect']} {each['sentiment']}: {each['words']}"
                for each in verdict["opinions"]
            ),
        }
        cells = [*map(row.fields.get, self._columns), *map(shown.get, self._ours)]
        if self._has_rest:
            # JSON Lines may bring a new key long after the header is written.
            cells.append({k: v for k, v in row.fields.items() if k not in self._columns} or None)
        return [orjson.dumps(c).decode() if isinstance(c, list | dict) else c for c in cells]


class Csv(_Sheet):
    def render(self, scored: Scored) -> bytes:
        return csv_rows(self._cells(row, verdict) for row, verdict in scored)

    def write(self, parts: Iterable[bytes], out: IO[bytes]) -> None:
        out.write(csv_header(self._header))
        out.writelines(parts)


class Workbook(_Sheet):
    def render(self, scored: Scored) -> list[list[Any]]:
        return [[_stored(c) for c in self._cells(row, verdict)] for row, verdict in scored]

    def write(self, parts: Iterable[list[list[Any]]], out: IO[bytes]) -> None:
        import xlsxwriter

        options = {"constant_memory": True, "use_zip64": True}
        try:
            with xlsxwriter.Workbook(out, options) as book:
                sheet, at = self._new_sheet(book), 0
                for cells in (cells for part in parts for cells in part):
                    if (at := at + 1) == _SHEET_ROWS:
                        sheet, at = self._new_sheet(book), 1
                    _write_row(sheet, at, cells)
        except xlsxwriter.exceptions.XlsxFileError as error:
            raise FileError(f"cannot write the workbook: {error}") from None

    def _new_sheet(self, book: Any) -> Any:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(self._header) - 1, 20)
        _write_row(sheet, 0, self._header, book.add_format({"bold": True}))
        return sheet


def _stored(cell: Any) -> Any:
    """A short number stays one. All else is text, which no spreadsheet rounds or runs."""
    if cell is None or (type(cell) in (int, float) and abs(cell) < 1e11):
        return cell
    return str(cell)


def _write_row(sheet: Any, at: int, cells: Sequence[Any], look: Any = None) -> None:
    # Never sheet.write(), which makes a formula or a link of a text that looks like one.
    for column, cell in enumerate(cells):
        if isinstance(cell, str):
            if len(cell) > _CELL_CHARACTERS:
                print(f"Line {at + 1} of the workbook: a cell is cut to fit.", file=sys.stderr)
            # XlsxWriter takes a text of this form for its own rich-text markup.
            is_markup = cell.startswith("<r>") and cell.endswith("</r>")
            sheet.write_string(at, column, f" {cell}" if is_markup else cell, look)
        elif cell is not None:
            sheet.write_number(at, column, cell)
