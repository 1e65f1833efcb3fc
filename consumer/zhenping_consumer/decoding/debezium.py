"""Debezium's events, in their envelope or flattened to the row by ExtractNewRecordState."""

from collections.abc import Callable
from typing import Any

from zhenping_consumer.decoding import encodings, mongodb
from zhenping_consumer.decoding.changes import InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.columns import Columns, column_of
from zhenping_consumer.decoding.keys import deletion_by_key, table_of
from zhenping_consumer.decoding.settings import InputSettings
from zhenping_schemas.paths import spelling

# What stands for a long PostgreSQL value that an update left as it was.
_UNAVAILABLE = "__debezium_unavailable_value"
Types = dict[str, Row] | None
"""Each column's schema, or None for an event that has none."""


def is_envelope(payload: Row) -> bool:
    return "op" in payload and not payload.keys().isdisjoint(("before", "after", "source"))


def is_flattened(row: Row) -> bool:
    return "__deleted" in row or "__op" in row or _UNAVAILABLE in row.values()


class Debezium:
    def __init__(self, settings: InputSettings, columns: Columns) -> None:
        self._columns = columns
        self._wall_clock = settings.debezium_times == "wall-clock"
        self._is_avro = settings.input_format == "avro"
        self._has_stars = not settings.rating_map

    def events(self, payload: Row, schema: Any, key: Callable[[], Row]) -> list[RowEvent | None]:
        """`key` reads the record's key, which only a delete or a partial row needs."""
        if is_envelope(payload) or payload.keys() == {"op"}:
            return self._enveloped(payload, schema, key)
        if self._columns.text in payload or is_flattened(payload):
            return [self.flattened(payload, schema, key)]
        # A heartbeat, a schema change or a transaction boundary.
        if payload.keys() == {"ts_ms"} or "ddl" in payload or "data_collections" in payload:
            return []
        problem = f"neither a Debezium event nor a row with the column {self._columns.text}"
        raise InvalidRecordError("wrong_format", problem)

    def flattened(self, payload: Row, schema: Any, key: Callable[[], Row]) -> RowEvent:
        types, operation = encodings.connect_columns(schema), payload.get("__op")
        row = self._decoded(payload, types, is_document="_id" in payload)
        if operation == "d" or spelling(payload.get("__deleted")) in ("true", "1"):
            # It does not say which database it comes from, so take the one that logs least.
            event = self._deleted(row, types, key, "postgresql")
        else:
            event = self._written(None, row, operation not in ("c", "r"))
        event.database = payload.get("__db", payload.get("__source_db"))
        event.table = payload.get("__table", payload.get("__source_table", table_of(schema)))
        if types is None:
            event.seconds = self._seconds(payload.get("__source_ts_ms"), operation)
        return event

    def _enveloped(
        self, payload: Row, schema: Any, key: Callable[[], Row]
    ) -> list[RowEvent | None]:
        operation, source = payload["op"], payload.get("source")
        if operation in ("t", "m"):
            return []
        if operation not in ("c", "r", "u", "d"):
            raise InvalidRecordError("wrong_format", "Debezium's op must be c, r, u, d, t or m")
        source = source if isinstance(source, dict) else {}
        types = encodings.connect_columns((encodings.connect_columns(schema) or {}).get("after"))
        if "collection" in source or isinstance(payload.get("after"), str):
            event = self._of_mongodb(payload, key)
        else:
            before, after = (
                self._decoded(row, types) if isinstance(row, dict) else None
                for row in (payload.get("before"), payload.get("after"))
            )
            if operation != "d":
                event = None if after is None else self._written(before, after, operation == "u")
            else:
                event = self._deleted(before or {}, types, key, source.get("connector"))
        if event:
            event.database = source.get("db")
            event.table = source.get("table", source.get("collection"))
            if types is None:
                event.seconds = self._seconds(source.get("ts_ms"), operation)
        return [event]

    def _of_mongodb(self, payload: Row, key: Callable[[], Row]) -> RowEvent | None:
        before, after = (mongodb.document(payload.get(side)) for side in ("before", "after"))
        is_update = payload["op"] == "u"
        if after is not None:
            changed = (
                mongodb.changed_fields(payload.get("updateDescription")) if is_update else None
            )
            # A like leaves the review as it was, which only the description can tell.
            is_same = changed and self._columns.edited.isdisjoint(map(column_of, changed))
            return RowEvent(before or (after if is_same else None), after, is_update)
        # The key's "id" is the document's _id, whatever field has that name.
        named = {name: value for name, value in key().items() if name != "id"}
        if payload["op"] == "d":
            return RowEvent(before, None) if before else deletion_by_key(named, self._columns)
        if (changed := mongodb.changed_fields(payload.get("updateDescription"))) is None:
            return None
        missing = (self._columns.expected | {self._columns.rating}) - {*named, *changed}
        return RowEvent(None, named | changed, True, missing=missing)

    def _written(self, before: Row | None, after: Row, is_update: bool) -> RowEvent:
        event = RowEvent(before, after, is_update)
        if _UNAVAILABLE in after.values():
            left_out = {name for name, value in after.items() if value == _UNAVAILABLE}
            old = before or {}
            event.missing = {name for name in left_out if old.get(name) in (None, "", _UNAVAILABLE)}
            event.after = {
                name: old[name] if name in left_out else value
                for name, value in after.items()
                if name not in event.missing
            }
            event.missing &= self._columns.used
        return event

    def _deleted(
        self, old: Row, types: Types, key: Callable[[], Row], connector: object
    ) -> RowEvent:
        """By default PostgreSQL logs only the key, and the other columns hold their defaults."""
        columns = self._columns
        if columns.text not in old and len(old) > 1:
            return RowEvent(old, None, missing=columns.expected - old.keys())
        if (old and connector not in (None, "postgresql")) or self._is_real(old, types):
            return RowEvent(old, None)
        named = key()
        has_shop = not named or (connector is None and old.get(columns.text))
        trusted = [columns.id, columns.product, *([columns.shop] if has_shop else [])]
        kept = {name: old[name] for name in trusted if old.get(name) not in (None, "", 0, "0")}
        return deletion_by_key(kept | named, columns)

    def _is_real(self, old: Row, types: Types) -> bool:
        """Whether a row holds more than defaults, which a time or a product hardly ever has."""
        columns = self._columns
        if not (text := old.get(columns.text)):
            return False
        if types:
            return bool(text != types.get(columns.text, {}).get("default"))
        return any(old.get(name) for name in (*columns.times, columns.product))

    def _decoded(self, row: Row, types: Types, is_document: bool = False) -> Row:
        if self._is_avro:
            return row
        row, columns = dict(row), self._columns
        for name in columns.used & row.keys():
            value = row[name]
            if types is not None:
                row[name] = encodings.connect_value(value, types.get(name, {}), not is_document)
            elif name in columns.times:
                wall_clock = self._wall_clock and not is_document
                row[name] = encodings.guessed_time(encodings.self_evident(value), wall_clock)
            elif isinstance(value, dict):
                row[name] = encodings.self_evident(value)
            elif name == columns.rating and self._has_stars:
                row[name] = encodings.guessed_stars(value)
        return row

    def _seconds(self, milliseconds: object, operation: object) -> float | None:
        """With no schema, a number could be a DATETIME's wall clock or a BIGINT of Unix time."""
        if self._is_avro or type(milliseconds) is not int:
            return None
        return 0 if operation == "r" else milliseconds / 1000
