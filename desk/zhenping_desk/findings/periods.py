"""Which days to show, and which to compare them with. They follow the reviews, not the clock."""

from datetime import date, datetime, timedelta

from zhenping_store import Selection, Store

# A period with fewer reviews says too little to open on, and with fewer still to compare with.
ENOUGH_TO_OPEN_ON = 100
ENOUGH_TO_COMPARE = 20
_DAY = timedelta(1)


def ending_on(selection: Selection, last: date, days: int) -> Selection:
    return selection.but(start=date.fromordinal(max(1, last.toordinal() - days + 1)), end=last)


def ever(selection: Selection) -> Selection:
    return selection.but(start=None, end=None)


def period_before(selection: Selection) -> Selection | None:
    """As many days, or as many months if the period is whole months."""
    start, end = selection.start, selection.end
    if not (start and end) or start == date.min:
        return None
    if start.day == 1 and end < date.max and (end + _DAY).day == 1:
        first, last = (day.year * 12 + day.month - 1 for day in (start, end))
        year, month = divmod(max(12, 2 * first - last - 1), 12)
        return selection.but(start=date(year, month + 1, 1), end=start - _DAY)
    return ending_on(selection, start - _DAY, (end - start).days + 1)


def today(store: Store) -> date:
    return datetime.now(store.settings.time_zone).date()


def days_with_reviews(store: Store, selection: Selection) -> tuple[date, date] | None:
    """A mistyped date in the future is not the last."""
    return store.figures.span(selection.but(end=selection.end or today(store)))


def closed(store: Store, selection: Selection) -> Selection:
    """Gives a period with one end its other, from the reviews."""
    start, end = selection.start, selection.end
    if start and end:
        return selection.but(start=min(start, end), end=max(start, end))
    if not (given := start or end):
        return selection
    first, last = days_with_reviews(store, selection) or (given, given)
    return selection.but(start=start or first, end=end or last)


def latest_period(store: Store, selection: Selection) -> Selection:
    """The 30, 90 or 365 days up to the last review: the fewest that hold enough. Or else all."""
    selection = ever(selection)
    if span := days_with_reviews(store, selection):
        for days in 30, 90, 365:
            count = store.figures.total(period := ending_on(selection, span[1], days))
            if count >= ENOUGH_TO_OPEN_ON or 2 * count >= store.figures.total(selection):
                return period
    return selection


def period_to_compare(store: Store, selection: Selection) -> Selection | None:
    """The period itself if it can be, so that even a single month's export shows what changed.

    With no period it is the latest one, and with too few reviews before it, its second half.
    """

    def has_a_past(period: Selection) -> bool:
        before = period_before(period)
        return bool(before and store.figures.total(before) >= ENOUGH_TO_COMPARE)

    period = selection if selection.start else latest_period(store, selection)
    if has_a_past(period):
        return period
    if (span := days_with_reviews(store, period)) and span[0] < span[1]:
        half = ending_on(period, span[1], ((span[1] - span[0]).days + 1) // 2)
        return half if has_a_past(half) else None
    return None
