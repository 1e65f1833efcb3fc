"""Avro's times and decimals, converted here and not by fastavro.

Its own readers refuse a whole record for one impossible date, read a DATETIME as UTC, and take
time that grows with the square of a decimal's length.
"""

from collections.abc import Callable
from typing import Any

from zhenping_consumer.decoding.changes import Row
from zhenping_consumer.decoding.encodings import self_evident, typed

Convert = Callable[[Any], Any]
_MEANING = "zhenping.logicalType"
_PYTHON_TYPES: dict[str, type] = {
    "int": int,
    "long": int,
    "bytes": bytes,
    "fixed": bytes,
    "string": str,
    "array": list,
    "map": dict,
}


def without_logical_types(schema: Any) -> Any:
    if isinstance(schema, list):
        return [without_logical_types(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        _MEANING if name == "logicalType" else name: without_logical_types(part)
        for name, part in schema.items()
    }


def _same(value: Any) -> Any:
    return value


class Conversions:
    """Makes a function for each type of a schema in which no type holds itself."""

    def __init__(self, named: Row) -> None:
        self._named = named
        self._records: dict[tuple[str, bool], Convert] = {}

    def of(self, schema: Any, wall_clock: bool = False) -> Convert:
        schema = self._resolved(schema)
        if isinstance(schema, list):
            return self._union([self._resolved(branch) for branch in schema], wall_clock)
        match schema["type"]:
            case "record" | "error":
                if (known := (schema["name"], wall_clock)) not in self._records:
                    self._records[known] = self._record(schema, wall_clock)
                return self._records[known]
            case "array":
                item = self.of(schema["items"], wall_clock)
                return _same if item is _same else lambda items: [item(each) for each in items]
            case "map":
                item = self.of(schema["values"], wall_clock)
                return lambda items: {name: item(each) for name, each in items.items()}
        if name := schema.get(_MEANING) or schema.get("connect.name"):
            return lambda value: typed(value, name, schema.get("scale"), wall_clock)
        return _same

    def _resolved(self, schema: Any) -> Any:
        return self._named.get(schema, {"type": schema}) if isinstance(schema, str) else schema

    def _record(self, schema: Row, wall_clock: bool) -> Convert:
        names = {field["name"] for field in schema["fields"]}
        if names == {"scale", "value"}:
            return self_evident
        is_debezium = schema["name"].endswith(".Value") or names >= {"op", "after"}
        # MongoDB's dates are in UTC.
        wall_clock = (wall_clock or is_debezium) and "_id" not in names
        fields = [(f["name"], self.of(f["type"], wall_clock)) for f in schema["fields"]]
        converted = [(name, convert) for name, convert in fields if convert is not _same]
        return lambda row: row | {name: convert(row[name]) for name, convert in converted}

    def _union(self, branches: list[Row], wall_clock: bool) -> Convert:
        converters: dict[object, Convert] = {}
        for branch in branches:
            if (convert := self.of(branch, wall_clock)) is not _same:
                converters[branch.get("name")] = convert
                converters[_PYTHON_TYPES.get(branch["type"])] = convert
        if not converters and not any("name" in branch for branch in branches):
            return _same

        def choose(value: Any) -> Any:
            # fastavro gives a named branch as its name and its value.
            branch, value = value if isinstance(value, tuple) else (type(value), value)
            return converters.get(branch, _same)(value)

        return choose
