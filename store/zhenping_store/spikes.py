"""Keeps each product's spikes, as found in its reviews by their own dates."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime
from typing import Annotated, Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, and_, bindparam, func, select

from zhenping_schemas import Aspect, Topic
from zhenping_schemas.complaints import ASPECT_OF
from zhenping_store.columns import time_of
from zhenping_store.database import Database
from zhenping_store.jumps import FEWEST_EARLIER_REVIEWS, RUNS_OF_COMPLAINTS, find_jumps
from zhenping_store.selection import Selection
from zhenping_store.tables import mentions, products, reviews, spikes

_PRODUCTS_AT_ONCE = 200


class Spike(BaseModel):
    """`complaints` of a product's `reviews` of some days are on one topic, far more than usual."""

    product_id: str
    shop_id: str | None
    product_name: str | None
    topic: Topic
    aspect: Aspect
    start: date
    end: date
    at: Annotated[datetime, Field(description="When its latest complaint was written.")]
    complaints: int
    reviews: int
    usual_rate: float

    def selection(self) -> Selection:
        """Its complaints."""
        own = self.model_dump(include={"product_id", "shop_id", "topic", "start", "end"})
        return Selection(**own)


class Spikes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, selection: Selection, limit: int = 20) -> list[Spike]:
        """Those of the selection's shop, product and topic that touch its days. Newest first."""
        row = spikes.c
        same = and_(products.c.product_id == row.product_id, products.c.shop_id == row.shop_id)
        query = select(spikes, products.c.product_name).join_from(spikes, products, same)
        for name in "shop_id", "product_id", "topic":
            if (value := getattr(selection, name)) is not None:
                query = query.where(row[name] == value)
        if selection.start:
            query = query.where(row.last_day >= selection.start.toordinal())
        if selection.end:
            query = query.where(row.first_day <= selection.end.toordinal())
        with self._database.reading() as connection:
            rows = connection.execute(
                query.order_by(row.at.desc(), *spikes.primary_key).limit(limit)
            )
            return [
                Spike(
                    **{**each, "shop_id": each["shop_id"] or None},
                    aspect=ASPECT_OF[each["topic"]],
                    start=date.fromordinal(each["first_day"]),
                    end=date.fromordinal(each["last_day"]),
                )
                for each in rows.mappings()
            ]

    def refresh(self, goes_on: Callable[[], bool] = lambda: True) -> None:
        """Looks again at the products that changed. Whoever adds reviews calls it afterwards."""
        row = products.c
        has_some = row.product_id.in_(select(spikes.c.product_id))
        changed = select(row.product_id, row.shop_id, row.changes).where(
            row.changes != row.checked, (row.reviews > FEWEST_EARLIER_REVIEWS) | has_some
        )
        with self._database.reading() as connection:
            due = connection.execute(changed.order_by(row.product_id)).all()
        for start in range(0, len(due), _PRODUCTS_AT_ONCE):
            if goes_on():
                self._refresh(due[start : start + _PRODUCTS_AT_ONCE])

    def _refresh(self, due: Sequence[Any]) -> None:
        ids = {product for product, *_ in due}
        with self._database.reading() as connection:
            found = list(_spikes_of(connection, ids))
        its = products.c.product_id == bindparam("product"), products.c.shop_id == bindparam("shop")
        checked = [{"product": p, "shop": shop, "checked": changes} for p, shop, changes in due]
        with self._database.writing_alone() as connection:
            connection.execute(spikes.delete().where(spikes.c.product_id.in_(ids)))
            if found:
                connection.execute(spikes.insert(), found)
            connection.execute(products.update().where(*its), checked)


def _spikes_of(connection: Connection, product_ids: set[str]) -> Iterator[dict[str, Any]]:
    said = mentions.c
    keys = said.product_id, said.shop_id, said.name, said.day
    query = select(*keys, func.count(), func.max(said.written)).group_by(*keys)
    query = query.where(said.product_id.in_(product_ids), said.kind == "topic", said.written > 0)
    complaints: dict[tuple[str, str, str], dict[int, tuple[int, int]]] = defaultdict(dict)
    for product, shop, topic, day, count, written in connection.execute(query):
        complaints[product, shop, topic][day] = count, written

    days = reviews.c.product_id, reviews.c.shop_id, reviews.c.day
    counted = select(*days, func.count()).group_by(*days).order_by(*days)
    counted = counted.where(days[0].in_({key[0] for key in complaints}), reviews.c.written > 0)
    series: dict[tuple[str, str], dict[int, int]] = defaultdict(dict)
    for product, shop, day, count in connection.execute(counted):
        series[product, shop][day] = count

    for (product, shop, topic), by_day in complaints.items():
        if sum(count for count, _ in by_day.values()) < RUNS_OF_COMPLAINTS[0]:
            continue
        counts = series[product, shop]
        # The two queries may see different moments. The later change has it looked at again.
        daily = [min(by_day[day][0], of) if day in by_day else 0 for day, of in counts.items()]
        dates = list(counts)
        for jump in find_jumps(list(counts.values()), daily):
            first, last = dates[jump.first], dates[jump.last]
            yield {
                "product_id": product,
                "shop_id": shop,
                "topic": topic,
                "first_day": first,
                "last_day": last,
                "at": time_of(max(at for day, (_, at) in by_day.items() if day <= last)),
                "complaints": jump.complaints,
                "reviews": jump.reviews,
                "usual_rate": jump.usual_rate,
            }
