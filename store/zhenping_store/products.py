"""Lists and finds the products."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import (
    Connection,
    Float,
    FromClause,
    RowMapping,
    Subquery,
    cast,
    func,
    literal,
    or_,
    select,
)

from zhenping_store.columns import Plain
from zhenping_store.counts import SUMS, Counts, counts_of
from zhenping_store.database import Database
from zhenping_store.dialects import Condition
from zhenping_store.rollups import sums_over
from zhenping_store.selection import Matching, Selection
from zhenping_store.tables import products, reviews

ProductOrder = Literal["reviews", "negative", "complaining", "urgent", "fake_positives", "stars"]


class Product(Counts):
    product_id: str
    shop_id: str | None
    product_name: str | None


class ProductPage(BaseModel):
    products: list[Product]
    total: Annotated[int, Field(description="The products on all pages together.")]


class Products:
    """A product is its id within a shop."""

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
        """The highest count first, or the fewest stars. `search` is any part of a name or an id."""
        with self._database.reading() as connection:
            if selection.fits(products):
                rows, total = self._kept(connection, selection, search, order, offset, limit)
            else:
                rows, total = self._summed(connection, selection, search, order, offset, limit)
            names = names_of(connection, [each["product_id"] for each in rows])
        return ProductPage(
            total=total,
            products=[
                Product(
                    product_id=each["product_id"],
                    shop_id=each["shop_id"] or None,
                    product_name=names.get((each["product_id"], each["shop_id"])),
                    **counts_of(each),
                )
                for each in rows
            ],
        )

    def name(self, product_id: str, shop_id: str | None = None) -> str | None:
        with self._database.reading() as connection:
            names = names_of(connection, [product_id])
        return next((name for (_, shop), name in names.items() if shop_id in (None, shop)), None)

    def _kept(
        self,
        connection: Connection,
        selection: Selection,
        search: str,
        order: ProductOrder,
        offset: int,
        limit: int,
    ) -> tuple[Sequence[RowMapping], int]:
        zone = self._database.settings.time_zone
        where = products.c.reviews > 0, *selection.on(products, zone), *self._named(search)
        query = select(products).where(*where).order_by(*_order(products, order))
        rows = connection.execute(query.limit(limit).offset(offset)).mappings().all()
        if 0 < len(rows) < limit:
            return rows, offset + len(rows)
        count = select(func.count()).select_from(products).where(*where)
        return rows, connection.execute(count).scalar_one()

    def _summed(
        self,
        connection: Connection,
        selection: Selection,
        search: str,
        order: ProductOrder,
        offset: int,
        limit: int,
    ) -> tuple[Sequence[RowMapping], int]:
        """Ranks by the few sums that an index holds, and then adds up the rest for one page."""
        found = Matching(self._database, connection, selection)
        keys = reviews.c.product_id, reviews.c.shop_id

        def summed(names: Sequence[str], *where: Condition) -> Subquery:
            sums = (each.label(name) for name, each in sums_over(reviews, *names).items())
            query = select(*keys, *sums).select_from(found.source).where(*found.where, *where)
            return query.group_by(*keys).subquery()

        where = [*found.narrowing, keys[0] != ""]
        if named := self._named(search):
            where.append(keys[0].in_(select(products.c.product_id).where(*named)))
        ranked = summed(["reviews", *(["rated", "stars"] if order == "stars" else [order])], *where)
        query = select(ranked.c.product_id, ranked.c.shop_id, func.count().over())
        page = query.order_by(*_order(ranked, order)).limit(limit).offset(offset)
        if not (places := connection.execute(page).all()):
            return [], connection.execute(select(func.count()).select_from(ranked)).scalar_one()
        whole = select(summed(SUMS, keys[0].in_([place[0] for place in places])))
        rows = {
            (row["product_id"], row["shop_id"]): row for row in connection.execute(whole).mappings()
        }
        return [rows[p, shop] for p, shop, _ in places if (p, shop) in rows], places[0][2]

    def _named(self, search: str) -> list[Condition]:
        if not (search := search.strip()):
            return []
        contains, part = self._database.dialect.contains, func.lower(literal(search, Plain))
        columns = products.c.product_id, products.c.product_name
        return [or_(*(contains(func.lower(each), part) for each in columns))]


def _order(source: FromClause, order: ProductOrder) -> list[Any]:
    row = source.c
    first: Any = (
        func.coalesce(cast(row.stars, Float) / func.nullif(row.rated, 0), 6)
        if order == "stars"
        else row[order].desc()
    )
    return [first, row.reviews.desc(), row.product_id, row.shop_id]


def names_of(connection: Connection, product_ids: Collection[str]) -> dict[tuple[str, str], str]:
    """By product id and shop id."""
    query = select(products.c.product_id, products.c.shop_id, products.c.product_name)
    rows = connection.execute(query.where(products.c.product_id.in_(product_ids)))
    return {(product, shop): name for product, shop, name in rows if name}
