"""What people say that a review is, for tuning a model and for testing one."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import Connection, bindparam, func, select, tuple_

from zhenping_schemas import Level, Review, Topic, Verdict
from zhenping_store.cases.case import Case
from zhenping_store.database import Database
from zhenping_store.rows import Key
from zhenping_store.tables import labels

# A mark is a reader's correction, and a decision is a closed case. The last two were asked for.
LabelSource = Literal["mark", "decision", "teach", "test"]
_SCAN_PAGE = 1000


class Label(BaseModel):
    """It holds the words that were judged, so it outlasts an edit.

    It goes when the review is deleted, and a decision's also when the review expires.
    `level` is None while it is only asked for.
    """

    review_id: str
    shop_id: str | None = None
    source: LabelSource
    text: str
    follow_up: str | None = None
    rating: int | None = None
    product_id: str | None = None
    level: Level | None = None
    topics: list[Topic] = []
    theme: str | None = None
    person: str | None = None
    at: datetime | None = None

    @classmethod
    def on(cls, review: Review | Verdict, source: LabelSource, **said: Any) -> "Label":
        names = {"review_id", "shop_id", "follow_up", "rating", "product_id"}
        return cls(
            **review.model_dump(include=names), text=review.text or "", source=source, **said
        )


class Labels:
    """A review has at most one from each source."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, label: Label) -> None:
        with self._database.writing() as connection:
            _put(self._database, connection, label)

    def ask(self, wanted: Iterable[Label]) -> None:
        """Adds labels that have no level yet. Those already there stay as they are."""
        if rows := [_row(self._database, label) for label in wanted]:
            with self._database.writing() as connection:
                add = self._database.dialect.upsert(labels).on_conflict_do_nothing()
                connection.execute(add, rows)

    def remove(self, review_id: str, shop_id: str | None, source: LabelSource) -> None:
        with self._database.writing() as connection:
            _remove(connection, review_id, shop_id, source)

    def of_review(self, review_id: str, shop_id: str | None = None) -> list[Label]:
        return self._read(
            select(labels).where(
                labels.c.review_id == review_id, labels.c.shop_id == (shop_id or "")
            )
        )

    def waiting(self, limit: int = 1) -> list[Label]:
        """Those that were asked for and have no level yet."""
        query = select(labels).where(labels.c.level.is_(None))
        return self._read(query.order_by(labels.c.at, *labels.primary_key).limit(limit))

    def progress(self) -> dict[LabelSource, tuple[int, int]]:
        """For each source, how many have a level, and how many there are."""
        query = select(labels.c.source, func.count(labels.c.level), func.count())
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(labels.c.source))
            return {source: (done, total) for source, done, total in rows}

    def scan(self, sources: Sequence[LabelSource]) -> Iterator[list[Label]]:
        """Every page in turn of those that have a level."""
        query = select(labels).where(labels.c.source.in_(sources), labels.c.level.is_not(None))
        query = query.order_by(*labels.primary_key).limit(_SCAN_PAGE)
        yield (page := self._read(query))
        while len(page) == _SCAN_PAGE:
            last = page[-1].review_id, page[-1].shop_id or "", page[-1].source
            yield (page := self._read(query.where(tuple_(*labels.primary_key) > last)))

    def _read(self, query: Any) -> list[Label]:
        with self._database.reading() as connection:
            rows = connection.execute(query).mappings()
            return [Label(**{**row, "shop_id": row["shop_id"] or None}) for row in rows]


def note_decision(database: Database, connection: Connection, case: Case, at: datetime) -> None:
    """Keeps the label of a decision in step with the case's status."""
    if case.status not in ("resolved", "dismissed"):
        _remove(connection, case.review_id, case.shop_id, "decision")
    elif alert := case.alert:
        said: dict[str, Any] = {"level": "none", "person": case.assignee, "at": at}
        if case.status == "resolved":
            level = "urgent" if alert.level == "urgent" else "complaint"
            said |= {"level": level, "topics": alert.topics}
        _put(database, connection, Label.on(alert, "decision", **said))


def forget_decisions(connection: Connection, keys: Sequence[Key]) -> None:
    """Nobody chose to keep these texts, so they go with their reviews."""
    if keys:
        its = labels.c.shop_id == bindparam("shop"), labels.c.review_id == bindparam("review")
        which = [{"shop": shop, "review": review} for shop, review in keys]
        connection.execute(labels.delete().where(*its, labels.c.source == "decision"), which)


def _row(database: Database, label: Label) -> dict[str, Any]:
    return label.model_dump() | {"shop_id": label.shop_id or "", "at": label.at or database.now()}


def _put(database: Database, connection: Connection, label: Label) -> None:
    add = database.dialect.upsert(labels).values(row := _row(database, label))
    connection.execute(add.on_conflict_do_update(index_elements=list(labels.primary_key), set_=row))


def _remove(connection: Connection, review_id: str, shop_id: str | None, source: str) -> None:
    key = tuple_(*labels.primary_key) == (review_id, shop_id or "", source)
    connection.execute(labels.delete().where(key))
