"""Turns a bundle back into a network that can learn, with room for a shop's words and goods."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import keras
import numpy as np

from zhenping.arrays import Floats
from zhenping.bundle import Bundle, load_bundle, read_weights
from zhenping.graph import OTHER_GOODS
from zhenping.spec import ModelSpec
from zhenping.tokenizer import Tokenizer
from zhenping_export.weights import unpacked_weights
from zhenping_training.data.labelled import TrainingError
from zhenping_training.data.own_cleaning import cleaned_words, with_dictionary
from zhenping_training.data.words import choose_vocabulary
from zhenping_training.recipes import default
from zhenping_training.recipes.vectors import as_words

Weights = dict[str, list[Floats]]

# The network multiplies an id by about 40,000, within 32 bits.
_MOST_WORDS = 50_000
# In logits.
_BEHIND = 2.0
_WORD_TABLES = ("words", "word_votes", "category_votes")
_INSTEAD = "Start from the shipped model, or use `zhenping train`."


@dataclass(frozen=True)
class Start:
    bundle: Bundle
    weights: Weights

    @classmethod
    def read(cls, folder: Path) -> Self:
        bundle, packed = load_bundle(folder), read_weights(folder)
        if bundle.spec.settings.recipe != "default":
            raise TrainingError(f"Only the default recipe can be tuned, not {folder}. {_INSTEAD}")
        if packed is None:
            raise TrainingError(
                f"The bundle {folder} has format 1, which knows no levels and holds no weights to "
                f"train on from. It still scores. {_INSTEAD}"
            )
        return cls(bundle, unpacked_weights(packed))

    def grown(
        self, texts: Sequence[str], dictionary: Sequence[str], categories: Sequence[str]
    ) -> tuple[ModelSpec, keras.Model]:
        """With the common words of `texts`, and with the new ones among `categories`."""
        old = self.bundle.spec
        spec = _with_words(old, texts, dictionary)
        names = tuple(dict.fromkeys([*old.settings.categories, *categories]))
        settings = old.settings.model_copy(update={"categories": names})
        spec = spec.model_copy(update={"settings": settings})
        try:
            weights = self.weights | _category_layers(self.weights, old.settings.categories, names)
            weights |= _word_tables(weights, old, spec.vocabulary)
            return spec, _network(spec, weights)
        except (KeyError, ValueError):
            raise TrainingError(
                f"The layers of {self.bundle.name} are not those of this release. {_INSTEAD}"
            ) from None


def _with_words(old: ModelSpec, texts: Sequence[str], dictionary: Sequence[str]) -> ModelSpec:
    name = old.settings.segmenter
    cleaning, listed = old.cleaning, []
    if dictionary:
        # A word that no review uses could learn nothing, and is better read in pieces as before.
        cut = as_words(texts, with_dictionary(cleaning, dictionary), name)
        used = {word for words in cut for word in words}
        listed = [word for word in cleaned_words(cleaning, dictionary) if word in used]
        cleaning = with_dictionary(cleaning, listed)
    common = choose_vocabulary(texts, (), cleaning, name)
    vocabulary = tuple(dict.fromkeys([*old.vocabulary, *listed, *common]))[:_MOST_WORDS]
    return ModelSpec(settings=old.settings, cleaning=cleaning, vocabulary=vocabulary)


def _word_tables(weights: Weights, old: ModelSpec, vocabulary: Sequence[str]) -> Weights:
    """A new word starts from the pieces that it was read in before."""
    added = vocabulary[len(old.vocabulary) :]
    pieces = Tokenizer(old).tokenize(added)
    owners = pieces.text_of(np.s_[:-1])
    tables = {}
    for name in _WORD_TABLES:
        [table] = weights[name]
        rows = np.zeros((len(added), table.shape[1]), np.float32)
        np.add.at(rows, owners, table[pieces.ids[:-1]])
        if name == "words":
            rows /= np.bincount(owners, minlength=len(added)).clip(1)[:, None]
        tables[name] = [np.vstack([table, rows])]
    return tables


def _category_layers(weights: Weights, known: Sequence[str], names: Sequence[str]) -> Weights:
    """A new category starts just behind "other", which its reviews were until now.

    In a model without that class it starts as the mean of the old ones.
    """
    added = len(names) - len(known)
    if not known:
        width, words = len(weights["negative"][0]), len(weights["words"][0])
        layer: list[Floats] = [np.zeros((width, added)), np.zeros(added)]
        return {"category": layer, "category_votes": [np.zeros((words, added))]}
    like = [known.index(OTHER_GOODS)] if OTHER_GOODS in known else list(range(len(known)))

    def widened(array: Floats, behind: float = 0) -> Floats:
        column = array[..., like].mean(axis=-1, keepdims=True) - behind
        return np.concatenate([array, np.tile(column, added)], axis=-1)

    (kernel, bias), [votes] = weights["category"], weights["category_votes"]
    return {
        "category": [widened(kernel), widened(bias, _BEHIND)],
        "category_votes": [widened(votes)],
    }


def _network(spec: ModelSpec, weights: Weights) -> keras.Model:
    # The tables of pairs are sized by the first vocabulary. Tuning adds words, but no pairs.
    first = spec.vocabulary[: len(weights["pairs"][0]) // default.PAIRS_PER_WORD]

    def resized(layer: keras.Layer) -> keras.Layer:
        if layer.name not in _WORD_TABLES:
            return layer
        return keras.layers.Embedding(len(spec.vocabulary), layer.output_dim, name=layer.name)

    sizes = default.Sizes.of(weights)
    network = default.with_votes(spec.model_copy(update={"vocabulary": first}), sizes)
    network = keras.models.clone_model(network, clone_function=resized)
    for layer in network.layers:
        if layer.weights:
            layer.set_weights(weights[layer.name])
    return network
