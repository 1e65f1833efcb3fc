"""Sums that are kept in step with the reviews, in the transaction that changes them."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    FromClause,
    Select,
    Table,
    case,
    func,
    literal,
    select,
)

from zhenping_store import tables
from zhenping_store.counts import ALL_SUMS
from zhenping_store.dialects import Condition, Dialect
from zhenping_store.sums import is_monthly, key_of, sums_over
from zhenping_store.tables import mentions, products, reviews

_OF_REVIEWS = tables.review_days, tables.shop_days, tables.product_months, products
_OF_MENTIONS = tables.mention_days, tables.mention_months, tables.product_mentions


def roll_up(connection: Connection, dialect: Dialect, ids: Collection[int], sign: int) -> None:
    """Adds these reviews to every roll-up, or with a sign of -1 takes them away."""

    def among(table: Table) -> Condition:
        if isinstance(ids, range):
            return table.c.id.between(ids.start, ids.stop - 1)
        return dialect.among(table.c.id, ids)

    def add(rollup: Table, source: FromClause, *where: Condition) -> None:
        _add(connection, dialect, rollup, _grouped(dialect, rollup, source).where(*where), sign)

    for rollup in _OF_REVIEWS:
        add(rollup, reviews, among(reviews))
    # No page ranks products by praise, and most mentions are praise.
    add(tables.product_mentions, mentions, among(mentions), mentions.c.kind != "praise")
    by_day = _grouped(dialect, tables.mention_days, mentions).where(among(mentions))
    with dialect.reused(connection, by_day) as days:
        for rollup in tables.mention_days, tables.mention_months:
            add(rollup, days, days.c.reviews > 0)


def _grouped(dialect: Dialect, rollup: Table, source: FromClause) -> Select[*tuple[Any, ...]]:
    keys = {key.name: key_of(dialect, source, key.name) for key in rollup.primary_key}
    if is_monthly(rollup):
        keys["day"] = key_of(dialect, source, "month")
    sums = sums_over(source, [name for name in ALL_SUMS if name in rollup.c])
    # SQLite sorts much sooner by a first key that tells most rows apart.
    order = sorted(keys, key=lambda name: name not in ("product_id", "name"))
    rows = select(*(key.label(name) for name, key in keys.items()), *sums)
    rows = rows.group_by(*map(keys.__getitem__, order))
    if rollup is products:
        rows = rows.add_columns(
            func.max(source.c.product_name).label("product_name"),
            func.max(source.c.written).label("last_written"),
            literal(1).label("changes"),
            literal(0).label("checked"),
        )
    return rows.where(source.c.product_id != "") if "product_id" in keys else rows


def _add(
    connection: Connection,
    dialect: Dialect,
    rollup: Table,
    rows: Select[*tuple[Any, ...]],
    sign: int,
) -> None:
    """What is taken away was once added, so its row is there."""
    # PostgreSQL stores rows as they come, and a page should find a period's together.
    rows = rows.order_by(*(rows.selected_columns[key.name] for key in rollup.primary_key))
    add = dialect.upsert(rollup).from_select(rows.selected_columns.keys(), rows)
    old, new = rollup.c, add.excluded
    changes: dict[str, ColumnElement[Any]] = {
        name: old[name] + new[name] if sign > 0 else old[name] - new[name]
        for name in ALL_SUMS
        if name in old
    }
    if rollup is products:
        changes["changes"] = old.changes + 1
        if sign > 0:
            changes["product_name"] = func.coalesce(new.product_name, old.product_name)
            is_later = new.last_written > old.last_written
            changes["last_written"] = case((is_later, new.last_written), else_=old.last_written)
    key = list(rollup.primary_key)
    connection.execute(add.on_conflict_do_update(index_elements=key, set_=changes))


def find_last_reviews(
    connection: Connection, dialect: Dialect, product_ids: Collection[str]
) -> None:
    """After some of their reviews were removed."""
    its = reviews.c.product_id == products.c.product_id, reviews.c.shop_id == products.c.shop_id
    last = select(reviews.c.written).where(*its).order_by(reviews.c.written.desc()).limit(1)
    those = products.update().where(dialect.among(products.c.product_id, product_ids))
    connection.execute(those.values(last_written=func.coalesce(last.scalar_subquery(), 0)))


def drop_empty_rows(connection: Connection) -> None:
    for rollup in *_OF_REVIEWS, *_OF_MENTIONS:
        connection.execute(rollup.delete().where(rollup.c.reviews == 0))


def rebuild(connection: Connection, dialect: Dialect) -> None:
    for rollup in *_OF_REVIEWS, *_OF_MENTIONS:
        connection.execute(rollup.delete())
    last = connection.scalar(select(func.max(reviews.c.id))) or 0
    roll_up(connection, dialect, range(last + 1), 1)
