"""Text to verdict: clean, segment, run the bundle, apply the rules."""

from zhenping.bundle import BundleError
from zhenping.evidence import build_alert
from zhenping.scorer import Scorer
from zhenping.themes import ThemesError
from zhenping_schemas import Alert, Opinion, Review, Verdict

__all__ = [
    "Alert",
    "BundleError",
    "Opinion",
    "Review",
    "Scorer",
    "ThemesError",
    "Verdict",
    "build_alert",
]
