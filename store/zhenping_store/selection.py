"""Which reviews a question is about. Every figure and every list takes the same filters."""

from collections.abc import Iterator
from datetime import date, tzinfo
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, FromClause, Table, exists, or_, select

from zhenping_schemas import Aspect, Level, Sentiment, Topic
from zhenping_store.columns import ASPECT_BIT, day_start, storable
from zhenping_store.counts import COMPLAINING
from zhenping_store.database import Database
from zhenping_store.dialects import Condition, Query
from zhenping_store.tables import mentions, reviews

Kind = Literal["topic", "theme", "praise"]
KINDS: tuple[Kind, ...] = ("theme", "praise", "topic")
Name = Annotated[str, Field(max_length=256)]

# Words in more reviews than this are found sooner by reading the reviews, newest first.
RARE = 5000
_SHORT_DAYS = 100
_COLUMN_OF = {
    **{"start": "day", "end": "day", "dated": "day", "complains": "level"},
    **{"aspect": "faulted", "q": "words"},
}


class Selection(BaseModel):
    """The filters combine. A review without a date is in no period."""

    model_config = ConfigDict(frozen=True, validate_by_name=True, serialize_by_alias=True)

    q: Annotated[
        Name | None, Field(description="Any part of a text or follow-up, or a whole order id.")
    ] = None
    shop_id: Name | None = None
    product_id: Name | None = None
    variant: Name | None = None
    order_id: Name | None = None
    rating: Annotated[int | None, Field(ge=0, le=5, description="0 is no stars.")] = None
    deserved: Annotated[
        int | None, Field(ge=1, le=5, description="The stars that its text deserves.")
    ] = None
    level: Level | None = None
    complains: Annotated[bool | None, Field(description="The level is complaint or urgent.")] = None
    sentiment: Annotated[
        Sentiment | Literal["unread"] | None, Field(description="Unread has no text to read.")
    ] = None
    fake_positive: bool | None = None
    aspect: Annotated[Aspect | None, Field(description="An aspect that it faults.")] = None
    topic: Topic | None = None
    theme: Annotated[Name | None, Field(description="A theme that it faults.")] = None
    praise: Annotated[Name | None, Field(description="A theme that it praises.")] = None
    start: Annotated[date | None, Field(alias="from", description="The first day.")] = None
    end: Annotated[date | None, Field(alias="to", description="The last day.")] = None
    dated: bool | None = None

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def given(self) -> dict[str, Any]:
        values = vars(self)
        return {name: values[name] for name in _FILTERS if values[name] is not None}

    def fits(self, table: Table) -> bool:
        """Whether the table alone can answer for these filters."""
        names = self.given()
        return all(name not in KINDS and _COLUMN_OF.get(name, name) in table.c for name in names)

    def first_mention(self) -> tuple[Kind, str] | None:
        return next(((kind, name) for kind in KINDS if (name := getattr(self, kind))), None)

    def on(self, source: FromClause, zone: tzinfo) -> Iterator[Condition]:
        """The conditions of those filters whose columns `source` has, but for the search."""
        row = source.c
        for name, value in self.given().items():
            if name in (*KINDS, "q") or _COLUMN_OF.get(name, name) not in row:
                continue
            match name:
                case "start" | "end":
                    yield from _within(row, name, value, zone)
                case "dated":
                    when = row.written if "written" in row else row.day
                    yield when > 0 if value else when == 0
                case "complains":
                    yield row.level.in_(COMPLAINING) if value else row.level.not_in(COMPLAINING)
                case "aspect":
                    yield row.faulted.bitwise_and(ASPECT_BIT[value]) > 0
                case "sentiment" if value == "unread":
                    yield row.sentiment == ""
                case _:
                    yield row[name] == (int(value) if isinstance(value, bool) else value)


_FILTERS = tuple(Selection.model_fields)


def _within(row: Any, edge: str, day: date, zone: tzinfo) -> Iterator[Condition]:
    # Raw rows are indexed by their time, and roll-ups by their day.
    is_raw = "written" in row
    when, bound = row.written if is_raw else row.day, day.toordinal() + (edge == "end")
    bound = day_start(bound, zone) if is_raw else bound
    if edge == "start":
        yield when >= max(bound, 1)
    else:
        yield from (when > 0, when < bound)


class Matching:
    """A selection as a FROM and a WHERE over the raw reviews."""

    def __init__(self, database: Database, connection: Connection, selection: Selection) -> None:
        zone = database.settings.time_zone
        self.source: FromClause = reviews
        self.where = list(selection.on(reviews, zone))
        self.order = reviews.c.written, reviews.c.id
        # Only a query that reads every match gains by these.
        self.narrowing: list[Condition] = []
        self.quick_count: Query | None = None
        # The matches that a search has already seen.
        self.counted: int | None = None
        self.are_all_counted = False
        for kind in KINDS:
            if name := getattr(selection, kind):
                said = mentions.alias()
                is_it = said.c.id == reviews.c.id, said.c.kind == kind, said.c.name == name
                if self.source is reviews:
                    self.source = said.join(reviews, is_it[0])
                    self.where += [*is_it[1:], *selection.on(said, zone)]
                    self.order = said.c.written, said.c.id
                else:
                    self.where.append(exists().where(*is_it))
        if selection.q:
            days = (selection.end or date.today()) - (selection.start or date.min)
            # These leave fewer rows than common characters do.
            narrow = selection.product_id, self.source is not reviews, days.days < _SHORT_DAYS
            self._search(database, connection, selection.q, any(narrow))

    def _search(
        self, database: Database, connection: Connection, words: str, is_narrow: bool
    ) -> None:
        dialect, part = database.dialect, storable(words.lower())
        contains, indexed = dialect.contains(reviews.c.words, part), dialect.has_characters(part)
        ids, is_only_filter = select(reviews.c.id).limit(RARE + 1), not self.where
        ordered = connection.scalars(ids.where(reviews.c.order_id == words)).all()
        # To find rare words of common characters, it reads every review that has the characters.
        probe = ids.where(indexed) if is_narrow else ids.where(contains, indexed)
        found = {*connection.scalars(probe).all(), *ordered}
        self.where.append(or_(contains, reviews.c.order_id == words) if ordered else contains)
        if is_only_filter:
            self.counted, self.are_all_counted = len(found), len(found) <= RARE
        if len(found) <= RARE:
            self.where.append(dialect.among(reviews.c.id, found))
        elif not (ordered or is_narrow):
            self.narrowing.append(indexed)
            if len(part) == 1 and is_only_filter:
                self.quick_count = dialect.count_with(part)
