"""Measures verdicts against whatever labels the reviews have."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

import numpy as np

from zhenping import Scorer
from zhenping.arrays import Bools, Floats
from zhenping.graph import OTHER_GOODS
from zhenping.settings import ALERT_ON
from zhenping_schemas import AlertReason
from zhenping_schemas.complaints import LEVELS
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.evaluation.intervals import Estimate, estimates
from zhenping_training.evaluation.levels import Levels, Pairs, judged, level_measures
from zhenping_training.evaluation.workload import Workload

SENTIMENTS = ("positive", "neutral", "negative")
_BINS = 10


@dataclass(frozen=True)
class LevelFigures:
    count: int
    estimates: dict[str, Estimate]
    # In every confusion matrix, rows are labels, and a last column takes any other verdict.
    confusion: list[list[int]]


@dataclass(frozen=True)
class CalibrationBin:
    count: int
    mean_p_negative: float
    share_negative: float


@dataclass(frozen=True)
class SentimentFigures:
    """Accuracy and F1 cut p_negative at 0.5, on positive and negative labels. Null is wrong."""

    count: int
    accuracy: float
    f1_negative: float
    confusion: list[list[int]]
    bins: list[CalibrationBin]
    calibration_error: float


@dataclass(frozen=True)
class CategoryRow:
    name: str
    count: int
    precision: float
    recall: float
    f1: float
    sentiment_accuracy: float | None


@dataclass(frozen=True)
class CategoryFigures:
    accuracy: float
    rows: list[CategoryRow]
    confusion: list[list[int]]


@dataclass(frozen=True)
class OpinionFigures:
    """F1 over each review's (aspect, sentiment) pairs, and over the characters that spans cover."""

    count: int
    f1: float
    f1_negative: float
    span_f1: float


@dataclass(frozen=True)
class Evaluation:
    """A part is None where the reviews have no labels for it."""

    model: str
    threshold: float
    count: int
    workload: Workload
    levels: LevelFigures | None
    sentiment: SentimentFigures | None
    category: CategoryFigures | None
    opinions: OpinionFigures | None


def evaluate(
    scorer: Scorer, reviews: Sequence[LabelledReview], alert_on: Sequence[AlertReason] = ALERT_ON
) -> Evaluation:
    if not reviews:
        raise TrainingError("There are no reviews to measure on.")
    pairs = judged(scorer, reviews)
    return Evaluation(
        scorer.model,
        scorer.threshold,
        len(pairs),
        Workload(Levels.of(pairs, alert_on)),
        _levels(pairs, alert_on),
        _sentiment(pairs),
        _category(pairs),
        _opinions(pairs),
    )


def _confusion(answers: Iterable[tuple[object, object]], names: Sequence[str]) -> list[list[int]]:
    counts = Counter((label, found if found in names else None) for label, found in answers)
    return [[counts[label, found] for found in (*names, None)] for label in names]


def _levels(pairs: Pairs, alert_on: Sequence[AlertReason]) -> LevelFigures | None:
    pairs = [pair for pair in pairs if pair[0].level]
    if not pairs:
        return None
    return LevelFigures(
        len(pairs),
        estimates(level_measures(pairs, alert_on), len(pairs)),
        _confusion(((review.level, verdict["level"]) for review, verdict in pairs), LEVELS),
    )


def polar(pairs: Pairs) -> tuple[Bools, Floats, Bools]:
    """For positive and negative reviews: which are negative, p_negative, and which it has right."""
    own = [pair for pair in pairs if pair[0].is_polar]
    negative = np.array([review.sentiment == "negative" for review, _ in own], bool)
    p = np.array([verdict["p_negative"] for _, verdict in own], float)
    return negative, p, np.where(negative, p >= 0.5, p < 0.5)


def _accuracy(pairs: Pairs) -> float | None:
    *_, right = polar(pairs)
    return float(right.mean()) if len(right) else None


def _sentiment(pairs: Pairs) -> SentimentFigures | None:
    negative, p, right = polar(pairs)
    if not len(p):
        return None
    steps = np.minimum(np.floor(p * _BINS), _BINS - 1)
    bins = [
        CalibrationBin(int(own.sum()), float(p[own].mean()), float(negative[own].mean()))
        for step in range(_BINS)
        if (own := steps == step).any()
    ]
    return SentimentFigures(
        len(p),
        float(right.mean()),
        _f1(set(np.flatnonzero(negative)), set(np.flatnonzero(p >= 0.5))),
        _confusion(((r.sentiment, verdict["sentiment"]) for r, verdict in pairs), SENTIMENTS),
        bins,
        sum(b.count * abs(b.mean_p_negative - b.share_negative) for b in bins) / len(p),
    )


def _category(pairs: Pairs) -> CategoryFigures | None:
    pairs = [pair for pair in pairs if pair[0].category]
    if not pairs:
        return None
    names = sorted({review.category or "" for review, _ in pairs})
    answers = ((review.category, verdict["category"] or OTHER_GOODS) for review, verdict in pairs)
    confusion = np.array(_confusion(answers, names))
    rows = [
        CategoryRow(
            name,
            count,
            right / max(1, found),
            right / count,
            2 * right / (count + found),
            _accuracy([pair for pair in pairs if pair[0].category == name]),
        )
        for name, right, count, found in zip(
            names,
            confusion.diagonal().tolist(),
            confusion.sum(axis=1).tolist(),
            confusion.sum(axis=0)[:-1].tolist(),
            strict=True,
        )
    ]
    return CategoryFigures(float(confusion.trace() / len(pairs)), rows, confusion.tolist())


def _opinions(pairs: Pairs) -> OpinionFigures | None:
    pairs = [pair for pair in pairs if pair[0].opinions is not None]
    if not pairs:
        return None
    sides = (
        [(at, o.model_dump()) for at, (r, _) in enumerate(pairs) for o in r.opinions or ()],
        [(at, o) for at, (_, verdict) in enumerate(pairs) for o in verdict["opinions"]],
    )
    kinds = [{(at, o["aspect"], o["sentiment"]) for at, o in side} for side in sides]
    negative = [{kind for kind in side if kind[2] == "negative"} for side in kinds]
    covered = [{(at, c) for at, o in side for c in range(*o["span"] or (0, 0))} for side in sides]
    return OpinionFigures(len(pairs), _f1(*kinds), _f1(*negative), _f1(*covered))


def _f1(expected: Set[object], found: Set[object]) -> float:
    return 2 * len(expected & found) / max(1, len(expected) + len(found))
