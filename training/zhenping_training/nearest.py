"""The words that a bundle holds to be most alike."""

import numpy as np

from zhenping.bundle import Bundle
from zhenping.cleaning import Cleaner
from zhenping.vocabulary import RESERVED
from zhenping_training.bundle_weights import BundleWeights
from zhenping_training.data.labelled import TrainingError


def nearest_words(bundle: Bundle, word: str, count: int) -> list[tuple[str, float]]:
    """With the cosine between their vectors, nearest first."""
    vocabulary = bundle.spec.vocabulary[len(RESERVED) :]
    tables = BundleWeights(bundle).of_layer("words")
    if not tables:
        raise TrainingError(f"The model {bundle.name} has no table of word vectors.")
    cleaned = Cleaner(bundle.spec.cleaning).clean(word.strip())[0]
    if cleaned not in vocabulary:
        raise TrainingError(f"The model {bundle.name} does not know the word {word!r}.")
    table, own = tables[0][len(RESERVED) :], vocabulary.index(cleaned)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-12
    cosines = table @ table[own]
    ranked = np.argsort(-cosines)
    return [(vocabulary[at], float(cosines[at])) for at in ranked[ranked != own][:count]]
