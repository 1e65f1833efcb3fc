"""Precision and recall of alerts, as they would be in a stream where few reviews complain."""

from dataclasses import dataclass
from typing import TypeVar

from sklearn.metrics import roc_curve

from zhenping.arrays import Bools, Floats

COMPLAINT_RATE = 0.03

Share = TypeVar("Share", float, Floats)


@dataclass(frozen=True)
class AlertCurve:
    """Ordered from the highest threshold to the lowest."""

    thresholds: Floats
    precision: Floats
    recall: Floats

    def recall_at(self, precision: float) -> float:
        return float(self.recall[self.precision >= precision].max(initial=0))


def precision_at_rate(recall: Share, false_share: Share, rate: float) -> Share:
    """`false_share` is the share of praise that is flagged."""
    return rate * recall / (rate * recall + (1 - rate) * false_share + 1e-12)


def alert_curve(complains: Bools, scores: Floats, rate: float = COMPLAINT_RATE) -> AlertCurve:
    false_share, recall, thresholds = (
        values[1:] for values in roc_curve(complains, scores, drop_intermediate=False)
    )
    return AlertCurve(thresholds, precision_at_rate(recall, false_share, rate), recall)
