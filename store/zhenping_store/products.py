"""Lists and finds the products."""

import re
from collections.abc import Collection, Sequence
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import (
    Connection,
    Float,
    FromClause,
    Row,
    RowMapping,
    Subquery,
    and_,
    cast,
    exists,
    false,
    func,
    literal,
    or_,
    select,
)

from zhenping_store.columns import Plain, day_start
from zhenping_store.counts import SUMS, Counts, counts_of
from zhenping_store.database import Database
from zhenping_store.dialects import Condition
from zhenping_store.selection import Selection
from zhenping_store.sums import summed, to_whole_months
from zhenping_store.tables import product_months, products, reviews

ProductOrder = Literal["reviews", "negative", "complaining", "urgent", "fake_positives", "stars"]
Place = Row[*tuple[Any, ...]]
"""A product id, a shop id, and the sums that rank it."""

# More products than this are not looked up one by one.
_MOST_CANDIDATES = 2000


class Product(Counts):
    product_id: str
    shop_id: str | None
    product_name: str | None


class ProductPage(BaseModel):
    products: list[Product]
    total: Annotated[int, Field(description="The products on all pages together.")]


class Products:
    """A product is its id within a shop. `search` is any part of a name or an id."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def page(
        self,
        selection: Selection,
        search: str = "",
        order: ProductOrder = "reviews",
        offset: int = 0,
        limit: int = 50,
    ) -> ProductPage:
        listed = self.listed(selection, search, order, offset, limit)
        is_last = len(listed) < limit and (listed or not offset)
        total = offset + len(listed) if is_last else self._total(selection, search)
        return ProductPage(products=listed, total=total)

    def listed(
        self,
        selection: Selection,
        search: str = "",
        order: ProductOrder = "reviews",
        offset: int = 0,
        limit: int = 50,
    ) -> list[Product]:
        """The highest count first, or the fewest stars."""
        with self._database.reading() as connection:
            if selection.fits(products):
                query = select(products).where(*self._possible(selection, search))
                query = query.order_by(*_order(products, order)).limit(limit).offset(offset)
                rows = connection.execute(query).mappings().all()
            else:
                places = self._first(connection, selection, search, order, offset + limit)
                rows = self._whole(connection, selection, places[offset:])
        return [
            Product(
                product_id=each["product_id"],
                shop_id=each["shop_id"] or None,
                product_name=each["product_name"],
                **counts_of(each),
            )
            for each in rows
        ]

    def name(self, product_id: str, shop_id: str | None = None) -> str | None:
        its = Selection().but(product_id=product_id, shop_id=shop_id)
        query = select(products.c.product_name).where(*self._possible(its, ""))
        with self._database.reading() as connection:
            return next(filter(None, connection.scalars(query).all()), None)

    def _first(
        self,
        connection: Connection,
        selection: Selection,
        search: str,
        order: ProductOrder,
        count: int,
    ) -> Sequence[Place]:
        """No product counts more in a selection than in all, so most need no adding up."""
        names = sorted({"reviews", order, *(["rated"] if order == "stars" else [])})

        def ranked(ids: Collection[str] | None) -> Sequence[Place]:
            sums = self._summed(connection, selection, names, ids, search)
            return connection.execute(
                select(sums).order_by(*_order(sums, order)).limit(count)
            ).all()

        if order == "stars" or 2 * count > _MOST_CANDIDATES:
            return ranked(None)
        bounds = select(products.c.product_id, products.c[order])
        bounds = bounds.where(*self._possible(selection, search)).order_by(products.c[order].desc())
        largest = connection.execute(bounds.limit(_MOST_CANDIDATES + 1)).all()
        tried = {product for product, _ in largest[: 2 * count]}
        first = ranked(tried)
        to_beat = getattr(first[-1], order) if len(first) == count else 0
        rivals = [product for product, most in largest if most >= to_beat]
        if len(rivals) > _MOST_CANDIDATES:
            return ranked(None)
        if selection.fits(product_months) and not tried.issuperset(rivals):
            # Nor does one count more than in the whole months around its days.
            near = self._summed(connection, to_whole_months(selection), [order], rivals).c
            rivals = list(connection.scalars(select(near.product_id).where(near[order] >= to_beat)))
        return first if tried.issuperset(rivals) else ranked(rivals)

    def _whole(
        self, connection: Connection, selection: Selection, places: Sequence[Place]
    ) -> Sequence[RowMapping]:
        """All the sums and the name of each."""
        ids = [place[0] for place in places]
        sums = self._summed(connection, selection, SUMS, ids)
        query = select(sums, products.c.product_name).join_from(sums, products, _same(sums))
        query = query.where(products.c.product_id.in_(ids))  # Or PostgreSQL reads them all.
        rows = {(r["product_id"], r["shop_id"]): r for r in connection.execute(query).mappings()}
        return [row for place in places if (row := rows.get((place[0], place[1])))]

    def _total(self, selection: Selection, search: str) -> int:
        zone, last = self._database.settings.time_zone, products.c.last_written
        count = select(func.count()).select_from(products).where(*self._possible(selection, search))
        with self._database.reading() as connection:
            if selection.but(start=None, end=None).fits(products):
                # A product whose last review is in the period surely has one there.
                end = selection.end
                is_later = last >= day_start(end.toordinal() + 1, zone) if end else false()
                both = count.add_columns(func.count().filter(is_later))
                possible, unsure = connection.execute(both).one()
                if unsure <= _MOST_CANDIDATES:
                    has_one = exists().where(_same(reviews), *selection.on(reviews, zone))
                    without = unsure and connection.scalar(count.where(is_later, ~has_one))
                    return int(possible - without)
            sums = self._summed(connection, selection, ["reviews"], None, search)
            return connection.execute(select(func.count()).select_from(sums)).scalar_one()

    def _summed(
        self,
        connection: Connection,
        selection: Selection,
        names: Sequence[str],
        ids: Collection[str] | None,
        search: str = "",
    ) -> Subquery:
        among = {} if ids is None else {"product_id": list(ids)}
        by, tables = ("product_id", "shop_id"), (product_months, reviews)
        sums = summed(self._database, connection, selection, tables, by, names, **among)
        if named := self._named(search):
            return select(sums).join_from(sums, products, _same(sums)).where(*named).subquery()
        return sums

    def _possible(self, selection: Selection, search: str) -> list[Condition]:
        """The products that may have a review in the selection."""
        zone, row = self._database.settings.time_zone, products.c
        where = [row.reviews > 0, *selection.on(products, zone), *self._named(search)]
        if selection.start or selection.end:
            first = day_start((selection.start or date.min).toordinal(), zone)
            where.append(row.last_written >= max(1, first))
        return where

    def _named(self, search: str) -> list[Condition]:
        if not (search := search.strip()):
            return []
        contains, part = self._database.dialect.contains, literal(search, Plain)
        # Either database folds only ASCII letters, and takes longer over that than over the search.
        fold: Any = func.lower if re.search("[A-Za-z]", search) else lambda text: text
        columns = products.c.product_id, products.c.product_name
        return [or_(*(contains(fold(each), fold(part)) for each in columns))]


def _order(source: FromClause, order: ProductOrder) -> list[Any]:
    row = source.c
    first: Any = (
        func.coalesce(cast(row.stars, Float) / func.nullif(row.rated, 0), 6)
        if order == "stars"
        else row[order].desc()
    )
    return [first, row.reviews.desc(), row.product_id, row.shop_id]


def _same(source: FromClause) -> Condition:
    return and_(*(source.c[key.name] == key for key in products.primary_key))
