"""Turns a bundle of the default recipe back into a network that can learn, and learn new words."""

from collections.abc import Callable, Sequence

import keras
import numpy as np

from zhenping.arrays import Floats
from zhenping.bundle import Bundle
from zhenping.spec import Calibration, ModelSpec
from zhenping.tokenizer import Tokenizer
from zhenping_export.export import check_agreement
from zhenping_export.trained import ExportError, TrainedModel
from zhenping_training.bundle_weights import BundleWeights
from zhenping_training.data.labelled import TrainingError
from zhenping_training.data.own_cleaning import cleaned_words, with_dictionary
from zhenping_training.data.words import choose_vocabulary
from zhenping_training.recipes import default
from zhenping_training.recipes.vectors import as_words

# The network multiplies an id by about 40,000, within 32 bits.
_MOST_WORDS = 50_000


def restored(bundle: Bundle) -> keras.Model:
    """With both judgements as outputs, so that each learns from its own labels."""
    spec, weights = bundle.spec, BundleWeights(bundle)
    try:
        [pairs] = weights.of_layer("pairs")
        # The tables of pairs are sized by the first vocabulary. Tuning adds words, but no pairs.
        first = spec.vocabulary[: len(pairs) // default.PAIRS_PER_WORD]
        sized = spec.model_copy(update={"vocabulary": first})
        network = _with_words(
            default.with_votes(sized), lambda layer: np.vstack(weights.of_layer(layer.name))
        )
        for layer in network.layers:
            if layer.weights:
                is_lstm = layer.name == "lstm"
                layer.set_weights(weights.of_lstms() if is_lstm else weights.of_layer(layer.name))
        check_agreement(TrainedModel(spec, default.served(network)), bundle.graph)
    except (ValueError, ExportError):
        raise TrainingError(
            f"Cannot start from {bundle.name}: it is not this release's default recipe. "
            "Start from the shipped model, or use `zhenping train`."
        ) from None
    return network


def with_new_words(
    old: ModelSpec, network: keras.Model, texts: Sequence[str], dictionary: Sequence[str]
) -> tuple[ModelSpec, keras.Model]:
    """Uncalibrated. A new word starts from the pieces that it was read in before."""
    name = old.settings.segmenter
    cleaning, listed = old.cleaning, []
    if dictionary:
        # A word that no review uses could learn nothing, and is better read in pieces as before.
        used = {
            w
            for words in as_words(texts, with_dictionary(cleaning, dictionary), name)
            for w in words
        }
        listed = [word for word in cleaned_words(cleaning, dictionary) if word in used]
        cleaning = with_dictionary(cleaning, listed)
    common = choose_vocabulary(texts, (), cleaning, name)
    vocabulary = tuple(dict.fromkeys([*old.vocabulary, *listed, *common]))[:_MOST_WORDS]
    added = vocabulary[len(old.vocabulary) :]

    pieces = Tokenizer(old).tokenize(added)
    owners = pieces.text_of(np.s_[:-1])

    def extended(layer: keras.Layer) -> Floats:
        [table] = layer.get_weights()
        sums = np.zeros((len(added), table.shape[1]))
        np.add.at(sums, owners, table[pieces.ids[:-1]])
        if layer.name == "words":
            sums /= np.bincount(owners, minlength=len(added)).clip(1)[:, None]
        return np.vstack([table, sums])

    settings = old.settings.model_copy(update={"calibration": Calibration()})
    spec = ModelSpec(settings=settings, cleaning=cleaning, vocabulary=vocabulary)
    return spec, _with_words(network, extended)


def _with_words(network: keras.Model, table_for: Callable[[keras.Layer], Floats]) -> keras.Model:
    """The same network, sharing every layer but the tables of words."""

    def cloned(layer: keras.Layer) -> keras.Layer:
        if layer.name not in ("words", "word_votes"):
            return layer
        table = table_for(layer)
        return keras.layers.Embedding(*table.shape, weights=table, name=layer.name)

    return keras.models.clone_model(network, clone_function=cloned)
