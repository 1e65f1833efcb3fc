"""The topics and themes that reviews fault or praise."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Connection, Row, Select, Table, func, select

from zhenping_schemas import Topic
from zhenping_store.counts import mean_stars
from zhenping_store.database import Database
from zhenping_store.figures import ordinals
from zhenping_store.products import names_of
from zhenping_store.rollups import sums_over
from zhenping_store.selection import Kind, Matching, Selection
from zhenping_store.tables import mention_days, mentions, reviews


class Mentioned(BaseModel):
    """`stars` is the sum over the `rated` of its `reviews`."""

    name: str
    topic: Topic | None
    reviews: int
    rated: int
    stars: int
    stars_given: float | None


class MentionedProduct(BaseModel):
    product_id: str
    shop_id: str | None
    product_name: str | None
    reviews: int


class Mentions:
    """A review counts once for each name, so a count is the length of the list behind it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def counts(self, kind: Kind, selection: Selection) -> list[Mentioned]:
        """The commonest first."""
        table = mention_days if selection.fits(mention_days) else mentions
        sums = sums_over(table, "reviews", "rated", "stars").values()
        query = select(table.c.name, func.max(table.c.topic), *sums).group_by(table.c.name)
        with self._database.reading() as connection:
            rows = self._rows(connection, query, table, kind, selection)
        found = [
            Mentioned(
                name=name,
                topic=topic or None,
                reviews=count,
                rated=rated,
                stars=stars,
                stars_given=mean_stars(stars, rated),
            )
            for name, topic, count, rated, stars in rows
            if count
        ]
        return sorted(found, key=lambda each: (-each.reviews, each.name))

    def trends(
        self,
        kind: Kind,
        names: Sequence[str],
        selection: Selection,
        periods: Sequence[tuple[date, date]],
    ) -> dict[str, list[int]]:
        """For each name, its reviews in each period, given by its first and last day."""
        trends = {name: [0] * len(periods) for name in names}
        if not periods:
            return trends
        selection = selection.but(start=periods[0][0], end=periods[-1][1])
        table = mention_days if selection.fits(mention_days) else mentions
        keys = table.c.name, table.c.day
        query = select(*keys, *sums_over(table, "reviews").values()).group_by(*keys)
        query = query.where(table.c.name.in_(names))
        places = {day: at for at, period in enumerate(periods) for day in ordinals(*period)}
        found: dict[str, list[int]] = defaultdict(lambda: [0] * len(periods), trends)
        with self._database.reading() as connection:
            for name, day, count in self._rows(connection, query, table, kind, selection):
                if day in places:
                    found[name][places[day]] += int(count)
        return trends

    def products(
        self, kind: Kind, name: str, selection: Selection, limit: int = 10
    ) -> list[MentionedProduct]:
        """The products with the most such reviews."""
        keys = mentions.c.product_id, mentions.c.shop_id
        query = select(*keys, func.count()).where(mentions.c.name == name, keys[0] != "")
        query = query.group_by(*keys).order_by(func.count().desc(), *keys).limit(limit)
        with self._database.reading() as connection:
            rows = self._rows(connection, query, mentions, kind, selection)
            names = names_of(connection, [row[0] for row in rows])
        return [
            MentionedProduct(
                product_id=product,
                shop_id=shop or None,
                product_name=names.get((product, shop)),
                reviews=count,
            )
            for product, shop, count in rows
        ]

    def _rows(
        self,
        connection: Connection,
        query: Select[*tuple[Any, ...]],
        table: Table,
        kind: Kind,
        selection: Selection,
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        zone = self._database.settings.time_zone
        query = query.select_from(table).where(table.c.kind == kind, *selection.on(table, zone))
        if not selection.fits(table):
            found = Matching(self._database, connection, selection)
            ids = select(reviews.c.id).select_from(found.source)
            query = query.where(table.c.id.in_(ids.where(*found.where, *found.narrowing)))
        return connection.execute(query).all()
