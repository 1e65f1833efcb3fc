import keras
import numpy as np
import pytest
from rich.progress import Progress
from scipy.special import expit

from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping.graph import COMPLAINT
from zhenping_training.data.examples import Example
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.loop import fit
from zhenping_training.fitting.origins import by_origin
from zhenping_training.recipes.recipe import token_ids


def chance_of_a_scratch(polite_complaints):
    """Under good stars a scratch is no complaint. Under bad stars, far more often, it is."""
    spec = load_bundle(DEFAULT_BUNDLE).spec
    keras.utils.set_random_seed(0)
    ids = token_ids()
    words = keras.ops.max(keras.layers.Embedding(len(spec.vocabulary), 8)(ids), axis=1)
    network = keras.Model(ids, {"level": keras.layers.Dense(3, name="level")(words)})
    examples = [
        *(Example(f"坏了{n}", complaint=1, good_stars=True) for n in range(polite_complaints)),
        *[Example("划痕", complaint=0, good_stars=True)] * 300,
        *[Example("划痕", complaint=1)] * 1500,
    ]
    learner, examples = by_origin(network, examples)
    fit(learner, Batches(examples, spec, 64), 6, 0.05, 0, Progress(disable=True))
    [(scratch, _)] = Batches([Example("划痕")], spec, 1).shuffled(np.random.default_rng(0))
    return expit(network.predict_on_batch(scratch)["level"][0, COMPLAINT])


@pytest.mark.parametrize(("polite_complaints", "complains"), [(500, False), (20, True)])
def test_good_stars_draw_the_line_if_enough_of_them_complain(polite_complaints, complains):
    assert (chance_of_a_scratch(polite_complaints) > 0.5) == complains
