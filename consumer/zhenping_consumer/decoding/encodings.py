"""Times and decimals as Debezium, Kafka Connect and Avro encode them."""

import re
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from zhenping_consumer.decoding.changes import Row

MAX_DECIMAL_BYTES = 64
_DAY = 86_400 * 10**9
# These count from 1970 on the database's wall clock, not in UTC.
_WALL_CLOCK_TICKS = {
    "io.debezium.time.Date": _DAY,
    "io.debezium.time.Timestamp": 10**6,
    "io.debezium.time.MicroTimestamp": 10**3,
    "io.debezium.time.NanoTimestamp": 1,
    "org.apache.kafka.connect.data.Date": _DAY,
    "date": _DAY,
    "local-timestamp-millis": 10**6,
    "local-timestamp-micros": 10**3,
    "local-timestamp-nanos": 1,
}
# These are meant to count in UTC, but Debezium puts a DATETIME's wall clock in them too.
_UTC_TICKS = {
    "org.apache.kafka.connect.data.Timestamp": 10**6,
    "timestamp-millis": 10**6,
    "timestamp-micros": 10**3,
    "timestamp-nanos": 1,
}
_DECIMALS = ("org.apache.kafka.connect.data.Decimal", "decimal")
_EPOCH = datetime(1970, 1, 1)
_ZERO_TIME = re.compile(r"1970-01-01T00:00:00(\.0+)?Z")
_ONE_OR_TWO_BYTES = re.compile(r"[\w+/]{2}[\w+/=]=", re.ASCII)
_UNDECODABLE = (ArithmeticError, LookupError, TypeError, ValueError)


def typed(value: Any, name: object, scale: Any, wall_clock: bool) -> Any:
    """The value that a type of this name stands for.

    One that makes no sense, such as PostgreSQL's infinity, comes out as Review cannot read it.
    """
    try:
        if type(value) is int and isinstance(name, str):
            if name in _WALL_CLOCK_TICKS:
                return _time(value * _WALL_CLOCK_TICKS[name])
            if name in _UTC_TICKS:
                time = _time(value * _UTC_TICKS[name])
                return time if wall_clock or not time else time.replace(tzinfo=UTC)
        elif name in _DECIMALS and isinstance(value, str | bytes):
            return _exact_number(value, int(scale or 0))
    except OverflowError:
        return "out of range"
    except _UNDECODABLE:
        return value
    return self_evident(value)


def self_evident(value: Any) -> Any:
    """The two encodings that need no schema: a VariableScaleDecimal, and MySQL's zero time."""
    if isinstance(value, dict) and value.keys() == {"scale", "value"}:
        try:
            return _exact_number(value["value"], value["scale"])
        except _UNDECODABLE:
            return value
    return None if isinstance(value, str) and _ZERO_TIME.fullmatch(value) else value


def guessed_time(value: Any, wall_clock: bool) -> Any:
    """With no schema, a number's size gives its unit. Each is right from 1973 to 2243."""
    if type(value) is int and 0 < value < 10**5:
        return _time(value * _DAY)
    if type(value) is int and wall_clock and 10**11 <= value < 2**63:
        return _time(value * (10**6 if value < 10**14 else 10**3 if value < 10**17 else 1))
    return value


def guessed_stars(value: Any) -> Any:
    """With no schema a DECIMAL has no scale, but only one puts 45 or 450 between 1 and 5."""
    if isinstance(value, str) and _ONE_OR_TWO_BYTES.fullmatch(value) and "_" not in value:
        unscaled = int.from_bytes(b64decode(value))
        for scale in (10, 100):
            if scale <= unscaled <= 5 * scale:
                return unscaled / scale
    return value


def connect_columns(schema: Any) -> dict[str, Row] | None:
    """The fields of a Kafka Connect struct by their names. None if it lists none."""
    fields = schema.get("fields") if isinstance(schema, dict) else None
    if not isinstance(fields, list):
        return None
    return {str(field.get("field")): field for field in fields if isinstance(field, dict)} or None


def connect_value(value: Any, column: Row, wall_clock: bool) -> Any:
    if "name" not in column:
        return value
    parameters = column.get("parameters")
    scale = parameters.get("scale") if isinstance(parameters, dict) else None
    return typed(value, column["name"], scale, wall_clock)


def _time(nanoseconds: int) -> datetime | None:
    return _EPOCH + timedelta(microseconds=nanoseconds // 1000) if nanoseconds else None


def _exact_number(encoded: str | bytes, scale: int) -> str:
    """A decimal from its two's-complement bytes, as text, so that a long id keeps its digits."""
    unscaled = encoded if isinstance(encoded, bytes) else b64decode(encoded, validate=True)
    # The time that this takes grows with the square of the length.
    if len(unscaled) > MAX_DECIMAL_BYTES or abs(scale) > 3 * MAX_DECIMAL_BYTES:
        raise ValueError("the decimal is too long")
    return format(Decimal(f"{int.from_bytes(unscaled, signed=True)}e{-scale}"), "f")
