"""Lists and searches the reviews."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal

import orjson
from pydantic import BaseModel, Field
from sqlalchemy import Connection, Table, func, select, tuple_

from zhenping_schemas import Verdict
from zhenping_store.database import Database
from zhenping_store.mentions import counted_in
from zhenping_store.selection import Matching, Selection
from zhenping_store.sums import summed
from zhenping_store.tables import review_days, reviews, shop_days, verdicts

CURSOR = r"^[0-9]{1,15}\.[0-9]{1,15}$"
ReviewOrder = Literal["newest", "oldest"]


class ReviewPage(BaseModel):
    total: Annotated[int, Field(description="The reviews on all pages together.")]
    reviews: list[Verdict]
    cursor: Annotated[str | None, Field(description="Asks for the next page. Null on the last.")]
    total_is_floor: Annotated[bool, Field(description="The count stopped at `count_up_to`.")]


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, review_id: str, shop_id: str | None = None) -> Verdict | None:
        with self._database.reading() as connection:
            body = stored_body(connection, review_id, shop_id)
        return Verdict.model_validate_json(body) if body else None

    def page(
        self,
        selection: Selection,
        limit: int = 50,
        cursor: str | None = None,
        order: ReviewOrder = "newest",
        count_up_to: int | None = None,
    ) -> ReviewPage:
        """By the review's own date. Those without one count as the oldest.

        A total that no roll-up holds stops at `count_up_to`, and then `total_is_floor`.
        """
        with self._database.reading() as connection:
            matching = Matching(self._database, connection, selection)
            total, is_floor = self._total(connection, selection, matching, count_up_to)
            bodies, cursor = (
                self._bodies(connection, matching, limit, cursor, order) if total else ([], None)
            )
        return ReviewPage(
            total=total,
            reviews=list(map(Verdict.model_validate_json, bodies)),
            cursor=cursor,
            total_is_floor=is_floor,
        )

    def scan(
        self, selection: Selection, order: ReviewOrder = "newest", size: int = 1000
    ) -> Iterator[list[dict[str, Any]]]:
        """Every page in turn, as parsed JSON. It holds no connection between pages."""
        with self._database.reading() as connection:
            matching = Matching(self._database, connection, selection)
        cursor = None
        while True:
            with self._database.reading() as connection:
                bodies, cursor = self._bodies(connection, matching, size, cursor, order)
            yield list(map(orjson.loads, bodies))
            if not cursor:
                return

    def variants(self, product_id: str, limit: int = 100) -> list[str]:
        """Those of a product's latest reviews, the commonest first."""
        latest = select(reviews.c.variant).where(reviews.c.product_id == product_id)
        variant = latest.order_by(reviews.c.written.desc()).limit(1000).subquery().c.variant
        query = select(variant).where(variant != "").group_by(variant)
        with self._database.reading() as connection:
            return list(
                connection.scalars(query.order_by(func.count().desc(), variant).limit(limit))
            )

    def _total(
        self, connection: Connection, selection: Selection, matching: Matching, most: int | None
    ) -> tuple[int, bool]:
        among: dict[str, list[str]] = {}
        rest = selection
        tables: Sequence[Table] = shop_days, review_days
        if mention := selection.first_mention():
            kind, name = mention
            rest, tables = selection.but(**{kind: None}), counted_in(kind)
            among = {"kind": [kind], "name": [name]}
        if any(map(rest.fits, tables)):
            counted = summed(self._database, connection, rest, tables, (), ["reviews"], **among)
            return connection.execute(select(counted)).scalar_one(), False
        if matching.quick_count is not None and not most:
            return connection.execute(matching.quick_count).scalar_one(), False
        total = matching.counted
        if total is None or not (matching.are_all_counted or (most and total > most)):
            rows = select(reviews.c.id).select_from(matching.source)
            rows = rows.where(*matching.where, *matching.narrowing).limit(most and most + 1)
            total = connection.scalar(select(func.count()).select_from(rows.subquery())) or 0
        return (most, True) if most and total > most else (total, False)

    def _bodies(
        self,
        connection: Connection,
        matching: Matching,
        limit: int,
        cursor: str | None,
        order: ReviewOrder,
    ) -> tuple[list[bytes], str | None]:
        place = matching.order
        query = select(*place).select_from(matching.source).where(*matching.where)
        if cursor:
            last = tuple(map(int, cursor.split(".")))
            query = query.where(
                tuple_(*place) < last if order == "newest" else tuple_(*place) > last
            )
        query = query.order_by(*(each.desc() if order == "newest" else each for each in place))
        places = connection.execute(query.limit(limit + 1)).all()
        ids = [number for _, number in places[:limit]]
        stored = select(verdicts).where(self._database.dialect.among(verdicts.c.id, ids))
        bodies = {number: body for number, body in connection.execute(stored)}  # noqa: C416
        cursor = "{}.{}".format(*places[limit - 1]) if len(places) > limit else None
        return [bodies[number] for number in ids if number in bodies], cursor


def stored_body(connection: Connection, review_id: str, shop_id: str | None) -> bytes | None:
    body: bytes | None = connection.scalar(
        select(verdicts.c.json)
        .join_from(reviews, verdicts, reviews.c.id == verdicts.c.id)
        .where(reviews.c.review_id == review_id, reviews.c.shop_id == (shop_id or ""))
    )
    return body
