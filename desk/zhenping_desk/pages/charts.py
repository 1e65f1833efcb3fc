"""The sums behind the charts. The templates draw them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from typing import NamedTuple

from zhenping_store.figures import Period

# Of fewer reviews, a share is mostly chance.
FEWEST_REVIEWS = 30
_STRAYS = 0.05


class Run(NamedTuple):
    """Neighbouring periods as one bar: `part` of their `whole` reviews."""

    first: int
    length: int
    start: date
    end: date
    part: int
    whole: int

    @property
    def share(self) -> float:
        return self.part / (self.whole or 1)


def axis_top(highest: float) -> int:
    """A round number, with a whole half, that no bar passes."""
    magnitude: int = 10 ** (len(str(int(highest))) - 1)
    tops = (tenths * magnitude for tenths in (10, 12, 16, 20, 30, 40, 60, 80, 100))
    return next(top // 10 for top in tops if top % 20 == 0 and top >= 10 * highest)


def runs(periods: Sequence[Period], parts: Sequence[int], most: int) -> list[Run]:
    """Joins periods, from the last backwards, into about `most` bars of enough reviews each.

    No bar covers the time before the first review, or after the last.
    """
    seen = list(accumulate(period.reviews for period in periods))
    if not any(seen):
        return []
    first, last = bisect_right(seen, 0), bisect_left(seen, seen[-1])
    # A few reviews from years ago must not squeeze all the others into one bar.
    shortest = -(-(last + 1 - bisect_right(seen, _STRAYS * seen[-1])) // most)
    # A small product still gets a few bars.
    enough = min(FEWEST_REVIEWS, seen[-1] / 6)
    found: list[Run] = []
    for at in range(last, first - 1, -1):
        run = Run(at, 1, periods[at].start, periods[at].end, parts[at], periods[at].reviews)
        if found and (found[-1].whole < enough or found[-1].length < shortest):
            run = _joined(run, found.pop())
        found.append(run)
    if len(found) > 1 and found[-1].whole < enough:
        found.append(_joined(found.pop(), found.pop()))
    return found[::-1]


def _joined(earlier: Run, later: Run) -> Run:
    return earlier._replace(
        length=earlier.length + later.length,
        end=later.end,
        part=earlier.part + later.part,
        whole=earlier.whole + later.whole,
    )
