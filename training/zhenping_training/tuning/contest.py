"""The new model against the one that it started from, on reviews that neither was tuned on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhenping import Scorer
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.evaluation.alerts import COMPLAINT_RATE
from zhenping_training.evaluation.figures import AlertFigures, evaluate
from zhenping_training.evaluation.report import Section
from zhenping_training.tuning.worse_alerts import worse_alerts

_ACCURACY = "Balanced accuracy"


@dataclass(frozen=True)
class Contest:
    table: Section
    # In balanced accuracy, new minus old.
    gain: float
    # How the new model is worse, in words for the user. Empty if it is not.
    faults: list[str]


def contest(old: Scorer, new: Scorer, test: Sequence[LabelledReview]) -> Contest:
    (before, old_alerts), (after, new_alerts) = _figures(old, test), _figures(new, test)
    table = Section(
        f"On {len(test):,} held-out reviews",
        ["", f"Old: {old.model}", f"New: {new.model}"],
        [[name, f"{before[name]:.1%}", f"{after[name]:.1%}"] for name in before],
    )
    gain = after[_ACCURACY] - before[_ACCURACY]
    faults = [f"its balanced accuracy is {-gain * 100:.1f} points lower"] if gain < 0 else []
    if fault := worse_alerts(old_alerts, new_alerts):
        faults.append(fault)
    return Contest(table, gain, faults)


def _figures(
    scorer: Scorer, test: Sequence[LabelledReview]
) -> tuple[dict[str, float], AlertFigures]:
    """Plain accuracy would favour a model that calls everything in a lopsided export positive."""
    right = {}
    for side in ("positive", "negative"):
        own = [review for review in test if review.sentiment == side]
        sentiment = evaluate(scorer, own, COMPLAINT_RATE).sentiment
        assert sentiment
        right[f"{side.capitalize()} reviews read right"] = sentiment.accuracy
    alerts = evaluate(scorer, test, COMPLAINT_RATE).alerts
    assert alerts
    shares = {
        _ACCURACY: float(np.mean(list(right.values()))),
        **right,
        f"Alert precision, if {COMPLAINT_RATE:.0%} complain": alerts.precision,
        "Alert recall": alerts.recall,
    }
    return shares, alerts
