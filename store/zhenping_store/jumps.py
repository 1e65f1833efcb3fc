"""Notices when a product's complaints on one topic jump above its own usual rate.

At each day with a complaint, a G-test compares the days of the last few complaints with all the
days before. It goes by shares of reviews, so a busy day is no spike and a slow seller can have one.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import log
from typing import NamedTuple

# A short run shows a steep jump early, and a long one shows a slight jump at all.
RUNS_OF_COMPLAINTS = 5, 8, 13, 21, 34
FEWEST_EARLIER_REVIEWS = 30
LEAST_RISE = 2
# A log-likelihood ratio. docs/products.md has the false alarms and the delays that it gives.
EVIDENCE = 10


class Jump(NamedTuple):
    """The first three are places in the series of days."""

    first: int
    noticed: int
    last: int
    complaints: int
    reviews: int
    usual_rate: float


def find_jumps(reviews: Sequence[int], complaints: Sequence[int]) -> Iterator[Jump]:
    """Takes the counts of each day in order. Days without a review may be left out."""
    seen, said = [0, *accumulate(reviews)], [0, *accumulate(complaints)]
    free_from = 0
    for day, count in enumerate(complaints):
        if not count or day < free_from:
            continue
        runs = {bisect_right(said, said[day + 1] - run) - 1 for run in RUNS_OF_COMPLAINTS}
        tried = [(_evidence(seen, said, first, day), first) for first in runs if first >= free_from]
        evidence, first = max(tried, default=(0, 0))
        if evidence >= EVIDENCE:
            last = _last_day(seen, said, first, day)
            within = said[last + 1] - said[first], seen[last + 1] - seen[first]
            yield Jump(first, day, last, *within, round(said[first] / seen[first], 4))
            free_from = last + 1


def _evidence(seen: Sequence[int], said: Sequence[int], first: int, last: int) -> float:
    complaints, reviews = said[last + 1] - said[first], seen[last + 1] - seen[first]
    if (
        seen[first] < FEWEST_EARLIER_REVIEWS
        or complaints * seen[first] < LEAST_RISE * said[first] * reviews
    ):
        return 0
    apart = fit(complaints, reviews) + fit(said[first], seen[first])
    return apart - fit(said[last + 1], seen[last + 1])


def _last_day(seen: Sequence[int], said: Sequence[int], first: int, noticed: int) -> int:
    """A spike goes on counting while the days make it surer, and ends once they clearly do not."""
    best, last = _evidence(seen, said, first, noticed), noticed
    for day in range(noticed + 1, len(seen) - 1):
        evidence = _evidence(seen, said, first, day)
        if evidence > best:
            best, last = evidence, day
        elif evidence < best - EVIDENCE / 2:
            break
    return last


def fit(complaints: int, reviews: int) -> float:
    """The log-likelihood of the counts at their own rate."""
    counts = complaints, reviews - complaints
    return sum(count * log(count / reviews) for count in counts if count)
