"""Sums that are kept in step with the reviews, in the transaction that changes them."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, FromClause, Table, case, func, literal, select

from zhenping_store import tables
from zhenping_store.counts import SUMS
from zhenping_store.dialects import Condition, Dialect

Sums = dict[str, ColumnElement[Any]]
COMPLAINING = ("complaint", "urgent")

_OF = {
    tables.reviews: (tables.review_days, tables.review_aspects, tables.products),
    tables.mentions: (tables.mention_days,),
}


def sums_over(source: FromClause, *names: str) -> Sums:
    """Each figure's one definition. `source` is raw rows, or a roll-up that has what it needs."""
    return {name: func.coalesce(_sum(source, name), 0) for name in names}


def _sum(source: FromClause, name: str) -> ColumnElement[Any]:
    row = source.c
    if name in row:
        return func.sum(row[name])
    weight = row.reviews if "reviews" in row else None
    if name == "reviews":
        return func.count()
    if name in ("stars", "deserved_stars"):
        stars = row.rating if name == "stars" else row.deserved
        return func.sum(stars if weight is None else stars * weight)
    return func.sum(case((_counts(row, name), 1 if weight is None else weight), else_=0))


def _counts(row: Any, name: str) -> Any:
    match name:
        case "rated":
            return row.rating > 0
        case "positive" | "neutral" | "negative":
            return row.sentiment == name
        case "remarks":
            return row.level == "remark"
        case "complaining":
            return row.level.in_(COMPLAINING)
        case "urgent":
            return row.level == "urgent"
        case "fake_positives":
            return row.fake_positive == 1
    raise KeyError(name)


def roll_up(
    connection: Connection, dialect: Dialect, source: Table, which: Condition, sign: int
) -> None:
    """Adds these rows of `source` to its roll-ups, or with a sign of -1 takes them away."""
    for rollup in _OF[source]:
        keys = [source.c[key.name] for key in rollup.primary_key]
        names = [c.name for c in rollup.c if c.name in SUMS]
        values: Sums = {name: each * sign for name, each in sums_over(source, *names).items()}
        add = dialect.upsert(rollup)
        changes: Sums = {name: rollup.c[name] + add.excluded[name] for name in names}
        rows = select(*keys).where(which).group_by(*keys)
        if rollup is tables.products:
            rows = rows.where(source.c.product_id != "")
            values |= {"changes": literal(1), "checked": literal(0)}
            changes["changes"] = rollup.c.changes + 1
            if sign > 0:
                values["product_name"] = func.max(source.c.product_name)
                changes["product_name"] = func.coalesce(
                    add.excluded.product_name, rollup.c.product_name
                )
        add = add.from_select(
            [*(key.name for key in keys), *values], rows.add_columns(*values.values())
        )
        connection.execute(
            add.on_conflict_do_update(index_elements=list(rollup.primary_key), set_=changes)
        )


def drop_empty_rows(connection: Connection) -> None:
    for rollups in _OF.values():
        for rollup in rollups:
            connection.execute(rollup.delete().where(rollup.c.reviews == 0))


def rebuild(connection: Connection, dialect: Dialect) -> None:
    for source, rollups in _OF.items():
        for rollup in rollups:
            connection.execute(rollup.delete())
        roll_up(connection, dialect, source, source.c.id > 0, 1)
