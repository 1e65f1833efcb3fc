"""Lists and finds the products."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Float, FromClause, cast, func, literal, or_, select

from zhenping_store.columns import Plain
from zhenping_store.counts import SUMS, Counts, counts_of
from zhenping_store.database import Database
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
            source, where = self._counted(connection, selection, search.strip())
            row = source.c
            first: Any = (
                func.coalesce(cast(row.stars, Float) / func.nullif(row.rated, 0), 6)
                if order == "stars"
                else row[order].desc()
            )
            ordered = select(source).where(*where).limit(limit).offset(offset)
            if source is not products:  # Summed once, and not again for the total.
                ordered = ordered.add_columns(func.count().over().label("total"))
            ordered = ordered.order_by(first, row.reviews.desc(), row.product_id, row.shop_id)
            rows = connection.execute(ordered).mappings().all()
            total = offset + len(rows)
            if rows and source is not products:
                total = rows[0]["total"]
            elif not 0 < len(rows) < limit:
                count = select(func.count()).select_from(source).where(*where)
                total = connection.execute(count).scalar_one()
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

    def _counted(
        self, connection: Connection, selection: Selection, search: str
    ) -> tuple[FromClause, list[Any]]:
        dialect, part = self._database.dialect, func.lower(literal(search, Plain))
        columns = products.c.product_id, products.c.product_name
        named = [or_(*(dialect.contains(func.lower(each), part) for each in columns))] * bool(
            search
        )
        if selection.fits(products):
            zone = self._database.settings.time_zone
            return products, [products.c.reviews > 0, *selection.on(products, zone), *named]
        found = Matching(self._database, connection, selection)
        keys = reviews.c.product_id, reviews.c.shop_id
        sums = (each.label(name) for name, each in sums_over(reviews, *SUMS).items())
        query = select(*keys, *sums).select_from(found.source).group_by(*keys)
        query = query.where(*found.where, *found.narrowing, keys[0] != "")
        if named:
            query = query.where(keys[0].in_(select(products.c.product_id).where(*named)))
        return query.subquery(), []


def names_of(connection: Connection, product_ids: Collection[str]) -> dict[tuple[str, str], str]:
    """By product id and shop id."""
    query = select(products.c.product_id, products.c.shop_id, products.c.product_name)
    rows = connection.execute(query.where(products.c.product_id.in_(product_ids)))
    return {(product, shop): name for product, shop, name in rows if name}
