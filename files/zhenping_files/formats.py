"""The output formats. `render` is pure, so it can run in a worker. `write` puts its parts out."""

from collections.abc import Iterable
from typing import IO, Any, Protocol

import orjson

from zhenping.rules import Record
from zhenping_files.inert import inert_json
from zhenping_files.opinions import describe_opinion, themes_of
from zhenping_files.parquet import pyarrow
from zhenping_files.rows import ReviewRow, Scored
from zhenping_files.spreadsheet import csv_header, csv_rows
from zhenping_files.tables import Header
from zhenping_files.xlsx import sheet_row, write_workbook

_VERDICT_COLUMNS = (
    *("sentiment", "p_negative", "flags", "category", "opinions", "model"),
    *("level", "p_complaint", "topics", "themes", "alert"),
)
_ROW_GROUP_BYTES = 16_000_000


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


class _Table:
    """The user's columns, then the verdict's."""

    def __init__(self, header: Header) -> None:
        self._columns = dict.fromkeys(header.names)
        self._has_rest = not header.is_complete
        self._ours = ["review_id"] * ("review_id" not in self._columns) + list(_VERDICT_COLUMNS)
        self._header = list(header.names)
        for name in self._ours + ["other_fields"] * self._has_rest:
            while name in self._columns:
                name = f"zhenping_{name}"
            self._header.append(name)

    def _rest(self, row: ReviewRow) -> str | None:
        # JSON Lines may bring a new key long after the header is written.
        return _as_text({k: v for k, v in row.fields.items() if k not in self._columns} or None)

    def _cells(self, row: ReviewRow, verdict: Record) -> list[Any]:
        shown = verdict | {
            "flags": " ".join(verdict["flags"]),
            "topics": " ".join(verdict["topics"]),
            "themes": " ".join(themes_of(verdict)),
            "opinions": "; ".join(map(describe_opinion, verdict["opinions"])),
        }
        theirs = map(row.fields.get, self._columns)
        cells = [_as_text(cell) if type(cell) in (list, dict) else cell for cell in theirs]
        cells += map(shown.get, self._ours)
        return [*cells, self._rest(row)] if self._has_rest else cells


def _as_text(cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        return orjson.dumps(cell, str).decode()
    return None if cell is None else str(cell)


class Csv(_Table):
    def render(self, scored: Scored) -> bytes:
        return csv_rows(self._cells(row, verdict) for row, verdict in scored)

    def write(self, parts: Iterable[bytes], out: IO[bytes]) -> None:
        out.write(csv_header(self._header))
        out.writelines(parts)


class Workbook(_Table):
    def render(self, scored: Scored) -> list[bytes]:
        return [sheet_row(self._cells(row, verdict)) for row, verdict in scored]

    def write(self, parts: Iterable[list[bytes]], out: IO[bytes]) -> None:
        write_workbook(out, self._header, (row for part in parts for row in part))


class Parquet(_Table):
    """The columns of a Parquet file keep their types. Those of any other become text."""

    def __init__(self, header: Header) -> None:
        # Imported late, so that the other formats do not wait for narwhals.
        from zhenping.verdict_columns import arrow_types, verdict_column

        super().__init__(header)
        self._column = verdict_column
        arrow = pyarrow()
        text, ours = arrow.string(), arrow_types()
        self._is_typed = header.types is not None
        types = header.types.types if self._is_typed else [text] * len(self._columns)
        types += [ours["topics" if name == "themes" else name] for name in self._ours]
        types += [text] * self._has_rest
        self._schema = arrow.schema(zip(self._header, types, strict=True))

    def render(self, scored: Scored) -> Any:
        columns = [[row.fields.get(name) for row, _ in scored] for name in self._columns]
        if not self._is_typed:
            columns = [list(map(_as_text, cells)) for cells in columns]
        verdicts = [verdict | {"themes": themes_of(verdict)} for _, verdict in scored]
        columns += [self._column(verdicts, name) for name in self._ours]
        if self._has_rest:
            columns.append([self._rest(row) for row, _ in scored])
        return pyarrow().record_batch(columns, schema=self._schema)

    def write(self, parts: Iterable[Any], out: IO[bytes]) -> None:
        arrow, group = pyarrow(), []
        with arrow.parquet.ParquetWriter(out, self._schema, compression="zstd") as writer:
            for batch in parts:
                group.append(batch)
                if sum(each.nbytes for each in group) > _ROW_GROUP_BYTES:
                    writer.write_table(arrow.Table.from_batches(group))
                    group = []
            if group:
                writer.write_table(arrow.Table.from_batches(group))
