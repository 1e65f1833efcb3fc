"""Trains a bundle on with a shop's reviews, and writes a new one unless it is worse."""

from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
from rich.progress import Progress

from zhenping import Scorer
from zhenping.bundle import load_bundle, read_weights, write_bundle
from zhenping.reader import Reader
from zhenping.spec import ModelSettings
from zhenping.tally import Tally
from zhenping_export.export import export
from zhenping_export.trained import TrainedModel
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.loop import fit
from zhenping_training.fitting.precision import round_tables
from zhenping_training.fitting.resuming import forget_training
from zhenping_training.recipes import Options
from zhenping_training.tuning.contest import Contest, contest
from zhenping_training.tuning.shop_data import ShopData
from zhenping_training.tuning.starting import Start
from zhenping_training.tuning.targets import examples_for

BUNDLE = "bundle"
_LEARNING_RATE = 4e-3
# A word's row bears only on reviews with that word. Other layers bear on all goods, and keep this
# much of what they learnt (WiSE-FT). With all of it, a restaurant's labels found taste in phones.
_SHARED_MOVE = 0.4


def tune(
    start: Start, data: ShopData, options: Options, folder: Path, progress: Progress
) -> Contest:
    """Saves the trained model in `folder`, and its bundle in BUNDLE there unless it is worse."""
    model = tuned(start, data, options, folder, progress)
    model.save(folder)
    # A service may be watching the bundle's folder, so nothing gets there before it has won.
    with TemporaryDirectory() as scratch:
        export(model, Path(scratch))
        candidate, weights = load_bundle(Path(scratch)), read_weights(Path(scratch))
    result = contest(Scorer(start.bundle), Scorer(candidate), data.test)
    if not result.losses:
        write_bundle(folder / BUNDLE, model.spec, candidate.graph, weights)
    forget_training(folder)
    return result


def tuned(
    start: Start, data: ShopData, options: Options, folder: Path, progress: Progress
) -> TrainedModel:
    keras.utils.set_random_seed(options.seed)
    texts = [review.text for review in (*data.train, *data.decisions)]
    spec, network = start.grown(texts, options.dictionary, data.categories)
    examples = examples_for(data, start.bundle, spec, options.seed, folder, progress)
    size = options.batch_size or int(np.clip(len(examples) // 200, 64, 256))
    rate = options.learning_rate or _LEARNING_RATE
    shared = _shared_weights(network)
    before = [weights.numpy() for weights in shared]
    learner = _calibrated(network, spec.settings)
    fit(
        learner,
        Batches(examples, spec, size),
        options.epochs or 1,
        rate,
        options.seed,
        progress,
        folder,
    )
    for weights, old in zip(shared, before, strict=True):
        weights.assign(old + _SHARED_MOVE * (weights.numpy() - old))
    round_tables(network)
    # Drift is measured from the shop's own reviews. The test's are the fairest sample of them.
    graph = TrainedModel(spec, network).graph
    readings = Reader(spec, graph).read([review.text for review in data.test])
    settings = spec.settings.model_copy(update={"reference": Tally().plus(readings).as_reference()})
    return TrainedModel(spec.model_copy(update={"settings": settings}), network)


def _shared_weights(network: keras.Model) -> list[keras.Variable]:
    """Without the last layer for categories, where a new one has everything to learn."""
    return [
        weights
        for layer in network.layers
        if not isinstance(layer, keras.layers.Embedding) and layer.name != "category"
        for weights in layer.trainable_weights
    ]


def _calibrated(network: keras.Model, settings: ModelSettings) -> keras.Model:
    """The network with its calibration inside, to learn chances that need no new one.

    A few hundred labels hold too few complaints to fit a calibration or a threshold on.
    """
    outputs = dict(network.output)
    for name, own in ("negative", [settings.calibration]), ("level", settings.level_calibration):
        scale, shift = np.array([(each.scale, each.shift) for each in own or ()], np.float32).T
        outputs[name] = outputs[name] * scale + shift
    return keras.Model(network.input, outputs)
