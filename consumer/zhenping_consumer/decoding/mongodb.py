"""MongoDB's documents, which Debezium sends as strings of extended JSON."""

from typing import Any

from zhenping_consumer.decoding.changes import Row
from zhenping_consumer.decoding.encodings import typed
from zhenping_schemas.loose_json import read_json

_WRAPPERS = {"$oid", "$numberInt", "$numberLong", "$numberDouble", "$numberDecimal", "$binary"}


def document(text: object) -> Row | None:
    found = _read(text)
    return found if isinstance(found, dict) else None


def document_id(key: object) -> object:
    """An event's key holds the _id as JSON, and a flattened event's key holds it bare."""
    found = _read(key)
    return found if isinstance(found, str | int) else key


def changed_fields(description: object) -> Row | None:
    """What an update set or removed, by dotted path."""
    if not isinstance(description, dict):
        return None
    removed = description.get("removedFields")
    gone = dict.fromkeys(map(str, removed)) if isinstance(removed, list) else {}
    return gone | (document(description.get("updatedFields")) or {})


def _read(text: object) -> Any:
    try:
        return _plain(read_json(text.encode())) if isinstance(text, str) else None
    except ValueError:
        return None


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    first = next(iter(value), None)
    if first in _WRAPPERS:
        return value[first]
    if first == "$date":
        return typed(_plain(value[first]), "timestamp-millis", None, wall_clock=False)
    return {name: _plain(item) for name, item in value.items()}
