"""Counts of the reviews in a selection: in all, by period, by stars and by aspect."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel
from sqlalchemy import Table, select

from zhenping_schemas import Aspect
from zhenping_schemas.complaints import ASPECTS
from zhenping_store.counts import ASPECT_SUMS, STAR_SUMS, SUMS, Counts, counts_of
from zhenping_store.database import Database
from zhenping_store.selection import Matching, Selection
from zhenping_store.sums import summed
from zhenping_store.tables import product_months, products, review_days, reviews, shop_days
from zhenping_store.trends import Span, Trend, length_for, trend_of

ProductKey = tuple[str, str | None]
"""A product id and a shop id."""

_COUNTED_IN = shop_days, review_days, products, product_months, reviews
# A line of text has room for about 15 bars.
_MONTHS_IN_A_LINE_FROM = 200


class Stars(BaseModel):
    """How many reviews gave this many stars, and how many deserve it."""

    stars: int
    given: int
    deserved: int


class AspectCounts(BaseModel):
    """How many reviews praise an aspect, and how many complain of it."""

    aspect: Aspect
    praises: int
    complaints: int


class Figures:
    """Each comes from a roll-up where one has the filters' columns, or else from the reviews."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def counts(self, selection: Selection) -> Counts:
        return Counts(**counts_of(self._sums(selection, (), SUMS)[0]))

    def total(self, selection: Selection) -> int:
        return int(self._sums(selection, (), ["reviews"])[0]["reviews"])

    def trend(self, selection: Selection) -> Trend:
        """With no gaps, over the selection's days or else from its first review to its last."""
        start, end = selection.start, selection.end
        if not (span := (start, end) if start and end else self.span(selection)):
            return Trend(length="day", periods=[])
        span = start or span[0], end or span[1]
        length = length_for(span)
        rows = self._sums(selection, [length], SUMS)
        return trend_of(length, span, {row[length]: row for row in rows})

    def product_trends(
        self, selection: Selection, keys: Collection[ProductKey]
    ) -> dict[ProductKey, Trend]:
        """Short ones, which count only `reviews` and `complaining`."""
        start, end = selection.start, selection.end
        spans = dict.fromkeys(keys, (start, end)) if start and end else self._spans(selection, keys)
        lengths = {key: length_for(span, _MONTHS_IN_A_LINE_FROM) for key, span in spans.items()}
        trends = dict.fromkeys(keys, Trend(length="day", periods=[]))
        for length in set(lengths.values()):
            alike = [key for key in lengths if lengths[key] == length]
            by, ids = ("product_id", "shop_id", length), [product for product, _ in alike]
            sums: dict[ProductKey, dict[int, Mapping[Any, Any]]] = defaultdict(dict)
            for row in self._sums(selection, by, ("reviews", "complaining"), product_id=ids):
                sums[row["product_id"], row["shop_id"] or None][row[length]] = row
            trends |= {key: trend_of(length, spans[key], sums[key]) for key in alike}
        return trends

    def stars(self, selection: Selection) -> list[Stars]:
        [sums] = self._sums(selection, (), STAR_SUMS, (shop_days, review_days, reviews))
        return [
            Stars(stars=n, given=sums[f"rating_{n}"], deserved=sums[f"deserved_{n}"])
            for n in range(1, 6)
        ]

    def aspects(self, selection: Selection) -> list[AspectCounts]:
        [sums] = self._sums(selection, (), ASPECT_SUMS, (shop_days, reviews))
        return [
            AspectCounts(aspect=a, praises=sums[f"praised_{a}"], complaints=sums[f"faulted_{a}"])
            for a in ASPECTS
        ]

    def variants(self, selection: Selection) -> list[tuple[str, Counts]]:
        """The commonest first. Select a product, or it reads every review."""
        rows = self._sums(selection, ["variant"], SUMS)
        found = [(row["variant"], Counts(**counts_of(row))) for row in rows if row["variant"]]
        return sorted(found, key=lambda each: (-each[1].reviews, each[0]))

    def span(self, selection: Selection) -> Span | None:
        """The days of the first and the last review that has a date."""
        database, dated = self._database, selection.but(dated=selection.dated is not False)
        with database.reading() as connection:
            if dated.fits(shop_days):
                when: Any = shop_days.c.day
                days = select(when).where(shop_days.c.reviews > 0)
                days = days.where(*dated.on(shop_days, database.settings.time_zone))
            else:
                found = Matching(database, connection, dated)
                when = found.order[0]
                days = select(reviews.c.day).select_from(found.source).where(*found.where)
            first, last = (
                connection.scalar(days.order_by(way).limit(1)) for way in (when, when.desc())
            )
        return (date.fromordinal(first), date.fromordinal(last)) if first and last else None

    def shops(self) -> list[str]:
        """The shop ids that reviews have named."""
        shop = shop_days.c.shop_id
        query = select(shop).where(shop != "", shop_days.c.reviews > 0).distinct().order_by(shop)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def _spans(self, selection: Selection, keys: Collection[ProductKey]) -> dict[ProductKey, Span]:
        """As `span`, for each of these products."""
        key, when = (products.c.product_id, products.c.shop_id), reviews.c.written
        with self._database.reading() as connection:
            found = Matching(self._database, connection, selection)
            days = select(reviews.c.day).select_from(found.source).where(*found.where, when > 0)
            days = days.where(reviews.c.product_id == key[0], reviews.c.shop_id == key[1]).limit(1)
            ends = (days.order_by(way).scalar_subquery() for way in (when, when.desc()))
            query = select(*key, *ends).where(key[0].in_([product for product, _ in keys]))
            return {
                (product, shop or None): (date.fromordinal(first), date.fromordinal(last))
                for product, shop, first, last in connection.execute(query)
                if first and (product, shop or None) in keys
            }

    def _sums(
        self,
        selection: Selection,
        by: Sequence[str],
        names: Sequence[str],
        tables: Sequence[Table] = _COUNTED_IN,
        **among: Collection[Any],
    ) -> list[dict[str, Any]]:
        with self._database.reading() as connection:
            rows = summed(self._database, connection, selection, tables, by, names, **among)
            # Not `mappings`, which are slow to say that they lack a sum.
            return [
                dict(zip(rows.c.keys(), row, strict=True))
                for row in connection.execute(select(rows))
            ]
