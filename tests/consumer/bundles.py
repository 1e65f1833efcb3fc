"""Variants of the shipped bundle, whose verdicts a test can foretell."""

from zhenping.bundle import DEFAULT_BUNDLE, load_bundle, write_bundle
from zhenping.spec import Calibration

SHIPPED = load_bundle(DEFAULT_BUNDLE)
ALWAYS, NEVER = Calibration(scale=0, shift=20), Calibration(scale=0, shift=-20)
# Takes every review for a complaint, and none for an urgent one.
GLOOMY = {"calibration": ALWAYS, "level_calibration": (ALWAYS, ALWAYS, NEVER)}


def variant(folder, graph=SHIPPED.graph, vocabulary=SHIPPED.spec.vocabulary, **settings):
    """Writes a bundle with right checksums, and returns its name."""
    parts = {
        "settings": SHIPPED.spec.settings.model_copy(update=settings),
        "vocabulary": vocabulary,
    }
    write_bundle(folder, SHIPPED.spec.model_copy(update=parts), graph)
    return load_bundle(folder).name
