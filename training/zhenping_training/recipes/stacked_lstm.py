"""The stacked LSTM of Tencent's Goose Man U-Product, reading 100 words where theirs reads 20."""

from collections.abc import Callable

import keras
import numpy as np
from keras import layers, ops

from zhenping.spec import ModelSpec
from zhenping.vocabulary import PAD, UNKNOWN, is_chinese
from zhenping_training.fitting.losses import Tensor
from zhenping_training.recipes.recipe import Recipe, token_ids

_WORDS = 100
_CHARACTERS = 160
_LONGEST_WORD = 4


def _stack(ids: Tensor, spec: ModelSpec, dropout: float, table: str = "words") -> Tensor:
    x = layers.Embedding(len(spec.vocabulary), 128, name=table)(ids)
    x = layers.LSTM(64, dropout=dropout, return_sequences=True)(x)
    x = layers.LSTM(64, return_sequences=True)(x)
    classes = layers.Dense(2)(layers.Flatten()(x))
    # A softmax over two classes is the sigmoid of their difference.
    return classes[:, 1:] - classes[:, :1]


def _combined(ids: Tensor, spec: ModelSpec, dropout: float) -> Tensor:
    by_character = _stack(_spelt(ids, spec.vocabulary), spec, dropout, "characters")
    return (_stack(ids, spec, dropout) + by_character) / 2


def _spelt(ids: Tensor, vocabulary: tuple[str, ...]) -> Tensor:
    """The words' characters, found inside the graph: the service then segments only once."""
    index = {word: at for at, word in enumerate(vocabulary)}
    spelling = np.full((len(index), _LONGEST_WORD), PAD, np.int32)
    for word, at in index.items():
        parts = word[:_LONGEST_WORD] if is_chinese(word) else [word]
        spelling[at, : len(parts)] = [index.get(part, UNKNOWN) for part in parts]
    spaced = layers.Flatten()(ops.take(spelling, ids, axis=0))
    # Sorting closes the gaps: a key's high part is its place, or 0 in a gap. The rest is the id.
    places = np.arange(_WORDS * _LONGEST_WORD, 0, -1, dtype=np.int32) * len(index)
    keys = ops.minimum(spaced, 1) * places + spaced
    return ops.top_k(keys, _CHARACTERS)[0] % len(index)


def _recipe(logit: Callable[[Tensor, ModelSpec, float], Tensor]) -> Recipe:
    def network(spec: ModelSpec, dropout: float) -> keras.Model:
        ids = token_ids(_WORDS)
        return keras.Model(ids, {"negative": logit(ids, spec, dropout)})

    def without_dropout(trained: keras.Model, spec: ModelSpec, *_: object) -> keras.Model:
        """An LSTM with dropout updates its seed on every call, which an ONNX graph cannot do."""
        plain = network(spec, 0)
        plain.set_weights(trained.get_weights())
        return plain

    return Recipe(
        segmenter="jieba",
        lengths=(_WORDS,),
        epochs=1,
        batch_size=64,
        learning_rate=2e-3,
        build=lambda spec, options: network(spec, 0.1),
        finish=without_dropout,
        full_verdict=False,
    )


RECIPES = {"stacked-lstm": _recipe(_stack), "stacked-lstm-combined": _recipe(_combined)}
