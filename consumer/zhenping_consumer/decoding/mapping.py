"""From a row in the user's columns to a review."""

import orjson
from pydantic import ValidationError

from zhenping_consumer.decoding.changes import Change, InvalidRecordError, Row, RowEvent
from zhenping_consumer.decoding.settings import InputSettings
from zhenping_schemas.paths import ABSENT, getter, spelling
from zhenping_schemas.review import FIELD_NAMES, UNREADABLE, Review, describe_problems

# What Debezium sends for a long PostgreSQL value that an update left as it was.
_UNAVAILABLE = "__debezium_unavailable_value"
# A deleted row may come as its key alone, perhaps with the column that shards its table.
_KEY_COLUMNS = 2


class Mapping:
    """Applies the field mapping, the rating map, the row filter and the pass-through list."""

    def __init__(self, settings: InputSettings) -> None:
        self._paths: dict[str, str] = {n: settings.path(n) for n in FIELD_NAMES}
        self._fields = [(name, getter(path)) for name, path in self._paths.items()]
        self._extra = [(path, getter(path)) for path in settings.pass_through]
        self._ratings = {spelling(key): stars for key, stars in settings.rating_map.items()}
        self._context = settings.review_context()
        wanted = {
            path: {spelling(value) for value in (values if isinstance(values, list) else [values])}
            for path, values in settings.row_filter.items()
        }
        self._databases = wanted.pop("@database", None)
        self._tables = wanted.pop("@table", None)
        self._conditions = [(getter(path), values) for path, values in wanted.items()]

    def changes(self, event: RowEvent) -> list[Change]:
        """Raises InvalidRecordError."""
        if (self._tables is not None and spelling(event.table) not in self._tables) or (
            self._databases is not None and spelling(event.database) not in self._databases
        ):
            return []
        before, after = event.before, event.after
        if after is None:
            assert before is not None
            return [self._deleted(before)] if self._was_wanted(before) else []
        if not self._is_wanted(after):
            # A row that leaves the filter, as in a soft delete, is gone for us.
            return [self._deleted(before)] if before and self._is_wanted(before) else []
        values = self._values(after)
        old = self._values(before) if before and self._is_wanted(before) else {}
        if event.is_update and (not _restore_unavailable(values, old) or values == old):
            return []
        change = Change("written", self._review(values), self._passed_through(after))
        if old.get("review_id") not in (None, values["review_id"]):
            assert before is not None
            return [self._deleted(before), change]
        return [change]

    def invalid(self, error: ValidationError) -> InvalidRecordError:
        """Says what is wrong with a review in the user's names."""
        problem = error.errors(include_input=False)[0]
        if problem["type"] == "json_invalid":
            return InvalidRecordError("invalid_json", problem["msg"])
        if not problem["loc"]:
            return InvalidRecordError("wrong_format", "the value is not a JSON object")
        message = describe_problems(error, self._paths)
        if problem["type"] == "missing":
            hint = "check ZHENPING_FIELDS and ZHENPING_INPUT_FORMAT"
            return InvalidRecordError("missing_field", f"{message} ({hint})")
        return InvalidRecordError("invalid_field", message)

    def _is_wanted(self, row: Row) -> bool:
        return not self._conditions or all(
            spelling(get(row)) in values for get, values in self._conditions
        )

    def _is_of_another_table(self, deleted: Row) -> bool:
        text = self._paths["text"]
        return len(deleted) > _KEY_COLUMNS and deleted.keys().isdisjoint((text, text.split(".")[0]))

    def _was_wanted(self, deleted: Row) -> bool:
        # PostgreSQL may send only the key of a deleted row, which no condition can judge.
        is_key = not (self._values(deleted).get("text") or self._is_of_another_table(deleted))
        return is_key or self._is_wanted(deleted)

    def _values(self, row: Row) -> Row:
        return {name: value for name, get in self._fields if (value := get(row)) is not ABSENT}

    def _review(self, values: Row) -> Review:
        if self._ratings and values.get("rating") not in (None, ""):
            values = values | {"rating": self._ratings.get(spelling(values["rating"]), UNREADABLE)}
        try:
            return Review.model_validate(values, context=self._context)
        except ValidationError as error:
            raise self.invalid(error) from None

    def _deleted(self, row: Row) -> Change:
        if self._is_of_another_table(row):
            # Its id could be a review's too, whose alert must stay.
            message = f"a deleted row has no {self._paths['text']} (check ZHENPING_ROW_FILTER)"
            raise InvalidRecordError("missing_field", message)
        values = self._values(row) | {"text": "", "follow_up": None}
        try:
            review = self._review(values)
        except InvalidRecordError:
            # The id is enough: a bad column must not keep a deleted review's alert alive.
            review = self._review({k: values[k] for k in ("review_id", "text") if k in values})
        return Change("deleted", review, self._passed_through(row))

    def _passed_through(self, row: Row) -> Row | None:
        if not self._extra:
            return None
        extra = {path: value for path, get in self._extra if (value := get(row)) is not ABSENT}
        try:
            # Wrapped as deeply as in a verdict, so that what passes here can be written there.
            plain: Row = orjson.loads(orjson.dumps([extra], default=_plain))[0]
        except orjson.JSONEncodeError:
            message = "a ZHENPING_PASS_THROUGH field is nested too deeply or is not JSON"
            raise InvalidRecordError("invalid_field", message) from None
        return plain or None


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.hex()
    return str(value)


def _restore_unavailable(values: Row, old: Row) -> bool:
    """Fills in unchanged texts from the old row. False if there is then no text to score."""
    lost = []
    for name in ("text", "follow_up"):
        if values.get(name) == _UNAVAILABLE:
            if old.get(name) in (None, "", _UNAVAILABLE):
                lost.append(name)
            values[name] = None if name in lost else old[name]
    if lost and (values.get("text") or values.get("follow_up")):
        # Scoring the other half alone could withdraw a true alert.
        message = f"the update leaves out the {lost[0]}: set REPLICA IDENTITY FULL on the table"
        raise InvalidRecordError("unavailable_value", message)
    return not lost
