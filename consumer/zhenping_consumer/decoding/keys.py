"""The columns that a record's key names. A tombstone has nothing else."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from zhenping_consumer.decoding import mongodb
from zhenping_consumer.decoding.changes import Change, Headers, InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.columns import Columns
from zhenping_consumer.decoding.encodings import connect_columns, connect_value, self_evident
from zhenping_schemas import Review
from zhenping_schemas.versions import ReviewKey

# What Kafka Connect's StringConverter makes of a key.
_STRUCT = re.compile(r"Struct\{(.*)\}")
# Debezium adds this when it routes several tables to one topic.
_ROUTED_FROM = "__dbz__physicalTableIdentifier"


class Key(NamedTuple):
    row: Row
    database: object = None
    table: object = None


class Keys:
    def __init__(self, columns: Columns, read_avro: Callable[[bytes, Headers], Any] | None) -> None:
        self._id, self._read_avro = columns.id, read_avro

    def read(self, key: bytes, headers: Headers) -> Key:
        """Its row is empty if the key cannot be read."""
        content, schema = unwrapped(self._content(key, headers))
        if not isinstance(content, dict):
            return Key({} if content is None else {self._id: content})
        if maxwell := {name[3:]: v for name, v in content.items() if name.startswith("pk.")}:
            return Key(maxwell, content.get("database"), content.get("table"))
        types = connect_columns(schema) or {}
        row = {
            name: connect_value(self_evident(value), types.get(name, {}), wall_clock=True)
            for name, value in content.items()
        }
        if self._id == "_id" and "id" in row:
            row = {"_id": mongodb.document_id(row["id"])}
        routed = content.get(_ROUTED_FROM)
        return Key(row, None, str(routed).rpartition(".")[2] if routed else table_of(schema))

    def _content(self, key: bytes, headers: Headers) -> Any:
        if self._read_avro:
            with suppress(InvalidRecordError):
                return self._read_avro(key, headers)
        if key[:1] in (b"{", b'"'):
            with suppress(orjson.JSONDecodeError):
                return orjson.loads(key)
        text = key.decode(errors="replace")
        if match := _STRUCT.fullmatch(text):
            return dict(part.partition("=")[::2] for part in match[1].split(","))
        return text if text.isprintable() and "\ufffd" not in text else None


def deletion_by_key(key: Row, columns: Columns) -> RowEvent:
    # With a text column, it is not taken for another table's row.
    return RowEvent(key | {columns.text: ""}, None, missing=columns.expected - key.keys())


def deletions_by_joined_key(key: bytes, named: Review) -> list[Change]:
    """A key that was taken for an id may also be `shop:id`. Compaction would remove both."""
    if key != named.review_id.encode():
        return []
    return [
        Change("deleted", review)
        for shop_id, review_id in ReviewKey.splits(named.review_id)
        # A shop such as "--" is none, and that delete would be for any shop's review.
        if (review := Review(shop_id=shop_id, review_id=review_id, text="")).shop_id
    ]


def unwrapped(message: Any) -> tuple[Any, Any]:
    """The payload, and the schema that Kafka Connect puts beside it by default."""
    if (
        isinstance(message, dict)
        and "payload" in message
        and message.keys() <= {"schema", "payload"}
    ):
        return message["payload"], message.get("schema")
    return message, None


def table_of(schema: Any) -> str | None:
    """Debezium names a schema prefix.database.table.Key or .Value."""
    parts = str(schema.get("name")).split(".") if isinstance(schema, dict) else []
    return parts[-2] if len(parts) > 3 and parts[-1] in ("Key", "Value") else None
