"""Fits a model's chances to held-out reviews, and chooses its thresholds on them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from zhenping.arrays import Bools, Floats
from zhenping.graph import COMPLAINT, REMARK, Graph
from zhenping.reader import Reader
from zhenping.spec import Calibration, ModelSpec
from zhenping.tally import Tally
from zhenping_schemas.complaints import LEVELS
from zhenping_training.data.labelled import LabelledReview, TrainingError

UNCALIBRATED = (Calibration(), Calibration(), Calibration())
# The share of good-star reviews that complain. Reviews without levels are weighted to it.
COMPLAINT_RATE = 0.03
# A level with fewer reviews than this on either side keeps the network's own chances.
_FEWEST = 50
# Of complaints, the share that must at least be remarks, so that the desk can show them.
_SHOWN = 0.975
# An urgent review that waits costs more than a complaint that is called too soon.
_URGENT = 0.3
_CUTS = np.linspace(0.05, 0.99, 95)
# F1 is nearly level over a wide range of thresholds, and where it peaks in that range is chance.
_AS_GOOD = 0.01


def calibrated(spec: ModelSpec, graph: Graph, dev: Sequence[LabelledReview]) -> ModelSpec:
    """`spec` must be uncalibrated. Reviews with a level should be a fair sample of the stream."""
    polar = [review for review in dev if review.is_polar]
    if polar:
        readings = Reader(spec, graph).read([review.text for review in polar])
        negative = np.array([review.sentiment == "negative" for review in polar])
        spec = _with(spec, calibration=(fitted := _fitted(readings.p_negative, negative, 1)))
        readings = replace(readings, p_negative=_applied(fitted, readings.p_negative))
        spec = _with(spec, reference=Tally().plus(readings).as_reference())

    levelled = [review for review in dev if review.level]
    judged = levelled or polar
    chances = Reader(spec, graph).read([review.text for review in judged]).p_levels
    read = ~np.isnan(chances[:, REMARK])
    chances, complains = chances[read], np.array([r.complains for r in judged], bool)[read]
    if complains.all() or not complains.any():
        raise TrainingError("The dev reviews need readable ones that complain, and others.")
    if levelled and spec.settings.level_calibration:
        ranks = np.array([LEVELS.index(review.level or "none") for review in judged])[read]
        per_level = tuple(_fitted(own, ranks > at, _FEWEST) for at, own in enumerate(chances.T))
        spec = _with(spec, level_calibration=per_level)
        chances = np.array([_applied(*each) for each in zip(per_level, chances.T, strict=True)]).T
        chances[:, REMARK] = chances.max(axis=1)

    rate = complains.mean() if levelled else COMPLAINT_RATE
    limits = {
        "remark": round(min(0.5, float(np.quantile(chances[complains, REMARK], 1 - _SHOWN))), 4),
        "alert": best_threshold(chances[:, COMPLAINT], complains, rate),
        "urgent": _URGENT,
    }
    return _with(spec, thresholds=spec.settings.thresholds.model_copy(update=limits))


def best_threshold(chances: Floats, complains: Bools, rate: float) -> float:
    """Where F1 is near its best if `rate` of reviews complain, and precision nearest to recall."""
    alerts = chances[:, None] >= _CUTS
    caught, false = rate * alerts[complains].mean(0), (1 - rate) * alerts[~complains].mean(0)
    f1 = 2 * caught / (caught + false + rate)
    near = np.exp(-(((_CUTS[:, None] - _CUTS) / 0.08) ** 2))
    smooth = near @ f1 / near.sum(axis=1)
    uneven = np.where(smooth >= smooth.max() - _AS_GOOD, np.abs(caught + false - rate), np.inf)
    return round(float(np.median(_CUTS[uneven == uneven.min()])), 2)


def _with(spec: ModelSpec, **settings: object) -> ModelSpec:
    return spec.model_copy(update={"settings": spec.settings.model_copy(update=settings)})


def _logits(chances: Floats) -> Floats:
    return np.asarray(logit(chances.clip(1e-9, 1 - 1e-9)))


def _applied(calibration: Calibration, chances: Floats) -> Floats:
    return np.asarray(expit(calibration.scale * _logits(chances) + calibration.shift))


def _fitted(chances: Floats, truth: Bools, fewest: int) -> Calibration:
    read = ~np.isnan(chances)
    if min(truth[read].sum(), (~truth[read]).sum()) < fewest:
        return Calibration()
    fitted = LogisticRegression().fit(_logits(chances[read])[:, None], truth[read])
    # The scale stays positive: the worst window must still be the one that scores highest.
    scale, shift = max(float(fitted.coef_[0, 0]), 0.05), float(fitted.intercept_[0])
    return Calibration(scale=round(scale, 4), shift=round(shift, 4))
