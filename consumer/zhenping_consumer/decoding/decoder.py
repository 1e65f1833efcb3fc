"""Chooses the format, and turns one record into changes."""

from collections.abc import Callable
from typing import Any

import orjson
from pydantic import ValidationError

from zhenping_consumer.decoding.changes import Change, Headers, InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.debezium import Debezium
from zhenping_consumer.decoding.mapping import Mapping
from zhenping_consumer.decoding.mysql import canal_events, maxwell_events
from zhenping_consumer.decoding.settings import InputSettings
from zhenping_schemas import Review
from zhenping_schemas.loose_json import read_json

# Past this, the whole record is refused, so that listing its bad rows stays cheap.
_MAX_BAD_ROWS = 1000

# A message's rows, with None in place of any that is not an object.
Unpack = Callable[[Row], list[RowEvent | None]]


class Decoder:
    """Decodes the records of one topic. It keeps no state per review."""

    def __init__(self, settings: InputSettings) -> None:
        self._max_bytes = settings.max_record_bytes
        self._mapping = Mapping(settings)
        self._context = settings.review_context()
        self._validate_json = Review.__pydantic_validator__.validate_json
        self._tombstones_delete = settings.tombstones == "delete"
        self._is_ours = settings.input_format == "json" and not (
            settings.fields or settings.rating_map or settings.row_filter or settings.pass_through
        )
        self._parse: Callable[[bytes, Headers], Any] = _parse_json
        self._debezium = Debezium(settings)
        formats: dict[str, Unpack] = {
            "json": lambda message: [RowEvent(None, message)],
            "canal": canal_events,
            "maxwell": maxwell_events,
            "debezium": self._debezium.events,
            "avro": self._avro_events,
        }
        self._unpack = formats[settings.input_format]
        if settings.input_format == "avro":
            from zhenping_consumer.decoding.avro import AvroReader

            self._parse = AvroReader(settings).read

    def decode(
        self, key: bytes | None, value: bytes | None, headers: Headers | None = None
    ) -> list[Change]:
        """The changes in one record: none for a tombstone, DDL, or a change to other columns.

        Blocks only to fetch an Avro schema that it has not seen.
        Raises InvalidRecordError and DecoderOutageError, and nothing else.
        """
        if value is None or value == b"null":
            return self._tombstone(key)
        if len(value) > self._max_bytes:
            problem = f"{len(value)} bytes is over ZHENPING_MAX_RECORD_BYTES ({self._max_bytes})"
            raise InvalidRecordError("too_large", problem)
        if self._is_ours:
            try:
                return [Change("written", self._validate_json(value, context=self._context))]
            except ValidationError as error:
                # The parser below reads more, such as half an emoji.
                if error.errors(include_input=False)[0]["type"] != "json_invalid":
                    raise self._mapping.invalid(error) from None
        message = self._parse(value, headers or ())
        if not isinstance(message, dict):
            raise InvalidRecordError("wrong_format", "the value is not an object")
        try:
            return self._changes(self._unpack(message))
        except RecursionError:
            # The parser allows a little more depth than comparing an old row with a new one does.
            raise InvalidRecordError("invalid_json", "a value is nested too deeply") from None

    def _changes(self, events: list[RowEvent | None]) -> list[Change]:
        changes = []
        bad_rows: list[int] = []
        first_error = None
        for row, event in enumerate(events):
            try:
                if event is None:
                    raise InvalidRecordError("wrong_format", "the row is not an object")
                for change in self._mapping.changes(event):
                    change.row = row
                    changes.append(change)
            except InvalidRecordError as error:
                if len(events) == 1 or len(bad_rows) == _MAX_BAD_ROWS:
                    raise
                first_error = first_error or error
                bad_rows.append(row)
        if first_error:
            problem = f"{len(bad_rows)} of {len(events)} rows; data[{bad_rows[0]}]: {first_error}"
            raise InvalidRecordError(first_error.reason, problem, changes, bad_rows)
        return changes

    def _avro_events(self, message: Row) -> list[RowEvent | None]:
        if message.keys() >= {"op", "before", "after"}:
            return self._debezium.events(message)
        return [RowEvent(None, message)]

    def _tombstone(self, key: bytes | None) -> list[Change]:
        if not (self._tombstones_delete and key):
            return []
        try:
            return [Change("deleted", Review.model_validate({"review_id": key, "text": ""}))]
        except ValidationError as error:
            raise self._mapping.invalid(error) from None


def _parse_json(value: bytes, headers: Headers) -> Any:
    try:
        return orjson.loads(value)
    except orjson.JSONDecodeError:
        pass
    try:
        return read_json(value)
    except ValueError as error:
        raise InvalidRecordError("invalid_json", f"Invalid JSON: {error}") from None
