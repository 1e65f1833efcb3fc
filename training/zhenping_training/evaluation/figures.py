"""Measures verdicts against labels."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import confusion_matrix, f1_score, precision_recall_fscore_support

from zhenping import Review, Scorer, Verdict
from zhenping.arrays import Bools, Floats
from zhenping_training.data.labelled import LabelledReview, TrainingError, text_hash
from zhenping_training.evaluation.alerts import AlertCurve, alert_curve, precision_at_rate

SENTIMENTS = ("positive", "neutral", "negative", "none")
_BINS = 10

Pairs = Sequence[tuple[LabelledReview, Verdict]]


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
    # Rows are labels and columns are verdicts, both in the order of SENTIMENTS.
    confusion: list[list[int]]
    bins: list[CalibrationBin]
    calibration_error: float


@dataclass(frozen=True)
class AlertFigures:
    """Every review is scored as if it had five stars."""

    precision: float
    recall: float
    curve: AlertCurve
    # Whether each complaint, and each positive review, raised an alert.
    caught: Bools
    flagged_praise: Bools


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
    # In the order of the rows, with a last column for any other answer.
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
    model: str
    count: int
    complaint_rate: float
    sentiment: SentimentFigures | None
    alerts: AlertFigures | None
    corrected_alerts: AlertFigures | None
    category: CategoryFigures | None
    opinions: OpinionFigures | None

    def alerts_by_labels(self) -> dict[str, AlertFigures]:
        both = {"as given": self.alerts, "corrected": self.corrected_alerts}
        return {name: figures for name, figures in both.items() if figures}


def evaluate(
    scorer: Scorer,
    reviews: Sequence[LabelledReview],
    complaint_rate: float,
    mislabelled: frozenset[str] = frozenset(),
) -> Evaluation:
    """Each part is None where the reviews have no labels for it."""
    verdicts = scorer.score(Review(review_id="-", text=r.text, rating=5) for r in reviews)
    pairs = list(zip(reviews, verdicts, strict=True))
    kept = [pair for pair in pairs if text_hash(pair[0].text) not in mislabelled]
    result = Evaluation(
        scorer.model,
        len(pairs),
        complaint_rate,
        _sentiment(pairs),
        _alerts(pairs, complaint_rate),
        _alerts(kept, complaint_rate) if mislabelled else None,
        _category(pairs),
        _opinions(pairs),
    )
    if not (result.sentiment or result.category or result.opinions):
        raise TrainingError("No review has a label: give each a sentiment, or stars.")
    return result


def _polar(pairs: Pairs) -> tuple[Bools, Floats, Bools]:
    """For positive and negative reviews: which complain, their p_negative, and which alert."""
    polar = [pair for pair in pairs if pair[0].is_polar]
    return (
        np.array([review.sentiment == "negative" for review, _ in polar], bool),
        np.array([verdict.p_negative for _, verdict in polar], float),
        np.array(["fake_positive" in verdict.flags for _, verdict in polar], bool),
    )


def _accuracy(pairs: Pairs) -> float | None:
    complains, p, _ = _polar(pairs)
    return float(np.where(complains, p >= 0.5, p < 0.5).mean()) if len(p) else None


def _sentiment(pairs: Pairs) -> SentimentFigures | None:
    if (accuracy := _accuracy(pairs)) is None:
        return None
    complains, p, _ = _polar(pairs)
    steps = np.minimum(np.floor(p * _BINS), _BINS - 1)
    bins = [
        CalibrationBin(int(own.sum()), float(p[own].mean()), float(complains[own].mean()))
        for step in range(_BINS)
        if (own := steps == step).any()
    ]
    labelled = [(r.sentiment, v.sentiment or "none") for r, v in pairs if r.sentiment]
    return SentimentFigures(
        len(p),
        accuracy,
        float(f1_score(complains, p >= 0.5, zero_division=0)),
        confusion_matrix(*zip(*labelled, strict=True), labels=SENTIMENTS)[:3].tolist(),
        bins,
        sum(b.count * abs(b.mean_p_negative - b.share_negative) for b in bins) / len(p),
    )


def _alerts(pairs: Pairs, rate: float) -> AlertFigures | None:
    complains, p, alerted = _polar(pairs)
    if complains.all() or not complains.any():
        return None
    caught, flagged = alerted[complains], alerted[~complains]
    recall, false_share = float(caught.mean()), float(flagged.mean())
    curve = alert_curve(complains, np.nan_to_num(p), rate)
    return AlertFigures(
        precision_at_rate(recall, false_share, rate), recall, curve, caught, flagged
    )


def _category(pairs: Pairs) -> CategoryFigures | None:
    pairs = [pair for pair in pairs if pair[0].category]
    if not pairs:
        return None
    labels = [review.category or "" for review, _ in pairs]
    names = sorted(set(labels))
    answers = [verdict.category if verdict.category in names else "" for _, verdict in pairs]
    figures = precision_recall_fscore_support(labels, answers, labels=names, zero_division=0)
    rows = [
        CategoryRow(
            name, int(count), p, r, f1, _accuracy([x for x in pairs if x[0].category == name])
        )
        for name, p, r, f1, count in zip(names, *(f.tolist() for f in figures), strict=True)
    ]
    confusion = confusion_matrix(labels, answers, labels=[*names, ""])[:-1]
    return CategoryFigures(float(confusion.trace() / len(pairs)), rows, confusion.tolist())


def _opinions(pairs: Pairs) -> OpinionFigures | None:
    pairs = [pair for pair in pairs if pair[0].opinions is not None]
    if not pairs:
        return None
    sides = [
        [(at, opinion) for at, pair in enumerate(pairs) for opinion in pair[side].opinions or ()]
        for side in (0, 1)
    ]
    kinds = [{(at, o.aspect, o.sentiment) for at, o in side} for side in sides]
    negative = [{kind for kind in side if kind[2] == "negative"} for side in kinds]
    covered = [{(at, c) for at, o in side for c in range(*o.span or (0, 0))} for side in sides]
    return OpinionFigures(len(pairs), _f1(*kinds), _f1(*negative), _f1(*covered))


def _f1(expected: Set[object], found: Set[object]) -> float:
    return 2 * len(expected & found) / max(1, len(expected) + len(found))
