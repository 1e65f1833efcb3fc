"""Trains a recipe on labelled reviews, from the vocabulary to the alert threshold."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import keras
import numpy as np
from rich.progress import Progress

from zhenping.spec import ModelSettings, ModelSpec
from zhenping_export.trained import TrainedModel
from zhenping_training.data.examples import (
    VARIED,
    Example,
    as_example,
    as_given,
    with_level_from_stars,
)
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.data.noise import without_doubted_labels
from zhenping_training.data.own_cleaning import cleaning_for
from zhenping_training.data.recombining import recombined
from zhenping_training.data.words import choose_vocabulary, is_chinese_set
from zhenping_training.data.written_samples import written_samples
from zhenping_training.distillation.distil import graph_of, with_teacher
from zhenping_training.distillation.encoder import Encoder
from zhenping_training.distillation.vector_store import vector_store
from zhenping_training.fitting.batches import Batches
from zhenping_training.fitting.calibration import UNCALIBRATED, calibrated
from zhenping_training.fitting.loop import fit
from zhenping_training.fitting.origins import by_origin
from zhenping_training.fitting.precision import round_tables
from zhenping_training.fitting.resuming import forget_training
from zhenping_training.fitting.shallow import shallow_network
from zhenping_training.recipes import Options, Recipe, Shallow, recipe_named

MIN_PER_CLASS = 20
_DEV_SHARE = 0.05
# Among this many examples, the scarce ones are shown once more: those that were written, and those
# with a fault whose level is known. Among four times as many they are shown twice more.
_EXAMPLES_PER_SHOWING = 150_000


def train(
    name: str,
    reviews: Sequence[LabelledReview],
    dev: Sequence[LabelledReview],
    options: Options,
    folder: Path,
    progress: Progress,
    untaught: Sequence[LabelledReview] = (),
) -> TrainedModel:
    """Train, calibrate and save to `folder`. Without `dev`, a part of `reviews` is held out.

    `untaught` are more reviews to learn from, which a teacher is not asked about.
    """
    recipe = recipe_named(name)
    asked = {review.text for review in reviews}
    reviews = _distinct([*untaught, *reviews], dev)
    if isinstance(recipe, Shallow):
        reviews, dev = (reviews, dev) if dev else _split(reviews, options.seed)
        spec, network = shallow_network(name, recipe, reviews, options)
    else:
        spec, examples, dev = _prepared(name, recipe, reviews, dev, options, folder, progress)
        examples = _with_made_ones(examples, asked, recipe, spec, options, folder, progress)
        options = replace(options, corpus=[example.text for example in as_given(examples)])
        network = _fitted(recipe, spec, examples, options, folder, progress)
    round_tables(network)
    reads_vectors = isinstance(recipe, Recipe) and recipe.reads_vectors
    model = TrainedModel(spec, network, options.encoder if reads_vectors else None)
    model = replace(model, spec=calibrated(spec, graph_of(model, folder), dev))
    model.save(folder)
    forget_training(folder)
    return model


def _fitted(
    recipe: Recipe,
    spec: ModelSpec,
    examples: Sequence[Example],
    options: Options,
    folder: Path,
    progress: Progress,
) -> keras.Model:
    keras.utils.set_random_seed(options.seed)
    network = recipe.build(spec, options)
    learner, examples = by_origin(network, examples)
    batches = Batches(examples, spec, options.batch_size or recipe.batch_size)
    if batches.in_parts:
        progress.console.print(
            f"Left out: {len(batches.in_parts):,} reviews that are too long or have a follow-up. "
            "`zhenping tune` learns from those too."
        )
    epochs = options.epochs or recipe.epochs
    rate = options.learning_rate or recipe.learning_rate
    inputs = vector_store(options.encoder, folder).vectors if recipe.reads_vectors else np.asarray
    fit(learner, batches, epochs, rate, options.seed, progress, folder, inputs, recipe.weight_decay)
    if options.mixed_precision:
        trained, network = network, recipe.build(spec, replace(options, mixed_precision=False))
        network.set_weights(trained.get_weights())
    return recipe.finish(network, spec, examples)


def _prepared(
    name: str,
    recipe: Recipe,
    reviews: Sequence[LabelledReview],
    dev: Sequence[LabelledReview],
    options: Options,
    folder: Path,
    progress: Progress,
) -> tuple[ModelSpec, list[Example], Sequence[LabelledReview]]:
    """The model's spec, the examples to train on, and the reviews to calibrate on."""
    has_levels = any(review.level for review in reviews)
    if recipe.full_verdict and _fewest_polar(reviews) >= MIN_PER_CLASS:
        task = progress.add_task("Looking for wrong labels", total=None)
        reviews = without_doubted_labels(reviews, options.seed, folder)
        progress.remove_task(task)
    if not dev:
        reviews, dev = _split(reviews, options.seed)

    learns_category = (recipe.full_verdict and not recipe.reads_vectors) or recipe.learns_category
    categories = tuple(sorted({r.category for r in reviews if r.category and learns_category}))
    examples = [as_example(review, categories) for review in reviews]
    if not has_levels:
        examples = [with_level_from_stars(example) for example in examples]
    texts = [review.text for review in reviews]
    takes_written = recipe.full_verdict and options.written_samples and is_chinese_set(texts)
    written = written_samples() if takes_written else []
    cleaning = cleaning_for(texts, options, recipe.strict_cleaning)
    vocabulary = (
        Encoder(options.encoder).vocabulary
        if recipe.reads_vectors
        else choose_vocabulary(texts, [e.text for e in written], cleaning, recipe.segmenter)
    )
    settings = ModelSettings(
        recipe=name,
        segmenter=recipe.segmenter,
        lengths=recipe.lengths,
        categories=categories,
        level_calibration=UNCALIBRATED if recipe.full_verdict else None,
    )
    spec = ModelSpec(settings=settings, cleaning=cleaning, vocabulary=vocabulary)
    return spec, examples + written, dev


