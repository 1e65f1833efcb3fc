"""Trains a bundle on with a shop's reviews, and writes a new one unless it is worse."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import keras
import numpy as np
from rich.progress import Progress

from zhenping import Scorer
from zhenping.arrays import Floats
from zhenping.bundle import load_bundle, write_bundle
from zhenping.reader import Reader
from zhenping.spec import ModelSpec
from zhenping.tally import Tally
from zhenping_export.export import export
from zhenping_export.trained import TrainedModel
from zhenping_training.data.examples import Example, as_example
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.data.recombining import recombined
from zhenping_training.data.written_samples import written_samples
from zhenping_training.distillation.answers import ask, taught
from zhenping_training.evaluation.report import Section
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.calibration import calibrated
from zhenping_training.fitting.loop import fit
from zhenping_training.fitting.precision import round_tables
from zhenping_training.fitting.resuming import forget_training
from zhenping_training.recipes import Options
from zhenping_training.recipes.default import served
from zhenping_training.tuning.contest import Contest, contest
from zhenping_training.tuning.shop_data import ShopData, balanced, sift
from zhenping_training.tuning.starting import restored, with_new_words

BUNDLE = "bundle"
_LEARNING_RATE = 6e-3
# A small export is read up to six times in small batches, and a large one once.
_EXAMPLES_TO_SHOW = 80_000
_SHOWINGS_OF_A_DECISION = 4
_MOST_REHEARSED = 12_000
# Precision 0.9 allows three false alerts in this much praise. Less cannot measure precision.
_PRAISE_FOR_A_THRESHOLD = 1000


@dataclass(frozen=True)
class Outcome:
    data: Section
    contest: Contest


def tune(
    start: Path,
    rows: Sequence[LabelledReview],
    decisions: Sequence[LabelledReview],
    options: Options,
    folder: Path,
    progress: Progress,
) -> Outcome:
    """Saves the trained model in `folder`, and its bundle in BUNDLE there unless it is worse."""
    bundle = load_bundle(start)
    task = progress.add_task("Sifting the reviews", total=None)
    data = sift(rows, decisions, bundle.spec.cleaning, options.seed, folder)
    keras.utils.set_random_seed(options.seed)
    network = restored(bundle)
    progress.remove_task(task)
    examples = _examples(data, TrainedModel(bundle.spec, served(network)), options.seed, progress)
    texts = [review.text for review in (*data.train, *data.decisions)]
    spec, network = with_new_words(bundle.spec, network, texts, options.dictionary)

    epochs = options.epochs or int(np.clip(_EXAMPLES_TO_SHOW // len(examples), 1, 6))
    size = options.batch_size or int(np.clip(len(examples) // 200, 128, 512))
    batches = Batches(examples, spec, size)
    fit(network, batches, epochs, _LEARNING_RATE, options.seed, progress, folder)
    network = served(network)
    round_tables(network)
    old = Scorer(bundle)
    model = TrainedModel(_calibrated(TrainedModel(spec, network), old, data.dev), network)
    model.save(folder)

    # A service may be watching the bundle's folder, so nothing gets there before it has won.
    with TemporaryDirectory() as scratch:
        export(model, Path(scratch))
        candidate = load_bundle(Path(scratch))
    result = contest(old, Scorer(candidate), data.test)
    if not result.faults:
        write_bundle(folder / BUNDLE, model.spec, candidate.graph)
    forget_training(folder)
    counts = data.counts | {"New words": len(model.spec.vocabulary) - len(bundle.spec.vocabulary)}
    lines = [[name, f"{count:,}"] for name, count in counts.items()]
    return Outcome(Section("The data", ["", "Count"], lines), result)


def _examples(
    data: ShopData, teacher: TrainedModel, seed: int, progress: Progress
) -> list[Example]:
    """The old model supplies every label that the shop lacks, so the new one keeps what it knew."""
    written = written_samples()
    rehearsed = min(2 * len(data.train), _MOST_REHEARSED, len(written))
    samples = random.Random(seed).sample(written, rehearsed)
    texts = [r.text for r in (*data.train, *data.decisions)] + [sample.text for sample in samples]
    answers = taught([Example(text) for text in texts], ask(teacher, texts, progress))
    answer_to = {answer.text: answer for answer in answers}
    settings = teacher.spec.settings

    def completed(own: Example) -> Example:
        known = {name: value for name, value in own._asdict().items() if value is not None}
        return answer_to.get(own.text, own)._replace(**known)

    def from_stars(review: LabelledReview) -> Example:
        """Good stars over what the old model holds for a complaint may be a fake positive."""
        own = completed(as_example(review, settings.categories))
        answer = answer_to.get(review.text, own)
        p_negative = min(answer.negative or 0, 1 - (answer.neutral or 0))
        if (
            review.rating
            and review.sentiment == "positive"
            and p_negative >= settings.thresholds.alert
        ):
            return own._replace(negative=p_negative / 2)
        return own

    decided = [completed(as_example(review, settings.categories)) for review in data.decisions]
    shop = [from_stars(review) for review in balanced(data.train)]
    joined = recombined([*written, *shop], rehearsed // 3, seed)
    return [*shop, *decided * _SHOWINGS_OF_A_DECISION, *map(completed, samples), *joined]


def _calibrated(model: TrainedModel, old: Scorer, dev: Sequence[LabelledReview]) -> ModelSpec:
    """p_negative weighs both classes alike, as the old model's does. Drift is from the real mix."""
    spec = calibrated(model.spec, model.graph, balanced(dev))
    readings = Reader(spec, model.graph).read([review.text for review in dev])
    thresholds = spec.settings.thresholds
    if sum(review.sentiment == "positive" for review in dev) < _PRAISE_FOR_A_THRESHOLD:
        complaints = [at for at, review in enumerate(dev) if review.sentiment == "negative"]
        before = old.score({"text": dev[at].text, "rating": 5} for at in complaints)
        caught = sum("fake_positive" in verdict.flags for verdict in before)
        alert = threshold_catching(caught, readings.p_complaint[complaints], thresholds.alert)
        thresholds = thresholds.model_copy(update={"alert": alert})
    update = {"thresholds": thresholds, "reference": Tally().plus(readings).as_reference()}
    return spec.model_copy(update={"settings": spec.settings.model_copy(update=update)})


def threshold_catching(count: int, scores: Floats, otherwise: float) -> float:
    """The threshold that `count` of these scores reach. Two models' scales are not the same."""
    if not count:
        return otherwise
    return max(0.5, round(float(np.sort(np.nan_to_num(scores))[-count]), 4))
