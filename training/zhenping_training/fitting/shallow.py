"""Fits the recipes that are a scikit-learn classifier."""

from collections.abc import Sequence
from typing import Any

import keras
from sklearn.base import clone

from zhenping.spec import ModelSettings, ModelSpec
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.data.own_cleaning import cleaning_for
from zhenping_training.recipes import Options
from zhenping_training.recipes.shallow import SentenceVectors, Shallow
from zhenping_training.recipes.vectors import as_words


class ShallowRun:
    """A recipe's features, learnt from `texts` without their labels."""

    def __init__(self, recipe: Shallow, texts: Sequence[str], options: Options) -> None:
        self._recipe, self._seed = recipe, options.seed
        self.cleaning = cleaning_for(texts, options, recipe.strict_cleaning)
        self.encoder = recipe.features(as_words(texts, self.cleaning, recipe.segmenter), options)

    def features(self, texts: Sequence[str]) -> Any:
        return self.encoder(as_words(texts, self.cleaning, self._recipe.segmenter))

    def fit(self, features: Any, labels: Any) -> Any:
        classifier = clone(self._recipe.classifier)
        if hasattr(classifier, "random_state"):
            classifier.random_state = self._seed
        return classifier.fit(features, labels)


def shallow_network(
    name: str, recipe: Shallow, reviews: Sequence[LabelledReview], options: Options
) -> tuple[ModelSpec, keras.Model]:
    if not recipe.exports:
        raise TrainingError(f"{name} is no network and makes no bundle. `compare` measures it.")
    polar = [review for review in reviews if review.is_polar]
    run = ShallowRun(recipe, [review.text for review in reviews], options)
    assert isinstance(run.encoder, SentenceVectors)
    features = run.features([review.text for review in polar])
    linear = run.fit(features, [review.sentiment == "negative" for review in polar])
    vocabulary, network = run.encoder.as_network(linear)
    settings = ModelSettings(recipe=name, segmenter=recipe.segmenter, lengths=recipe.lengths)
    return ModelSpec(settings=settings, cleaning=run.cleaning, vocabulary=vocabulary), network
