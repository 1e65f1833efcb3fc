"""Chooses the format, and turns one record into changes."""

from collections.abc import Callable
from typing import Any

import orjson
from pydantic import ValidationError

from zhenping_consumer.decoding.changes import Change, Headers, InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.columns import Columns
from zhenping_consumer.decoding.debezium import Debezium, is_envelope, is_flattened
from zhenping_consumer.decoding.keys import (
    Keys,
    deletion_by_key,
    deletions_by_joined_key,
    unwrapped,
)
from zhenping_consumer.decoding.mapping import Mapping
from zhenping_consumer.decoding.mysql import Binlog
from zhenping_consumer.decoding.settings import InputSettings
from zhenping_schemas import Review
from zhenping_schemas.loose_json import read_json

# Past this, the whole record is refused, so that listing its bad rows stays cheap.
_MAX_BAD_ROWS = 1000
# A tombstone comes straight after its delete, but other partitions' records may come between.
_RECENT_DELETES = 10_000
_OPENING_BRACE = ord("{")

Events = list[RowEvent | None]
"""A record's rows, with None in place of any that is not an object."""


class Decoder:
    """Decodes the records of one topic. It keeps no review."""

    def __init__(self, settings: InputSettings) -> None:
        self.columns = Columns(settings)
        self.mapping = Mapping(settings, self.columns)
        self._max_bytes = settings.max_record_bytes
        self._context = settings.review_context()
        self._validate_json = Review.__pydantic_validator__.validate_json
        self._tombstones_delete = settings.tombstones == "delete"
        self._recent_deletes: dict[bytes, None] = {}
        mapped = settings.fields, settings.rating_map, settings.row_filter, settings.pass_through
        self._is_ours = settings.input_format == "json" and not (any(mapped) or settings.utc_fields)
        self._unwraps = self.columns.id != "payload"
        self._is_debezium = settings.input_format == "debezium"
        self._debezium = Debezium(settings, self.columns)
        binlog = Binlog(self.columns, self.mapping.zero_filter)
        formats = {"canal": binlog.canal_events, "maxwell": binlog.maxwell_events}
        self._binlog_events = formats.get(settings.input_format)
        self._parse: Callable[[bytes, Headers], Any] = _parse_json
        read_avro_key = None
        if settings.input_format == "avro":
            from zhenping_consumer.decoding.avro import AvroReader

            avro = AvroReader(settings)
            self._parse, read_avro_key = avro.read_value, avro.read_key
        self._keys = Keys(self.columns, read_avro_key)

    def decode(
        self, key: bytes | None, value: bytes | None, headers: Headers | None = None
    ) -> list[Change]:
        """The changes in one record: none for DDL, or for a change to other columns.

        Blocks only to fetch an Avro schema that it has not seen.
        Raises InvalidRecordError and DecoderOutageError, and nothing else.
        """
        if (
            self._is_ours
            and value
            and len(value) <= self._max_bytes
            # A flattened Debezium event has such a key, __deleted or __debezium_unavailable_value.
            and not (key and key[0] == _OPENING_BRACE)
            and value.find(b"__de") < 0
        ):
            try:
                return [Change("written", self._validate_json(value, context=self._context))]
            except ValidationError:
                # The way below reads more, such as half an emoji, or says what is wrong.
                pass
        events = self.events(key, value, headers or ())
        if key and self._repeats_a_delete(key, value, events):
            return []
        changes = self.changes(events)
        if key and changes and value in (None, b"null"):
            changes += deletions_by_joined_key(key, changes[0].review)
        return changes

    def events(self, key: bytes | None, value: bytes | None, headers: Headers) -> Events:
        """The first half of `decode`: what happened to each row, in the user's columns."""
        if value is None or value == b"null":
            return self._tombstone(key, headers)
        if len(value) > self._max_bytes:
            problem = f"{len(value)} bytes is over ZHENPING_MAX_RECORD_BYTES ({self._max_bytes})"
            raise InvalidRecordError("too_large", problem)
        message, schema = self._parse(value, headers), None
        if self._unwraps:
            message, schema = unwrapped(message)
        if message is None:
            return self._tombstone(key, headers)
        if not isinstance(message, dict):
            raise InvalidRecordError("wrong_format", "the value is not an object")
        if self._binlog_events:
            return self._binlog_events(message)
        is_keyed = key and key[0] == _OPENING_BRACE
        if not (self._is_debezium or schema or is_keyed or is_flattened(message)):
            return [RowEvent(None, message, False, None, message.get("@table"))]

        def key_row() -> Row:
            return self._keys.read(key, headers).row if key else {}

        if self._is_debezium or (schema and is_envelope(message)):
            return self._debezium.events(message, schema, key_row)
        # Without a schema, only its key tells a flattened event from a shop's own JSON.
        if schema or is_flattened(message) or _is_part_of(key_row(), message):
            return [self._debezium.flattened(message, schema, key_row)]
        return [RowEvent(None, message, False, None, message.get("@table"))]

    def changes(self, events: Events) -> list[Change]:
        """The second half of `decode`."""
        changes = []
        bad_rows: list[int] = []
        first_error, kind = None, InvalidRecordError
        for row, event in enumerate(events):
            try:
                for change in self._changes_of(event):
                    change.row = row
                    changes.append(change)
            except InvalidRecordError as error:
                if len(events) == 1 or len(bad_rows) == _MAX_BAD_ROWS:
                    raise
                first_error = first_error or error
                kind = type(error) if kind is InvalidRecordError else kind
                bad_rows.append(row)
        if first_error:
            problem = f"{len(bad_rows)} of {len(events)} rows; data[{bad_rows[0]}]: {first_error}"
            raise kind(first_error.reason, problem, changes, bad_rows)
        return changes

    def _changes_of(self, event: RowEvent | None) -> list[Change]:
        if event is None:
            raise InvalidRecordError("wrong_format", "the row is not an object")
        try:
            return self.mapping.changes(event)
        except RecursionError:
            # The parser allows a little more depth than comparing an old row with a new one does.
            raise InvalidRecordError("invalid_json", "a value is nested too deeply") from None

    def _tombstone(self, key: bytes | None, headers: Headers) -> Events:
        if not (self._tombstones_delete and key):
            return []
        row, database, table = self._keys.read(key, headers)
        event = deletion_by_key(row, self.columns)
        event.database, event.table = database, table
        return [event]

    def _repeats_a_delete(self, key: bytes, value: bytes | None, events: Events) -> bool:
        """Debezium follows each delete with a tombstone, which says less."""
        recent = self._recent_deletes
        if value is None or value == b"null":
            return recent.pop(key, True) is None
        if len(events) == 1 and events[0] and events[0].after is None:
            recent[key] = None
            if len(recent) > _RECENT_DELETES:
                del recent[next(iter(recent))]
        elif recent:
            recent.pop(key, None)
        return False


def _is_part_of(key: Row, row: Row) -> bool:
    return bool(key) and key.keys() <= row.keys()


def _parse_json(value: bytes, headers: Headers) -> Any:
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        pass
    try:
        return read_json(value)
    except ValueError as error:
        raise InvalidRecordError("invalid_json", f"Invalid JSON: {error}") from None
