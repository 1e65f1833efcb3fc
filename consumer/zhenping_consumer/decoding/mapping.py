"""From a row in the user's columns to a review."""

import orjson
from pydantic import ValidationError

from zhenping_consumer.decoding.changes import (
    Change,
    InvalidRecordError,
    PartialRowError,
    Row,
    RowEvent,
)
from zhenping_consumer.decoding.columns import Columns, column_of
from zhenping_consumer.decoding.settings import InputSettings
from zhenping_consumer.decoding.zones import Zones
from zhenping_schemas.paths import ABSENT, getter, spelling
from zhenping_schemas.review import FIELD_NAMES, UNREADABLE, Review, describe_problems
from zhenping_schemas.values import is_blank

# A deleted row may come as its key alone, perhaps with the column that shards its table.
_KEY_COLUMNS = 2


class Mapping:
    """Applies the field mapping, the rating map, the row filter and the pass-through list."""

    def __init__(self, settings: InputSettings, columns: Columns) -> None:
        self._columns, self.zones = columns, Zones(settings)
        self._paths: dict[str, str] = {n: settings.path(n) for n in FIELD_NAMES}
        self._plain = [(name, path) for name, path in self._paths.items() if "." not in path]
        self._nested = [(name, getter(path)) for name, path in self._paths.items() if "." in path]
        self._validate = Review.__pydantic_validator__.validate_python
        self._extra = [(path, getter(path)) for path in settings.pass_through]
        self._ratings = {spelling(key): stars for key, stars in settings.rating_map.items()}
        self._context = settings.review_context()
        wanted = {
            path: {spelling(value) for value in (values if isinstance(values, list) else [values])}
            for path, values in settings.row_filter.items()
        }
        self._databases = wanted.pop("@database", None)
        self._tables = wanted.pop("@table", None)
        self._conditions = [(column_of(path), getter(path), wanted[path]) for path in wanted]
        self.zero_filter = {path: 0 for path, values in wanted.items() if "0" in values}
        """The columns that must be 0, such as is_deleted, for which that is the likely default."""

    def changes(self, event: RowEvent) -> list[Change]:
        """Raises InvalidRecordError: a PartialRowError if the event alone is too little."""
        if not self.is_of_wanted_table(event):
            # A tombstone may not say which table it comes from.
            if event.after is None and event.missing and self._is_of_unknown_origin(event):
                raise self._partial("the delete does not name its table")
            return []
        before, after = event.before, event.after
        if after is None:
            assert before is not None
            return [self._deleted(before, event)] if self._may_be_wanted(before, event) else []
        if not self._may_be_wanted(after, event):
            # A row that leaves the filter, as in a soft delete, is gone for us.
            has_left = self._was_wanted(after, event)
            return [self._deleted(self._old_identity(event) or after, event)] if has_left else []
        if event.missing:
            if not event.is_update or self._old_identity(event) or self._is_edited(event):
                raise self._partial(f"the update leaves out {', '.join(sorted(event.missing))}")
            return []
        values = self._values(after)
        if before and event.is_update and self._may_be_wanted(before, event):
            # A like often moves the row's time of update too.
            if self._values(before) | {"updated_at": None} == values | {"updated_at": None}:
                return []
            if old := self._old_identity(event):
                return [self._deleted(old, event), self._written(values, after, event)]
        return [self._written(values, after, event)]

    def is_of_wanted_table(self, event: RowEvent) -> bool:
        return (self._tables is None or spelling(event.table) in self._tables) and (
            self._databases is None or spelling(event.database) in self._databases
        )

    def identity(self, row: Row) -> tuple[str | None, str | None]:
        """The row's review id and shop, as far as it has them."""
        values = self._values(row)
        review, shop = values.get("review_id"), values.get("shop_id")
        return (
            None if review is None else spelling(review),
            None if shop is None else spelling(shop),
        )

    def _invalid(self, error: ValidationError) -> InvalidRecordError:
        """Says what is wrong with a review in the user's names."""
        problem = error.errors(include_input=False)[0]
        message = describe_problems(error, self._paths)
        if problem["type"] == "missing":
            hint = "check ZHENPING_FIELDS and ZHENPING_INPUT_FORMAT"
            return InvalidRecordError("missing_field", f"{message} ({hint})")
        return InvalidRecordError("invalid_field", message)

    def _is_of_unknown_origin(self, event: RowEvent) -> bool:
        return (event.table is None and self._tables is not None) or (
            event.database is None and self._databases is not None
        )

    def _may_be_wanted(self, row: Row, event: RowEvent) -> bool:
        for column, get, values in self._conditions:
            if column not in event.missing:
                if spelling(get(row)) not in values:
                    return False
            elif event.after is None and self._is_of_another_table(row, event):
                return False
        return True

    def _was_wanted(self, after: Row, event: RowEvent) -> bool:
        if event.before:
            return self._may_be_wanted(event.before, event)
        # With no old values, any update of a review may be the one in which it left.
        columns = {*map(column_of, after), *event.missing}
        return event.is_update and columns >= {self._columns.text, *self._columns.filtered}

    def _is_edited(self, event: RowEvent) -> bool:
        before, after = event.before or {}, event.after or {}
        changed = (name for name, value in after.items() if before.get(name, ABSENT) != value)
        return not self._columns.edited.isdisjoint(map(column_of, changed))

    def _old_identity(self, event: RowEvent) -> Row | None:
        """The old row, if the update gave the review another id or moved it to another shop."""
        if not (event.before and event.after):
            return None
        (old_id, old_shop), (new_id, new_shop) = map(self.identity, (event.before, event.after))
        is_moved = old_shop != new_shop and self._columns.shop in event.before
        return event.before if old_id is not None and (old_id != new_id or is_moved) else None

    def _is_of_another_table(self, row: Row, event: RowEvent) -> bool:
        if self._tables or not row.keys().isdisjoint((self._paths["text"], self._columns.text)):
            return False
        # An update with no old values holds only the key and what changed.
        return bool(event.before) and len(row) > _KEY_COLUMNS

    def _values(self, row: Row) -> Row:
        values = {name: row[path] for name, path in self._plain if path in row}
        for name, get in self._nested:
            if (value := get(row)) is not ABSENT:
                values[name] = value
        return values

    def _review(self, values: Row, event: RowEvent, is_deleted: bool = False) -> Review:
        if self._ratings and (rating := values.get("rating")) is not None:
            unknown = None if is_blank(rating) else UNREADABLE
            values["rating"] = self._ratings.get(spelling(rating), unknown)
        try:
            review: Review = self._validate(values, context=self._context)
        except ValidationError as error:
            raise self._invalid(error) from None
        self.zones.settle(review, event, is_deleted)
        return review

    def _written(self, values: Row, row: Row, event: RowEvent) -> Change:
        return Change("written", self._review(values, event), self._passed_through(row))

    def _deleted(self, row: Row, event: RowEvent) -> Change:
        if self._is_of_another_table(row, event):
            # Its id could be a review's too, whose alert must stay.
            message = f"a deleted row has no {self._paths['text']} (check ZHENPING_ROW_FILTER)"
            raise InvalidRecordError("missing_field", message)
        values = self._values(row) | {"text": "", "follow_up": None}
        if event.missing and "review_id" not in values:
            raise self._partial(f"the delete leaves out {self._paths['review_id']}")
        review = self._review(values, event, is_deleted=True)
        # What a deleted row held says nothing about the mapping.
        review.unreadable = ()
        return Change("deleted", review, self._passed_through(row))

    def _partial(self, problem: str) -> PartialRowError:
        remedy = "have the database log whole rows: binlog_row_image=FULL, REPLICA IDENTITY FULL"
        return PartialRowError("unavailable_value", f"{problem} ({remedy})")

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
