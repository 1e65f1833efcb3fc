"""Canal's and Maxwell's JSON. Both send a row, and the old values of what changed."""

from typing import Any

from zhenping_consumer.decoding.changes import InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.columns import Columns


class Binlog:
    def __init__(self, columns: Columns, defaults: Row) -> None:
        self._columns, self._defaults = columns, defaults

    def canal_events(self, message: Row) -> list[RowEvent | None]:
        kind, rows, olds = message.get("type"), message.get("data"), message.get("old")
        if not isinstance(kind, str) or not ("isDdl" in message or isinstance(rows, list)):
            raise InvalidRecordError(
                "wrong_format", "not Canal's flat JSON: it needs type and data"
            )
        # INIT is the first full copy, in the Canal format of Alibaba Cloud's DTS.
        if rows is None or kind not in ("INSERT", "UPDATE", "DELETE", "INIT"):
            if kind.islower():
                raise InvalidRecordError("wrong_format", "Canal writes its type in capitals")
            return []
        if not isinstance(rows, list):
            raise InvalidRecordError("wrong_format", "Canal's data must be a list of rows")
        if not isinstance(olds, list) or len(olds) != len(rows):
            olds = [None] * len(rows)
        seconds = _number(message.get("es")) / 1000
        return [
            self._event(message, kind.lower(), row, old, seconds)
            for row, old in zip(rows, olds, strict=True)
        ]

    def maxwell_events(self, message: Row) -> list[RowEvent | None]:
        kind = message.get("type")
        if not isinstance(kind, str) or not kind.islower() or "database" not in message:
            problem = "not Maxwell's JSON: it needs database and type"
            raise InvalidRecordError("wrong_format", problem)
        if kind not in ("insert", "update", "delete", "bootstrap-insert"):
            return []
        seconds = _number(message.get("ts"))
        return [self._event(message, kind, message.get("data"), message.get("old"), seconds)]

    def _event(
        self, message: Row, kind: str, row: Any, old: Any, seconds: float
    ) -> RowEvent | None:
        if not isinstance(row, dict):
            return None
        columns = self._columns
        event = RowEvent(None, row, kind == "update", message.get("database"), message.get("table"))
        event.seconds = seconds if kind in ("insert", "update") else 0
        event.is_maxwell_backfill = kind == "bootstrap-insert"
        if kind == "delete":
            event.before, event.after = row, None
            if columns.text not in row:
                event.missing = columns.expected - row.keys()
        elif kind == "update":
            old = old if isinstance(old, dict) else {}
            # With output_nulls=false, a column that became null has only its old value.
            event.after = row = dict.fromkeys(old) | row
            if columns.id in old and row[columns.id] is None:
                row[columns.id] = old[columns.id]
            event.before = row | old if old else None
            # With binlog_row_image=MINIMAL there are only the key and what changed, and no old
            # values. With NOBLOB there is no unchanged text.
            if old.keys() <= {columns.id}:
                event.missing = (columns.expected | {columns.rating}) - row.keys()
            elif columns.text not in row or columns.rating in columns.expected - row.keys():
                event.missing = columns.expected - row.keys()
        elif self._defaults and columns.text in row:
            # MINIMAL leaves out of an insert the columns that took their defaults.
            event.after = self._defaults | row
        return event


def _number(value: object) -> int:
    return value if type(value) is int and 0 < value < 2**63 else 0
