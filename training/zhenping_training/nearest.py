"""The words that a bundle holds to be most alike."""

import re

import numpy as np
import onnx
from onnx import numpy_helper

from zhenping.arrays import Floats
from zhenping.bundle import Bundle
from zhenping.cleaning import Cleaner
from zhenping.vocabulary import RESERVED
from zhenping_training.data.labelled import TrainingError


def nearest_words(bundle: Bundle, word: str, count: int) -> list[tuple[str, float]]:
    """With the cosine between their vectors, nearest first."""
    vocabulary = bundle.spec.vocabulary[len(RESERVED) :]
    table = _word_table(bundle)[len(RESERVED) :]
    cleaned = Cleaner(bundle.spec.cleaning).clean(word.strip())[0]
    if cleaned not in vocabulary:
        raise TrainingError(f"The model {bundle.name} does not know the word {word!r}.")
    own = vocabulary.index(cleaned)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-12
    cosines = table @ table[own]
    ranked = np.argsort(-cosines)
    return [(vocabulary[at], float(cosines[at])) for at in ranked[ranked != own][:count]]


def _word_table(bundle: Bundle) -> Floats:
    """From the graph, which bundles of every format have."""
    for table in onnx.load_from_string(bundle.graph).graph.initializer:
        # TensorFlow numbers a layer's name where it has met that name before.
        if re.search(r"/words(_\d+)*/.*ReadVariableOp", table.name):
            return numpy_helper.to_array(table).astype(np.float32)
    raise TrainingError(f"The model {bundle.name} has no table of word vectors.")
