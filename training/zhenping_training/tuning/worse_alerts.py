"""Whether one model's alerts are worse than another's, beyond what chance explains."""

from scipy.stats import binom

from zhenping.arrays import Bools
from zhenping_training.evaluation.figures import AlertFigures

# For each of two tests, so that a model that is just as good fails one time in twenty at most.
_CHANCE = 0.025


def worse_alerts(old: AlertFigures, new: AlertFigures) -> str | None:
    """What got worse, in words for the user. Both must be measured on the same reviews."""
    misses_more = _clearly_more(old.caught, new.caught)
    flags_more = _clearly_more(new.flagged_praise, old.flagged_praise)
    clear_gain = _clearly_more(new.caught, old.caught) or _clearly_more(
        old.flagged_praise, new.flagged_praise
    )
    # Another threshold trades one kind of mistake for the other, which may be a good bargain.
    if clear_gain and _f1(new) >= _f1(old):
        return None
    faults = []
    if misses_more:
        faults.append(f"catch {_counts(new.caught, old.caught, 'complaints')}")
    if flags_more:
        faults.append(f"flag {_counts(new.flagged_praise, old.flagged_praise, 'positive reviews')}")
    return f"its alerts {', and '.join(faults)}" if faults else None


def _clearly_more(these: Bools, those: Bools) -> bool:
    """McNemar's exact test, one-sided: only the reviews on which the two differ tell anything."""
    more, fewer = (these & ~those).sum(), (those & ~these).sum()
    return bool(binom.cdf(fewer, more + fewer, 0.5) < _CHANCE)


def _f1(alerts: AlertFigures) -> float:
    return 2 * alerts.precision * alerts.recall / (alerts.precision + alerts.recall or 1)


def _counts(new: Bools, old: Bools, what: str) -> str:
    return f"{new.sum():,} of {len(new):,} {what}, against {old.sum():,} before"
