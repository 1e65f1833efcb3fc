"""Counts of the reviews in a selection: in all, by period, by stars and by aspect."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import BaseModel
from sqlalchemy import RowMapping, Table, func, select

from zhenping_schemas import Aspect
from zhenping_store.columns import ASPECT_BIT
from zhenping_store.counts import SUMS, Counts, counts_of
from zhenping_store.database import Database
from zhenping_store.rollups import sums_over
from zhenping_store.selection import Matching, Selection
from zhenping_store.tables import review_aspects, review_days, reviews

PeriodLength = Literal["day", "week", "month"]
MOST_PERIODS = 120


class Period(Counts):
    start: date
    end: date


class Trend(BaseModel):
    length: PeriodLength
    periods: list[Period]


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
        return Counts(**counts_of(self._grouped(selection, review_days, (), SUMS)[0]))

    def total(self, selection: Selection) -> int:
        return int(self._grouped(selection, review_days, (), ("reviews",))[0]["reviews"])

    def trend(self, selection: Selection, names: Sequence[str] = SUMS) -> Trend:
        """With no gaps, over the selection's days or else from its first review to its last.

        Only the sums in `names` are counted.
        """
        rows = self._grouped(selection.but(dated=True), review_days, ("day",), names)
        days = {row["day"]: row for row in rows if row["reviews"]}
        if not days and not (selection.start and selection.end):
            return Trend(length="day", periods=[])
        first = selection.start or date.fromordinal(min(days))
        length, spans = periods_between(first, selection.end or date.fromordinal(max(days)))
        periods = []
        for start, end in spans:
            within = [days[day] for day in ordinals(start, end) if day in days]
            sums = {name: sum(row[name] for row in within) for name in names}
            periods.append(Period(start=start, end=end, **counts_of(sums)))
        return Trend(length=length, periods=periods)

    def stars(self, selection: Selection) -> list[Stars]:
        given: Counter[int] = Counter()
        deserved: Counter[int] = Counter()
        for row in self._grouped(selection, review_days, ("rating", "deserved"), ("reviews",)):
            given[row["rating"]] += int(row["reviews"])
            deserved[row["deserved"]] += int(row["reviews"])
        return [Stars(stars=n, given=given[n], deserved=deserved[n]) for n in range(1, 6)]

    def aspects(self, selection: Selection) -> list[AspectCounts]:
        rows = self._grouped(selection, review_aspects, ("praised", "faulted"), ("reviews",))
        return [
            AspectCounts(
                aspect=aspect,
                praises=sum(row["reviews"] for row in rows if row["praised"] & bit),
                complaints=sum(row["reviews"] for row in rows if row["faulted"] & bit),
            )
            for aspect, bit in ASPECT_BIT.items()
        ]

    def variants(self, selection: Selection) -> list[tuple[str, Counts]]:
        """The commonest first. It reads every review, so select a product."""
        rows = self._grouped(selection, None, ("variant",), SUMS)
        found = [(row["variant"], Counts(**counts_of(row))) for row in rows if row["variant"]]
        return sorted(found, key=lambda each: (-each[1].reviews, each[0]))

    def span(self, selection: Selection) -> tuple[date, date] | None:
        """The days of the first and the last review that has a date."""
        dated = selection.but(dated=True)
        with self._database.reading() as connection:
            found = Matching(self._database, connection, dated)
            days = select(reviews.c.day).select_from(found.source).where(*found.where).limit(1)
            written = found.order[0]
            first, last = (
                connection.scalar(days.order_by(way)) for way in (written, written.desc())
            )
        return (date.fromordinal(first), date.fromordinal(last)) if first and last else None

    def latest(self, selection: Selection, count: int) -> Selection:
        """Narrowed to the last days, which hold that many of its reviews."""
        with self._database.reading() as connection:
            found = Matching(self._database, connection, selection.but(dated=True))
            days = select(reviews.c.day).select_from(found.source).where(*found.where)
            day = connection.scalar(days.order_by(found.order[0].desc()).offset(count).limit(1))
        return selection.but(start=date.fromordinal(day)) if day else selection

    def shops(self) -> list[str]:
        """The shop ids that reviews have named."""
        shop = review_aspects.c.shop_id
        query = select(shop).where(shop != "").group_by(shop).order_by(shop)
        with self._database.reading() as connection:
            return list(connection.scalars(query.having(func.sum(review_aspects.c.reviews) > 0)))

    def _grouped(
        self, selection: Selection, rollup: Table | None, by: Sequence[str], names: Sequence[str]
    ) -> Sequence[RowMapping]:
        table = rollup if rollup is not None and selection.fits(rollup) else reviews
        keys = [table.c[name] for name in by]
        sums = (each.label(name) for name, each in sums_over(table, *names).items())
        query: Any = select(*keys, *sums).group_by(*keys)
        with self._database.reading() as connection:
            if table is rollup:
                query = query.select_from(table)
                query = query.where(*selection.on(table, self._database.settings.time_zone))
            else:
                found = Matching(self._database, connection, selection)
                query = query.select_from(found.source).where(*found.where, *found.narrowing)
            return connection.execute(query).mappings().all()


def periods_between(first: date, last: date) -> tuple[PeriodLength, list[tuple[date, date]]]:
    """Days, weeks or months: the shortest that fit a chart. The outer two are cut to the range."""
    days = (last - first).days
    length: PeriodLength = "day" if days < 62 else "week" if days < 430 else "month"
    spans: list[tuple[date, date]] = []
    while len(spans) < MOST_PERIODS and last >= first:
        into = {"day": 0, "week": last.weekday(), "month": last.day - 1}[length]
        start = max(first, last - timedelta(into))
        spans.append((start, last))
        if start == first:
            break
        last = start - timedelta(1)
    return length, spans[::-1]


def ordinals(start: date, end: date) -> Iterator[int]:
    return iter(range(start.toordinal(), end.toordinal() + 1))
