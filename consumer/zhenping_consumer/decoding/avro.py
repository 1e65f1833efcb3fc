"""Avro in Confluent's framing: the schema's id comes before the payload, or in a header."""

from functools import lru_cache
from io import BytesIO
from typing import Any
from urllib.parse import quote
from uuid import UUID

import fastavro
import orjson

from zhenping_consumer.decoding.avro_types import Conversions, Convert, without_logical_types
from zhenping_consumer.decoding.changes import (
    DecoderOutageError,
    Headers,
    InvalidRecordError,
    Row,
)
from zhenping_consumer.decoding.debezium import is_envelope
from zhenping_consumer.decoding.registry import Registry
from zhenping_consumer.decoding.settings import InputSettings

_ID_BYTES = {b"\x00": 4, b"\x01": 16}


class AvroReader:
    def __init__(self, settings: InputSettings) -> None:
        self._registry = Registry(settings)
        self._schema = lru_cache(maxsize=256)(self._load_schema)

    def read_key(self, key: bytes, headers: Headers) -> Any:
        name, content = self._read(key, headers, "__key_schema_id")
        return {"schema": {"name": name}, "payload": content}

    def read_value(self, value: bytes, headers: Headers) -> Any:
        """One of Debezium's comes wrapped as in its JSON. Another's table is its type's name."""
        name, content = self._read(value, headers, "__value_schema_id")
        if not isinstance(content, dict):
            return content
        if name.endswith(".Value") or is_envelope(content):
            return {"schema": {"name": name}, "payload": content}
        return content | {"@table": name.rpartition(".")[2]}

    def _read(self, data: bytes, headers: Headers, id_header: str) -> tuple[str, Any]:
        """The name of the record's type, and the record."""
        payload = BytesIO(data)
        in_header = next((v for name, v in headers if name == id_header and v), None)
        source = BytesIO(in_header) if in_header else payload
        size = _ID_BYTES.get(source.read(1), 0)
        schema_id = source.read(size)
        if not size or len(schema_id) < size:
            raise InvalidRecordError("wrong_format", "not Confluent Avro: it has no schema id")
        schema, convert, name = self._schema(schema_id)
        try:
            holder: Any = fastavro.schemaless_reader(payload, schema, return_record_name=True)
        except Exception as error:
            # fastavro has no error type of its own for damaged data, and its messages quote it.
            problem = f"the payload does not match its schema ({type(error).__name__})"
            raise InvalidRecordError("invalid_avro", problem) from None
        if payload.tell() != len(data):
            raise InvalidRecordError("invalid_avro", "the payload is longer than its schema")
        content = holder["content"]
        return content[0] if isinstance(content, tuple) else name, convert(content)

    def _load_schema(self, schema_id: bytes) -> tuple[Any, Convert, str]:
        is_guid = len(schema_id) == 16
        name = f"guids/{UUID(bytes=schema_id)}" if is_guid else f"ids/{int.from_bytes(schema_id)}"
        named: Row = {}
        try:
            # Only a parsed record remembers the types that it refers to, and a union does not.
            field = {"name": "content", "type": self._fetched(f"schemas/{name}", named, set())}
            holder = {"type": "record", "name": "ZhenpingHolder", "fields": [field]}
            schema: Any = fastavro.parse_schema(holder, named)
            _takes_bytes(schema, named, {})
            content = schema["fields"][0]["type"]
            convert = Conversions(named).of(content)
        except (InvalidRecordError, DecoderOutageError):
            raise
        except Exception as error:
            problem = f"schemas/{name} is not an Avro schema that can be read: {error}"
            raise InvalidRecordError("unknown_schema", problem) from None
        return schema, convert, content.get("name", "") if isinstance(content, dict) else ""

    def _fetched(self, path: str, named: Row, seen: set[str]) -> Any:
        """Fetches a schema, after those that it refers to, whose types gather in `named`."""
        seen.add(path)
        entry = self._registry.fetch(path)
        if (kind := entry.get("schemaType", "AVRO")) != "AVRO":
            raise ValueError(f"it is {kind}")
        for reference in entry.get("references") or ():
            subject = quote(reference["subject"], safe="")
            if (other := f"subjects/{subject}/versions/{reference['version']}") not in seen:
                fastavro.parse_schema(self._fetched(other, named, seen), named)
        return without_logical_types(orjson.loads(entry["schema"]))


def _takes_bytes(schema: Any, named: Row, records: dict[str, bool | None]) -> bool:
    """Whether every value of a type takes at least a byte.

    Refuses the two kinds of schema under which a record's size does not bound the work of reading
    it: a list of things that take no bytes, and a type that holds itself.
    """
    if isinstance(schema, str):
        return _takes_bytes(named[schema], named, records) if schema in named else schema != "null"
    if isinstance(schema, list):
        for branch in schema:
            _takes_bytes(branch, named, records)
        return True
    match schema["type"]:
        case "record" | "error":
            if (name := schema["name"]) not in records:
                records[name] = None
                fields = [_takes_bytes(field["type"], named, records) for field in schema["fields"]]
                records[name] = any(fields)
            if records[name] is None:
                raise ValueError(f"{name} holds itself")
            return bool(records[name])
        case "array":
            if not _takes_bytes(schema["items"], named, records):
                raise ValueError("it has a list whose items take no bytes")
            return True
        case "map":
            _takes_bytes(schema["values"], named, records)
            return True
        case "fixed":
            return bool(schema["size"])
        case other:
            return _takes_bytes(other, named, records)
