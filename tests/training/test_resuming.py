import io

import keras
import numpy as np
import pytest
from rich.console import Console
from rich.progress import Progress

from tests.training.reviews import made_up
from zhenping.spec import ModelSettings, ModelSpec
from zhenping.vocabulary import RESERVED
from zhenping_training.data.cleaning_rules import standard_cleaning
from zhenping_training.data.examples import Example
from zhenping_training.fitting import resuming
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.loop import fit


class Watched(Progress):
    """Counts steps, and presses Ctrl-C at one of them."""

    def __init__(self, stop_at):
        super().__init__(console=Console(file=io.StringIO()))
        self.steps, self.stop_at = 0, stop_at

    def update(self, *arguments, **changes):
        self.steps += 1
        if self.steps == self.stop_at:
            raise KeyboardInterrupt


def run(folder, stop_at=None, flipped=False):
    rows = made_up(40)
    words = dict.fromkeys(word for row in rows for word in row["text"].split("，"))
    spec = ModelSpec(
        settings=ModelSettings(recipe="tiny", segmenter="rjieba", lengths=(16,)),
        cleaning=standard_cleaning(),
        vocabulary=(*RESERVED, ",", *words),
    )
    examples = [Example(row["text"], float((row["rating"] == 1) != flipped)) for row in rows]
    keras.utils.set_random_seed(0)
    ids = keras.Input((16,), dtype="int32")
    x = keras.layers.Dropout(0.5)(keras.layers.Embedding(len(spec.vocabulary), 4)(ids))
    network = keras.Model(ids, {"negative": keras.layers.Dense(1)(keras.layers.Flatten()(x))})
    progress = Watched(stop_at)
    fit(network, Batches(examples, spec, 10), 3, 0.01, 0, progress, folder)
    return progress.steps, np.concatenate([weights.ravel() for weights in network.get_weights()])


def test_an_interrupted_run_goes_on_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(resuming, "SECONDS_BETWEEN_SAVES", 0)
    monkeypatch.setattr(resuming, "_SAVING_SHARE", float("inf"))
    _, expected = run(None)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, stop_at=7)
    assert run(tmp_path, flipped=True)[0] == 12

    steps, weights = run(tmp_path)
    assert steps == 6
    np.testing.assert_allclose(weights, expected, atol=1e-6)

    # As after a kill during calibration or export.
    steps, weights = run(tmp_path)
    assert steps == 0
    np.testing.assert_allclose(weights, expected, atol=1e-6)
    resuming.forget_training(tmp_path)
    assert not list(tmp_path.rglob("*.npz"))
