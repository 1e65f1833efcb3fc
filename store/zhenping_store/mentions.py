"""The topics and themes that reviews fault or praise."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Row, Table, and_, bindparam, select

from zhenping_schemas import Topic
from zhenping_store.counts import mean_stars
from zhenping_store.database import Database
from zhenping_store.figures import ProductKey
from zhenping_store.selection import Kind, Selection
from zhenping_store.sums import summed
from zhenping_store.tables import mention_days, mention_months, mentions, product_mentions, products
from zhenping_store.trends import Trend, first_day


class Mentioned(BaseModel):
    """`stars` is the sum over the `rated` of its `reviews`."""

    name: str
    topic: Topic | None
    reviews: int
    rated: int
    stars: int
    stars_given: float | None


class NameCount(NamedTuple):
    name: str
    reviews: int


class MentionedProduct(BaseModel):
    product_id: str
    shop_id: str | None
    product_name: str | None
    reviews: int


def counted_in(kind: Kind) -> Sequence[Table]:
    by_product = [] if kind == "praise" else [product_mentions]
    return *by_product, mention_months, mention_days, mentions


class Mentions:
    """A review counts once for each name, so a count is the length of the list behind it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def counts(self, kind: Kind, selection: Selection) -> list[Mentioned]:
        """The commonest first."""
        by_name = defaultdict(list)
        for row in self._rows(kind, selection, ("name", "topic"), ("reviews", "rated", "stars")):
            by_name[row[0]].append(row[1:])
        found = []
        for name, rows in by_name.items():
            topics, *columns = zip(*rows, strict=True)
            count, rated, stars = map(sum, columns)
            found.append(
                Mentioned(
                    name=name,
                    topic=max(topics) or None,
                    reviews=count,
                    rated=rated,
                    stars=stars,
                    stars_given=mean_stars(stars, rated),
                )
            )
        return sorted(found, key=_commonest_first)

    def commonest(self, kind: Kind, selection: Selection) -> list[NameCount]:
        """As `counts`, but quicker for want of the stars."""
        rows = self._rows(kind, selection, ["name"])
        return sorted(map(NameCount._make, rows), key=_commonest_first)

    def commonest_of_products(
        self, kind: Kind, selection: Selection, keys: Collection[ProductKey]
    ) -> dict[ProductKey, list[NameCount]]:
        found: dict[ProductKey, list[NameCount]] = defaultdict(list)
        by, ids = ("product_id", "shop_id", "name"), [product for product, _ in keys]
        for product, shop, name, count in self._rows(kind, selection, by, product_id=ids):
            found[product, shop or None].append(NameCount(name, count))
        return {key: sorted(found[key], key=_commonest_first) for key in keys}

    def trends(
        self, kind: Kind, names: Collection[str], selection: Selection, like: Trend
    ) -> dict[str, list[int]]:
        """For each name, its reviews in each period of the selection's trend."""
        periods, by = like.periods, ("name", like.length)
        trends = {name: [0] * len(periods) for name in names}
        if periods and names:
            places = {first_day(like.length, each.start): at for at, each in enumerate(periods)}
            selection = selection.but(start=periods[0].start, end=periods[-1].end)
            for name, day, count in self._rows(kind, selection, by, name=list(names)):
                trends[name][places[day]] = count
        return trends

    def products(
        self, kind: Kind, names: Collection[str], selection: Selection, limit: int = 10
    ) -> dict[str, list[MentionedProduct]]:
        """For each name, the products with the most such reviews."""
        database, by = self._database, ("product_id", "shop_id")
        with database.reading() as connection:
            if kind != "praise" and selection.fits(product_mentions):
                # With no grouping, an index gives the first few.
                row = product_mentions.c
                where = row.kind == kind, row.name == bindparam("name"), row.reviews > 0
                all_time = selection.on(product_mentions, database.settings.time_zone)
                counts = select(product_mentions).where(*where, *all_time).subquery()
            else:
                its: dict[str, Any] = {"kind": [kind], "name": [bindparam("name")]}
                counts = summed(database, connection, selection, [mentions], by, ["reviews"], **its)
            order = counts.c.reviews.desc(), counts.c.product_id, counts.c.shop_id
            first = select(counts).order_by(*order).limit(limit).subquery()
            same = and_(*(products.c[name] == first.c[name] for name in by))
            query = select(first.c.reviews, *products.c[*by, "product_name"])
            query = query.join_from(first, products, same)
            query = query.order_by(first.c.reviews.desc(), first.c.product_id, first.c.shop_id)
            return {
                name: [
                    MentionedProduct(
                        product_id=product, shop_id=shop or None, product_name=called, reviews=count
                    )
                    for count, product, shop, called in connection.execute(query, {"name": name})
                ]
                for name in names
            }

    def _rows(
        self,
        kind: Kind,
        selection: Selection,
        by: Sequence[str],
        names: Sequence[str] = ("reviews",),
        **among: Collection[Any],
    ) -> Sequence[Row[*tuple[Any, ...]]]:
        database, among = self._database, {"kind": [kind], **among}
        with database.reading() as connection:
            rows = summed(database, connection, selection, counted_in(kind), by, names, **among)
            return connection.execute(select(rows)).all()


def _commonest_first(each: Mentioned | NameCount) -> tuple[int, str]:
    return -each.reviews, each.name