def _with_made_ones(
    examples: list[Example],
    asked: set[str],
    recipe: Recipe,
    spec: ModelSpec,
    options: Options,
    folder: Path,
    progress: Progress,
) -> list[Example]:
    """With the teacher's answers and variations, repeats of the scarce, and recombined reviews."""
    scarce = {e.text for e in examples if e.kind or e.remark or e.praise}
    if options.teacher:
        rest = [e for e in examples if not (e.kind or e.text in asked)]
        own = [e for e in examples if e.kind or e.text in asked]
        categories = spec.settings.categories
        examples = rest + with_teacher(own, options.teacher, categories, options, folder, progress)
    if not recipe.recombined or not any(e.kind not in ("", VARIED) for e in examples):
        return examples
    rounds = math.isqrt(len(examples) // _EXAMPLES_PER_SHOWING)
    count = int(recipe.recombined * len(as_given(examples)) * max(1, rounds))
    repeats = [example for example in examples if example.text in scarce] * rounds
    return examples + repeats + recombined(examples, count, options.seed)


def _distinct(
    reviews: Sequence[LabelledReview], dev: Sequence[LabelledReview]
) -> list[LabelledReview]:
    held_out = {review.text for review in dev}
    distinct = list({r.text: r for r in reviews if r.text not in held_out}.values())
    require_both_classes(distinct, MIN_PER_CLASS)
    return distinct


def _fewest_polar(reviews: Sequence[LabelledReview]) -> int:
    counts = Counter(review.sentiment for review in reviews)
    return min(counts["positive"], counts["negative"])


def require_both_classes(reviews: Sequence[LabelledReview], fewest: int) -> None:
    counts = Counter(review.complains for review in reviews if review.level or review.is_polar)
    if min(counts[False], counts[True]) < fewest:
        raise TrainingError(
            f"Training needs at least {fewest} distinct contented and {fewest} "
            f"complaining reviews. The data has {counts[False]} and {counts[True]}. "
            "A review takes its label from its level, its sentiment or else its stars."
        )


def _split(
    reviews: Sequence[LabelledReview], seed: int
) -> tuple[list[LabelledReview], list[LabelledReview]]:
    """Hold out the same share of each class, and at least a few of each."""
    rng = random.Random(seed)
    dev: list[LabelledReview] = []
    for complains in (False, True):
        own = [r for r in reviews if (r.level or r.is_polar) and r.complains == complains]
        dev += rng.sample(own, max(min(5, len(own)), int(_DEV_SHARE * len(own))))
    held_out = {review.text for review in dev}
    return [review for review in reviews if review.text not in held_out], dev
