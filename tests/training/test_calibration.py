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
    assert best_threshold(chances, complains, 0.5) == pytest.approx(0.46, abs=0.03)
    assert best_threshold(chances, complains, 0.03) == pytest.approx(0.85, abs=0.05)


def test_of_thresholds_with_one_f1_that_with_even_errors_is_taken():
    # From 0.3 to 0.7 a third of the reviews complain, so F1 stays at two thirds.
    level = np.repeat(np.linspace(0.3, 0.7, 100), 3)
    chances = np.concatenate([[0.9] * 250, level, [0] * 5250])
    complains = np.array([1] * 250 + [1, 0, 0] * 100 + [1] * 150 + [0] * 5100, bool)
    alerts = chances >= best_threshold(chances, complains, complains.mean())
    assert alerts.sum() == pytest.approx(complains.sum(), rel=0.02)
