"""Tells a change from chance. It goes by shares of reviews, so a busy month raises nothing."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from zhenping_store.jumps import fit

Movement = Literal["new", "rising", "falling"]

FEWEST_REVIEWS = 3
LEAST_RATIO = 1.25
# A log-likelihood ratio: half the G statistic that chance reaches once in a hundred times.
EVIDENCE = 3.32


class Share(NamedTuple):
    part: int
    whole: int


def evidence(now: Share, before: Share) -> float:
    return fit(*now) + fit(*before) - fit(now.part + before.part, now.whole + before.whole)


def movement_of(now: Share, before: Share) -> Movement | None:
    if not (now.whole and before.whole):
        return None
    rate, earlier_rate = now.part / now.whole, before.part / before.whole
    is_sure = evidence(now, before) >= EVIDENCE
    if not before.part and now.part >= FEWEST_REVIEWS:
        # Its absence means something only if the earlier reviews were enough to have shown it.
        return "new" if is_sure or rate * before.whole >= FEWEST_REVIEWS else None
    if is_sure and rate >= LEAST_RATIO * earlier_rate and now.part >= FEWEST_REVIEWS:
        return "rising"
    if is_sure and earlier_rate >= LEAST_RATIO * rate and before.part >= FEWEST_REVIEWS:
        return "falling"
    return None


def onset(parts: Sequence[int], wholes: Sequence[int]) -> int | None:
    """The place in a series at which one step up in the share fits best."""
    said, seen = [0, *accumulate(parts)], [0, *accumulate(wholes)]
    steps = []
    for at, part in enumerate(parts):
        before, since = Share(said[at], seen[at]), Share(said[-1] - said[at], seen[-1] - seen[at])
        if part and since.part * before.whole > before.part * since.whole:
            steps.append((evidence(since, before), at))
    return max(steps)[1] if steps else None
