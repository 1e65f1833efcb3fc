"""The bars of the charts. The templates draw the rest."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from zhenping_store.trends import Period

# Of fewer reviews, a share is mostly chance.
FEWEST_REVIEWS = 30
_STRAYS = 0.05
_BARS_IN_A_LINE = 15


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
    said = [0, *accumulate(parts)]
    return [
        Run(at, end - at, periods[at].start, periods[end - 1].end, said[end] - said[at], whole)
        for at, end, whole in _cuts(tuple([period.reviews for period in periods]), most)
    ]


@lru_cache(maxsize=64)  # Every line of a table has the same.
def _cuts(reviews: tuple[int, ...], most: int) -> list[tuple[int, int, int]]:
    """Each bar's first period, the period after its last, and its reviews."""
    seen = [0, *accumulate(reviews)]
    if not (total := seen[-1]):
        return []
    first, end = bisect_right(seen, 0) - 1, bisect_left(seen, total)
    # A few reviews from years ago must not squeeze all the others into one bar.
    shortest = -(-(end + 1 - bisect_right(seen, _STRAYS * total)) // most)
    # A small product still gets a few bars.
    enough = min(FEWEST_REVIEWS, total / 6)
    edges = [end]
    for at in range(end - 1, first, -1):
        if seen[edges[-1]] - seen[at] >= enough and edges[-1] - at >= shortest:
            edges.append(at)
    if len(edges) > 1 and seen[edges[-1]] < enough:
        edges.pop()
    return [(at, end, seen[end] - seen[at]) for at, end in pairwise([first, *edges[::-1]])]


def block(at: int, length: int, count: int, low: float, high: float, top: float, look: str) -> str:
    """A bar over `length` of `count` places. A page has thousands, too many for a macro."""
    gap = max(0.13, (1 - count * 0.08) / 2) if length == 1 else 0.13
    x, width, top = (at + gap) / count, (length - 2 * gap) / count, top or 1
    return (
        f'<rect class="{look}" x="{x:.2%}" width="{width:.2%}" '
        f'y="{(top - high) / top:.2%}" height="{(high - low) / top:.2%}"/>'
    )


def spark_bars(periods: Sequence[Period], parts: Sequence[int], start: date | None) -> str:
    bars = runs(periods, parts, _BARS_IN_A_LINE)
    top = max((run.share for run in bars), default=0)
    return "".join(
        block(at, 1, len(bars), 0, run.share, top, "plain" if start and run.end < start else "bad")
        for at, run in enumerate(bars)
        if run.part
    )
