"""What each threshold would cost a team in alerts, and what it would catch."""

from dataclasses import dataclass

import numpy as np

from zhenping.arrays import Bools
from zhenping_training.evaluation.levels import COMPLAINT, URGENT, Levels

# p_complaint has four decimals.
_STEP = 1e-4


@dataclass(frozen=True)
class Operating:
    threshold: float
    # Of all reviews, with a label or without.
    alert_share: float
    precision: float | None
    recall: float | None


class Workload:
    """The reviews must be a fair sample of the stream."""

    def __init__(self, levels: Levels) -> None:
        self._levels = levels
        # An urgent review alerts whatever its stars.
        self._counted = levels.can_alert | (levels.found == URGENT)

    def at(self, threshold: float) -> Operating:
        levels = self._levels
        passes = levels.p_complaint >= threshold
        known = levels.can_alert & (levels.labelled >= 0)
        complains = levels.labelled >= COMPLAINT
        return Operating(
            threshold,
            float((passes & self._counted).mean()),
            _mean(complains[known & passes]),
            _mean(passes[known & complains]),
        )

    def within(self, alert_share: float) -> Operating:
        """The lowest threshold at which no more than this share of reviews alert, if any is."""
        scores = np.sort(self._levels.p_complaint[self._counted])[::-1]
        allowed = int(alert_share * len(self._counted) + 1e-9)
        first_too_many = float(scores[allowed]) if allowed < len(scores) else 0
        return self.at(min(1.0, round(first_too_many + _STEP, 4)))


def _mean(values: Bools) -> float | None:
    return float(values.mean()) if len(values) else None
