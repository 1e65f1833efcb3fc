"""Cuts a span of days into days, weeks or months."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from zhenping_store.counts import Counts, counts_of

PeriodLength = Literal["day", "week", "month"]
Span = tuple[date, date]
"""A first and a last day."""

MOST_PERIODS = 120


class Period(Counts):
    start: date
    end: date


class Trend(BaseModel):
    length: PeriodLength
    periods: list[Period]


def length_for(span: Span, months_from: int = 430) -> PeriodLength:
    """The shortest that fits a chart."""
    days = (span[1] - span[0]).days
    return "day" if days < 62 else "week" if days < months_from else "month"


def first_day(length: PeriodLength, day: date) -> int:
    """The ordinal of the first day of its week or month, which sums are grouped by."""
    return day.toordinal() - {"day": 0, "week": day.weekday(), "month": day.day - 1}[length]


def trend_of(length: PeriodLength, span: Span, sums: Mapping[int, Mapping[Any, Any]]) -> Trend:
    """`sums` are by `first_day`. The outer two periods are cut to the span."""
    first, last = span
    periods: list[Period] = []
    while len(periods) < MOST_PERIODS and last >= first:
        whole = first_day(length, last)
        start = max(first, date.fromordinal(whole))
        periods.append(Period(start=start, end=last, **counts_of(sums.get(whole, {}))))
        if start == first:
            break
        last = start - timedelta(1)
    return Trend(length=length, periods=periods[::-1])
