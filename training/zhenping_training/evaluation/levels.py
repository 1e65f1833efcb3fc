"""Measures a model's levels, topics and evidence against labelled ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhenping import Review, Scorer
from zhenping.arrays import Bools, Floats, Ints
from zhenping.evidence import quoted
from zhenping.opinions import Record, problems
from zhenping.settings import ALERT_ON
from zhenping_schemas import AlertReason
from zhenping_schemas.complaints import LEVELS
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.evaluation.intervals import Measure, average_precision, ratio, share

Pairs = Sequence[tuple[LabelledReview, Record]]

REMARK, COMPLAINT, URGENT = 1, 2, 3
ALERT_F1, AVERAGE_PRECISION = "Alert F1", "Average precision"


def judged(scorer: Scorer, reviews: Sequence[LabelledReview]) -> Pairs:
    asked = [Review(review_id="-", text=review.text, rating=review.rating) for review in reviews]
    return list(zip(reviews, scorer.score_records(asked), strict=True))


def alerts_if_complaint(rating: int | None, alert_on: Sequence[AlertReason] = ALERT_ON) -> bool:
    """One-star complaints are easy to find and raise no alert, so they must not flatter a model."""
    reason = "unrated" if rating is None else "fake_positive" if rating >= 4 else "complaint"
    return reason in alert_on or "complaint" in alert_on


@dataclass(frozen=True)
class Levels:
    """Per review. A level is its place in LEVELS, or -1 for no label or nothing readable."""

    labelled: Ints
    found: Ints
    p_complaint: Floats
    can_alert: Bools

    @classmethod
    def of(cls, pairs: Pairs, alert_on: Sequence[AlertReason] = ALERT_ON) -> "Levels":
        places = {level: place for place, level in enumerate((None, *LEVELS), -1)}
        return cls(
            np.array([places[review.level] for review, _ in pairs], int),
            np.array([places[verdict["level"]] for _, verdict in pairs], int),
            np.array([verdict["p_complaint"] or 0 for _, verdict in pairs], float),
            np.array([alerts_if_complaint(review.rating, alert_on) for review, _ in pairs], bool),
        )


def level_measures(pairs: Pairs, alert_on: Sequence[AlertReason] = ALERT_ON) -> dict[str, Measure]:
    """Every review must have a level."""
    levels = Levels.of(pairs, alert_on)
    labelled, found, can_alert = levels.labelled, levels.found, levels.can_alert
    complains, alerts = can_alert & (labelled >= COMPLAINT), can_alert & (found >= COMPLAINT)
    return {
        **_finding("Alert", complains, alerts),
        AVERAGE_PRECISION: average_precision(complains, levels.p_complaint, can_alert),
        **_finding("Urgent", labelled == URGENT, found == URGENT),
        "Urgent, found as at least a complaint": share(found >= COMPLAINT, labelled == URGENT),
        **_finding("At least a remark:", labelled >= REMARK, found >= REMARK),
        "Complaints found as at least a remark": share(found >= REMARK, labelled >= COMPLAINT),
        **_topics(pairs, (labelled >= REMARK) & (found >= REMARK)),
        **_evidence(pairs, complains & alerts),
    }


def _finding(name: str, truth: Bools, found: Bools) -> dict[str, Measure]:
    return {
        f"{name} precision": share(truth, found),
        f"{name} recall": share(found, truth),
        f"{name} F1": ratio(2 * (truth & found), truth.astype(int) + found),
    }


def _topics(pairs: Pairs, flawed: Bools) -> dict[str, Measure]:
    """Where both see a fault: a missed review counts against the level, and not twice."""
    counts = np.zeros((4, len(pairs)), int)
    for at in np.flatnonzero(flawed).tolist():
        review, verdict = pairs[at]
        if given := set(review.topics or ()):
            found = verdict["topics"]
            both = len(given.intersection(found))
            counts[:, at] = 2 * both, len(given) + len(found), found[0] in given, 1
    return {"Topic F1": ratio(*counts[:2]), "First topic is a labelled one": ratio(*counts[2:])}


def _evidence(pairs: Pairs, caught: Bools) -> dict[str, Measure]:
    """To mark the whole text would overlap every quote, so the share that is marked stands by."""
    counts = np.zeros((4, len(pairs)), int)
    for at in np.flatnonzero(caught).tolist():
        review, verdict = pairs[at]
        if review.quote and (start := review.text.find(review.quote)) >= 0:
            spans = (quoted(review.text, *each["span"]) for each in problems(verdict))
            marked = {place for span in spans for place in range(*span)}
            overlaps = not marked.isdisjoint(range(start, start + len(review.quote)))
            counts[:, at] = overlaps, 1, len(marked), len(review.text)
    return {
        "Evidence overlaps the quote": ratio(*counts[:2]),
        "Share of the text marked": ratio(*counts[2:]),
    }
