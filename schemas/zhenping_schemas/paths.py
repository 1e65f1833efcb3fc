"""Finds and compares the values of a row."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import Any

import orjson

Row = dict[str, Any]

ABSENT = object()


def spelling(value: object) -> str:
    """One spelling for 1, 1.0, "1" and true, since each format sends a column in its own way."""
    if value is None or value is ABSENT:
        return "null"
    if isinstance(value, bool):
        return str(int(value))
    if not isinstance(value, str | int | float | Decimal):
        return type(value).__name__
    text = str(value)
    whole, point, fraction = text.partition(".")
    return whole if point and whole.isdigit() and not fraction.strip("0") else text


def getter(path: str) -> Callable[[Row], Any]:
    """A function that follows a dotted path in a row, and gives ABSENT where it leads nowhere."""
    first, *rest = path.split(".")
    if not rest:
        return lambda row: row.get(first, ABSENT)

    def get(row: Row) -> Any:
        if path in row:
            return row[path]
        value = row.get(first, ABSENT)
        for step in rest:
            if isinstance(value, str):
                # Canal and Debezium send a JSON column as a string.
                with suppress(orjson.JSONDecodeError):
                    value = orjson.loads(value)
            if isinstance(value, dict):
                value = value.get(step, ABSENT)
            elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
                value = value[int(step)]
            else:
                return ABSENT
        return value

    return get
