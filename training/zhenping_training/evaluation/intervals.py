"""Figures with 95% intervals, from resampling the reviews that they were measured on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from zhenping.arrays import Bools, Floats, Ints

# From a weight for each review to a figure, which is NaN where the reviews cannot give one.
Measure = Callable[[Floats], float]

_RESAMPLES = 1000


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def ratio(above: Bools | Ints, below: Bools | Ints) -> Measure:
    """The sum of one count per review over the sum of another."""
    counts = np.array([above, below], float)

    def measure(weights: Floats) -> float:
        top, bottom = counts @ weights
        return float(top / bottom) if bottom else np.nan

    return measure


def share(holds: Bools, among: Bools) -> Measure:
    return ratio(holds & among, among)


def average_precision(truth: Bools, scores: Floats, among: Bools) -> Measure:
    """Reviews with one score pass a threshold together."""
    order = np.flatnonzero(among)[np.argsort(-scores[among])]
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    is_true = truth[order]

    def measure(weights: Floats) -> float:
        own = weights[order]
        caught, raised = np.cumsum(own * is_true)[ends], np.cumsum(own)[ends]
        if not caught.any():
            return np.nan
        return float(np.diff(caught, prepend=0) @ (caught / raised.clip(1)) / caught[-1])

    return measure


def difference(new: Measure, old: Measure) -> Measure:
    """Both see the same resample, so only the reviews on which they differ widen the interval."""
    return lambda weights: new(weights) - old(weights)


def estimates(measures: Mapping[str, Measure], count: int) -> dict[str, Estimate]:
    """A measure that these `count` reviews cannot give is left out."""
    values = {name: measure(np.ones(count)) for name, measure in measures.items()}
    drawn: dict[str, list[float]] = {name: [v] for name, v in values.items() if not np.isnan(v)}
    rng = np.random.default_rng(0)
    for _ in range(_RESAMPLES if drawn else 0):
        weights = np.bincount(rng.integers(count, size=count), minlength=count).astype(float)
        for name, own in drawn.items():
            own.append(measures[name](weights))
    return {
        name: Estimate(values[name], *np.nanquantile(own, [0.025, 0.975]).tolist())
        for name, own in drawn.items()
    }
