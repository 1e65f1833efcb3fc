"""The shipped model: a small BiLSTM over words, their characters, and pairs of words.

Its knowledge sits in lookup tables, which cost almost nothing to read, and not in the LSTM.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import keras
import numpy as np
from keras import layers, ops

from zhenping.arrays import Floats
from zhenping.graph import COMPLAINT, OTHER_GOODS
from zhenping.spec import ModelSpec
from zhenping.vocabulary import PAD, RESERVED, is_chinese
from zhenping_training.data.examples import Example, as_given
from zhenping_training.fitting.losses import Tensor
from zhenping_training.recipes.recipe import Options, Recipe, token_ids, verdict_outputs
from zhenping_training.recipes.vectors import as_words, correlation_vectors
from zhenping_training.recipes.votes import Votes, category_votes, fitted_votes, margins

PAIRS_PER_WORD = 2
# A vote is one number, so its table can afford far fewer clashes between pairs.
PAIR_VOTES_PER_WORD = 16
DROPOUT = 0.2
# Whole pairs are dropped, so that the words alone must still carry the meaning.
PAIR_DROPOUT = 0.5
_SPELLING = 3
# A prime. Times the largest id, it still fits the graph's 32-bit integers.
_PAIR_STRIDE = 40_009
# These bring the SVMs' margins to the scale of the logits that they are added to.
_NEGATIVE_VOTE, _COMPLAINT_VOTE, _CATEGORY_VOTE = 1.5, 1.0, 4.0
# The written samples are made to mislead, so a model that sees little else distrusts plain praise.
# SVMs on the reviews alone then get this say, which fades as the reviews near so many per sample.
_REVIEWS_VOTES = np.array([18 / _NEGATIVE_VOTE, 9 / _COMPLAINT_VOTE])
_ENOUGH_REVIEWS_PER_SAMPLE = 3
# In logits. "Other" is many kinds of goods in one, and would win too many doubtful reviews.
_OTHER_BEHIND = 2.0


class Sizes(NamedTuple):
    """A bundle keeps the sizes that it was trained with, whatever these become."""

    width: int = 32
    units: int = 32
    summary: int = 96
    tagging: int = 32

    @classmethod
    def of(cls, weights: Mapping[str, Sequence[Floats]]) -> Self:
        width, gates = weights["lstm"][0].shape
        return cls(width, gates // 4, len(weights["summary"][1]), len(weights["tagging"][1]))


SIZES = Sizes()


class _WordsAndCharacters(layers.Layer):  # type: ignore[misc]
    """A word's own vector plus those of its characters, so that a rare word borrows meaning."""

    def __init__(self, vocabulary: tuple[str, ...], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        ids = {word: index for index, word in enumerate(vocabulary)}
        spelling = np.full((len(ids), _SPELLING), PAD, np.int32)
        for word in filter(is_chinese, vocabulary[len(RESERVED) :]):
            characters = [ids.get(character, PAD) for character in word[:_SPELLING]]
            spelling[ids[word], : len(characters)] = characters
        self.spelling = ops.convert_to_tensor(spelling)
        self.words = layers.Embedding(len(ids), SIZES.width)
        self.characters = layers.Embedding(int(spelling.max()) + 1, SIZES.width)

    def build(self, input_shape: tuple[int | None, ...]) -> None:
        self.words.build()
        self.characters.build()

    def call(self, ids: Tensor) -> Tensor:
        spelt = self.characters(ops.take(self.spelling, ids, axis=0))
        return self.words(ids) + ops.sum(spelt, axis=-2)


def _rows(spec: ModelSpec, per_word: int) -> int:
    return per_word * len(spec.vocabulary) + 1


def _pairs(ids: Tensor, rows: int) -> Tensor:
    previous = ops.pad(ids, [[0, 0], [1, 0]])[:, :-1]
    return (previous * _PAIR_STRIDE + ids) % rows


def _of_pairs(ids: Tensor, rows: int, width: int, name: str) -> Tensor:
    table = layers.Embedding(rows, width, embeddings_initializer="zeros", name=name)
    return layers.Dropout(PAIR_DROPOUT, (None, None, 1))(table(_pairs(ids, rows)))


def _read(vectors: Tensor, spec: ModelSpec, sizes: Sizes) -> dict[str, Tensor]:
    x = layers.Dropout(DROPOUT)(vectors)
    lstm = layers.LSTM(sizes.units, return_sequences=True)
    states = layers.Bidirectional(lstm, name="lstm")(x)
    pooled = ops.concatenate([ops.max(states, axis=1), ops.mean(x, axis=1)], axis=-1)
    summary = layers.Dense(sizes.summary, activation="relu", name="summary")(pooled)
    per_token = layers.Dense(sizes.tagging, activation="relu", name="tagging")(states)
    return verdict_outputs(summary, per_token, spec)


def _build(spec: ModelSpec, options: Options) -> keras.Model:
    ids, words = token_ids(), _WordsAndCharacters(spec.vocabulary, name="words")
    vectors = words(ids) + _of_pairs(ids, _rows(spec, PAIRS_PER_WORD), SIZES.width, "pairs")

    # Words that keep the same company start alike, which labels alone teach a rare word badly.
    sentences = as_words(options.corpus, spec.cleaning, spec.settings.segmenter)
    places = {word: place for place, word in enumerate(spec.vocabulary)}
    start = correlation_vectors(sentences, places, SIZES.width, options.seed)
    words.words.embeddings.assign_add(np.pad(start, [(0, 0), (0, SIZES.width - start.shape[1])]))
    return keras.Model(ids, _read(vectors, spec, SIZES))


def with_votes(spec: ModelSpec, sizes: Sizes) -> keras.Model:
    """The layers that are saved, still without their weights: plain tables, and the SVM's votes."""
    ids = token_ids()

    def looked_up(width: int, words: str, pairs: str, pairs_per_word: int) -> Tensor:
        of_words = layers.Embedding(len(spec.vocabulary), width, name=words)(ids)
        return of_words + _of_pairs(ids, _rows(spec, pairs_per_word), width, pairs)

    outputs = _read(looked_up(sizes.width, "words", "pairs", PAIRS_PER_WORD), spec, sizes)
    votes = margins(looked_up(2, "word_votes", "pair_votes", PAIR_VOTES_PER_WORD), ids)
    outputs["negative"] += _NEGATIVE_VOTE * votes[:, :1]
    outputs["level"] += votes[:, 1:] * np.array([0, _COMPLAINT_VOTE, 0], np.float32)
    if count := len(spec.settings.categories):
        table = layers.Embedding(len(spec.vocabulary), count, name="category_votes")
        outputs["category"] += _CATEGORY_VOTE * margins(table(ids), ids)
    return keras.Model(ids, outputs)


def vote_tables(given: Sequence[Example], spec: ModelSpec) -> Votes:
    rows = _rows(spec, PAIR_VOTES_PER_WORD)

    def fitted(some: Sequence[Example]) -> Votes:
        return fitted_votes(some, spec, rows, lambda ids: ops.convert_to_numpy(_pairs(ids, rows)))

    votes = fitted(given)
    reviews = [example for example in given if not example.kind]
    enough = _ENOUGH_REVIEWS_PER_SAMPLE * (len(given) - len(reviews))
    if len(reviews) >= enough:
        return votes
    say = _REVIEWS_VOTES * (1 - len(reviews) / enough)
    return Votes(*(part + say * own for part, own in zip(votes, fitted(reviews), strict=True)))


def _finish(trained: keras.Model, spec: ModelSpec, examples: Sequence[Example]) -> keras.Model:
    given = as_given(examples)
    votes, on_category = vote_tables(given, spec), category_votes(given, spec)
    weights = {layer.name: layer.get_weights() for layer in trained.layers}
    # The characters are added into the word table once, and not again for every review.
    words = trained.get_layer("words")(np.arange(len(spec.vocabulary), dtype=np.int32))
    weights |= {
        "words": [ops.convert_to_numpy(words)],
        "word_votes": [votes.words],
        "pair_votes": [votes.pairs],
        "category_votes": [on_category.words],
    }
    weights["negative"][1] += _NEGATIVE_VOTE * votes.bias[0]
    weights["level"][1][COMPLAINT] += _COMPLAINT_VOTE * votes.bias[1]
    if spec.settings.categories:
        is_other = np.array(spec.settings.categories) == OTHER_GOODS
        weights["category"][1] += _CATEGORY_VOTE * on_category.bias - _OTHER_BEHIND * is_other
    network = with_votes(spec, SIZES)
    for layer in network.layers:
        if layer.weights:
            layer.set_weights(weights[layer.name])
    return network


RECIPE = Recipe(
    segmenter="rjieba",
    lengths=(4, 8, 12, 16, 20, 24, 32, 40, 48, 56, 64, 80, 96, 128, 160, 192, 256),
    epochs=3,
    batch_size=256,
    learning_rate=1e-2,
    weight_decay=0.12,
    build=_build,
    finish=_finish,
    recombined=0.35,
)
