"""The new model against the one that it started from, on reviews that neither was tuned on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zhenping import Scorer
from zhenping.arrays import Floats
from zhenping.graph import OTHER_GOODS
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.evaluation.figures import polar
from zhenping_training.evaluation.intervals import Measure, estimates, share
from zhenping_training.evaluation.levels import (
    ALERT_F1,
    AVERAGE_PRECISION,
    COMPLAINT,
    Levels,
    Pairs,
    judged,
    level_measures,
)
from zhenping_training.evaluation.report import Section, with_interval

_ACCURACY, _BAD_STARS = "Sentiment, balanced accuracy", "Bad stars found as complaints"
_CATEGORY = "Category accuracy"
# The first of these that the test can measure say whether the new model is better or worse.
_DECIDING = ((ALERT_F1, AVERAGE_PRECISION), (_ACCURACY, _BAD_STARS), (_CATEGORY,))
_SWAPS = 1000
_CHANCE = 0.05


class Change(NamedTuple):
    text: str
    # Its level, or else its sentiment.
    label: str | None
    old: str | None
    new: str | None


@dataclass(frozen=True)
class Contest:
    table: Section
    # Deciding measures that differ beyond chance, in words for the user.
    gains: list[str]
    losses: list[str]
    # The test's reviews whose level changed, the largest moves first.
    changes: list[Change]


def contest(old: Scorer, new: Scorer, test: Sequence[LabelledReview]) -> Contest:
    before, after = judged(old, test), judged(new, test)
    kinds: list[tuple[Callable[[LabelledReview], object], Callable[[Pairs], dict[str, Measure]]]]
    kinds = [
        (lambda review: review.level, level_measures),
        (lambda review: review.is_polar and not review.level, _star_measures),
        (lambda review: review.category, _category_measures),
    ]
    rows, moves = [], {}
    for has_label, measures_of in kinds:
        sides = [[pair for pair in side if has_label(pair[0])] for side in (before, after)]
        if not (count := len(sides[0])):
            continue
        was, now = (estimates(measures_of(side), count) for side in sides)
        clear = _beyond_chance(measures_of(sides[0] + sides[1]), count)
        for name in filter(now.__contains__, was):
            moves[name] = move = now[name].value - was[name].value if name in clear else 0.0
            said = f"{move:+.3f}" if move else "none"
            rows.append([name, with_interval(was[name]), with_interval(now[name]), said])
    deciding = next((own for own in _DECIDING if not moves.keys().isdisjoint(own)), ())
    decided = {f"{name} {moves[name]:+.3f}": moves[name] for name in deciding if name in moves}
    title = f"On {len(test):,} test reviews, with 95% intervals. A difference within chance is none"
    return Contest(
        Section(title, ["", f"Old: {old.model}", f"New: {new.model}", "Difference"], rows),
        [words for words, move in decided.items() if move > 0],
        [words for words, move in decided.items() if move < 0],
        _changes(before, after),
    )


def _beyond_chance(measures: Mapping[str, Measure], count: int) -> set[str]:
    """A paired permutation test, on the old model's `count` verdicts and then the new one's.

    Were the models alike, it would not matter which gave which verdict on a review. Unlike an
    interval, this holds where they differ on only a handful.
    """

    def gaps(swapped: Floats) -> Floats:
        one = np.concatenate([swapped, 1 - swapped])
        return np.array([abs(measure(one) - measure(1 - one)) for measure in measures.values()])

    seen, rng = gaps(np.zeros(count)), np.random.default_rng(0)
    drawn = np.array([gaps(rng.integers(2, size=count).astype(float)) for _ in range(_SWAPS)])
    rarer = (drawn < seen - 1e-12).mean(axis=0)
    return {name for name, own in zip(measures, rarer, strict=True) if own > 1 - _CHANCE}


def _star_measures(pairs: Pairs) -> dict[str, Measure]:
    """Plain accuracy would favour a model that calls everything in a lopsided export positive."""
    negative, _, right = polar(pairs)
    bad, good = share(right, negative), share(right, ~negative)
    complains = Levels.of(pairs).found >= COMPLAINT
    return {
        _ACCURACY: lambda weights: (bad(weights) + good(weights)) / 2,
        _BAD_STARS: share(complains, negative),
        "Good stars found as complaints": share(complains, ~negative),
    }


def _category_measures(pairs: Pairs) -> dict[str, Measure]:
    right = np.array([r.category == (verdict["category"] or OTHER_GOODS) for r, verdict in pairs])
    return {_CATEGORY: share(right, np.ones(len(pairs), bool))}


def _changes(before: Pairs, after: Pairs) -> list[Change]:
    moves = {
        Change(review.text, review.level or review.sentiment, was["level"], now["level"]): abs(
            (now["p_complaint"] or 0) - (was["p_complaint"] or 0)
        )
        for (review, was), (_, now) in zip(before, after, strict=True)
        if was["level"] != now["level"]
    }
    return sorted(moves, key=moves.__getitem__, reverse=True)
