"""Each figure's one definition, and the query that reads it from the smallest table that has it."""

from calendar import monthrange
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    FromClause,
    Label,
    Select,
    Subquery,
    Table,
    case,
    cast,
    func,
    literal_column,
    select,
    union_all,
)

from zhenping_store.columns import ASPECT_BIT
from zhenping_store.counts import COMPLAINING
from zhenping_store.database import Database
from zhenping_store.dialects import Dialect
from zhenping_store.selection import Matching, Selection
from zhenping_store.tables import mentions, reviews

Among = Mapping[str, Collection[Any]]
_DAY = timedelta(1)
# An index takes no key of any length. This is one more than a filter may have, so none is misled.
_VARIANT_CHARACTERS = 257


def sums_over(source: FromClause, names: Sequence[str]) -> list[Label[int]]:
    """`source` is raw rows, or a roll-up that has what each sum needs."""
    return [(_kept if isinstance(source, Table) else _labelled)(source, name) for name in names]


def _labelled(source: FromClause, name: str) -> Label[int]:
    return cast(func.coalesce(_sum(source.c, name), 0), BigInteger).label(name)


# To build a sum takes longer than to run it on a roll-up.
_kept = lru_cache(256)(_labelled)


def _sum(row: Any, name: str) -> ColumnElement[Any]:
    if name in row:
        return func.sum(row[name])
    weight = row.get("reviews")
    if name == "reviews":
        return func.count()
    if name in ("stars", "deserved_stars"):
        stars = row.rating if name == "stars" else row.deserved
        return func.sum(stars if weight is None else stars * weight)
    counted = func.count() if weight is None else func.sum(weight)
    return counted.filter(_is_counted(row, name))


def _is_counted(row: Any, name: str) -> Any:
    match name.split("_"):
        case ["rated"]:
            return row.rating > 0
        case ["positive" | "neutral" | "negative"]:
            return row.sentiment == name
        case ["remarks"]:
            return row.level == "remark"
        case ["complaining"]:
            return row.level.in_(COMPLAINING)
        case ["urgent"]:
            return row.level == "urgent"
        case ["fake", "positives"]:
            return row.fake_positive == 1
        case ["rating" | "deserved" as column, stars]:
            return row[column] == int(stars)
        case ["praised" | "faulted" as column, aspect]:
            return row[column].bitwise_and(ASPECT_BIT[aspect]) > 0  # type: ignore[index]
    raise KeyError(name)


def key_of(dialect: Dialect, source: FromClause, name: str) -> ColumnElement[Any]:
    """A column to group by. A "week" or a "month" is its first day.

    It binds no value, or PostgreSQL could not tell that it is the same in SELECT and GROUP BY.
    """
    row = source.c
    if name == "week":
        return row.day - (row.day - literal_column("1")) % literal_column("7")
    if name == "month" and is_monthly(source):
        return row.day
    if name == "month":
        is_dated = row.day > literal_column("0")
        return case((is_dated, dialect.first_of_month(row.day)), else_=row.day)
    if name == "variant" and source is reviews:
        cut: tuple[Any, ...] = literal_column("1"), literal_column(str(_VARIANT_CHARACTERS))
        return func.substr(func.coalesce(row.variant, literal_column("''")), *cut)
    return row[name]


def summed(
    database: Database,
    connection: Connection,
    selection: Selection,
    tables: Sequence[Table],
    by: Sequence[str],
    names: Sequence[str],
    **among: Collection[Any],
) -> Subquery:
    """The sums in `names` for each group of `by`, of the rows whose columns are `among` some.

    `tables` run from the smallest roll-up to the raw rows, and each must have those sums. One of
    months gives the selection's whole months, and the next one the days on either side.
    """
    parts = [
        _part(database, connection, part, table, by, names, among)
        for table, part in _shares(selection, tables, by, among)
    ]
    if len(parts) == 1:
        return parts[0].subquery()
    rows = union_all(*parts).subquery()
    keys = [rows.c[name] for name in by]
    return select(*keys, *sums_over(rows, names)).group_by(*keys).subquery()


def _shares(
    selection: Selection, tables: Sequence[Table], by: Sequence[str], among: Among
) -> Iterator[tuple[Table, Selection]]:
    table, *finer = tables
    if not finer:
        yield table, selection
    elif not _can_answer(table, selection, [*by, *among]):
        yield from _shares(selection, finer, by, among)
    elif not is_monthly(table):
        yield table, selection
    else:
        for is_whole, part in _cut_at_months(selection):
            yield from [(table, part)] if is_whole else _shares(part, finer, by, among)


def _can_answer(table: Table, selection: Selection, columns: Sequence[str]) -> bool:
    periods = {"month"} if is_monthly(table) else {"month", "week", "day"}
    has = {*table.c.keys()} - {"day"} | (periods if "day" in table.c else set())
    # A roll-up by product leaves out the reviews that name none.
    is_of_products = selection.product_id or "product_id" in columns
    return (
        selection.fits(table)
        and has.issuperset(columns)
        and bool(is_of_products or "product_id" not in table.c)
    )


def is_monthly(source: FromClause) -> bool:
    return isinstance(source, Table) and bool(source.info.get("monthly"))


def _cut_at_months(selection: Selection) -> Iterator[tuple[bool, Selection]]:
    """Its days as up to three parts, each with whether it is whole months."""
    start, end = selection.start, selection.end
    before = _end_of_month(start) if start and start.day > 1 else None
    after = end.replace(day=1) if end and end != _end_of_month(end) else None
    first = before.toordinal() + 1 if before else (start or date.min).toordinal()
    last = after.toordinal() - 1 if after else (end or date.max).toordinal()
    if first > last:
        yield False, selection
        return
    yield (
        True,
        selection.but(start=before + _DAY if before else start, end=after - _DAY if after else end),
    )
    if before:
        yield False, selection.but(end=before)
    if after:
        yield False, selection.but(start=after)


def to_whole_months(selection: Selection) -> Selection:
    start, end = selection.start, selection.end
    return selection.but(start=start and start.replace(day=1), end=end and _end_of_month(end))


def _end_of_month(day: date) -> date:
    return day.replace(day=monthrange(day.year, day.month)[1])


def _part(
    database: Database,
    connection: Connection,
    selection: Selection,
    table: Table,
    by: Sequence[str],
    names: Sequence[str],
    among: Among,
) -> Select[*tuple[Any, ...]]:
    keys = [key_of(database.dialect, table, name) for name in by]
    labelled = (key.label(name) for key, name in zip(keys, by, strict=True))
    query = select(*labelled, *sums_over(table, names)).group_by(*keys)
    query = query.where(*(table.c[name].in_(values) for name, values in among.items()))
    if "product_id" in by:
        query = query.where(table.c.product_id != "")
    if table is reviews:
        found = Matching(database, connection, selection)
        return query.select_from(found.source).where(*found.where, *found.narrowing)
    query = query.select_from(table).where(*selection.on(table, database.settings.time_zone))
    if table is not mentions:
        return query.where(table.c.reviews > 0)
    if not selection.fits(table):
        found = Matching(database, connection, selection)
        ids = select(reviews.c.id).select_from(found.source)
        query = query.where(table.c.id.in_(ids.where(*found.where, *found.narrowing)))
    return query
