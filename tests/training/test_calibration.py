import numpy as np
import pytest

from zhenping_training.fitting.calibration import best_threshold


def test_the_threshold_lies_in_the_middle_of_a_clear_gap():
    complains = np.arange(100) < 50
    assert best_threshold(np.where(complains, 0.9, 0.1), complains, 0.5) == pytest.approx(
        0.5, abs=0.03
    )


def test_the_rarer_complaints_are_the_surer_an_alert_must_be():
    rng = np.random.default_rng(0)
    chances = rng.random(20_000)
    complains = rng.random(20_000) < chances
    assert best_threshold(chances, complains, 0.5) == pytest.approx(0.38, abs=0.05)
    assert best_threshold(chances, complains, 0.03) == pytest.approx(0.85, abs=0.05)
