"""Word vectors, learnt from texts without their labels or read from a file."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from keras import layers
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from zhenping.cleaning import Cleaner
from zhenping.segmenters import segmenter
from zhenping.spec import Cleaning, ModelSpec, SegmenterName
from zhenping_training.data.labelled import TrainingError
from zhenping_training.recipes.recipe import Options

Sentences = Sequence[list[str]]
# gensim's KeyedVectors. Only the recipes that use gensim pay for importing it.
Vectors = Any
Learner = Callable[[Sentences, Options], Vectors]

# Xu and Vinluan's settings. With more than one worker, a seed would not fix the result.
_SETTINGS = {"window": 5, "alpha": 0.025, "min_count": 2, "workers": 1}
_EPOCHS = 5


def as_words(texts: Iterable[str], cleaning: Cleaning, name: SegmenterName) -> Sentences:
    cleaner, cut = Cleaner(cleaning), segmenter(name, cleaning.dictionary)
    stopwords = set(cleaning.stopwords)
    return [
        [
            word
            for word in cut(cleaner.clean(text)[0])
            if unicodedata.category(word[0])[0] not in "PZC" and word not in stopwords
        ]
        for text in texts
    ]


def word2vec(size: int, *, skip_gram: bool = False, informed: bool = False) -> Learner:
    def learn(sentences: Sentences, options: Options) -> Vectors:
        from gensim.models import Word2Vec

        model = Word2Vec(vector_size=size, sg=skip_gram, seed=options.seed, **_SETTINGS)
        model.build_vocab(sentences)
        if informed:
            start = correlation_vectors(sentences, model.wv.key_to_index, size, options.seed)
            model.wv.vectors[:, : start.shape[1]] += start
        model.train(sentences, total_examples=len(sentences), epochs=options.epochs or _EPOCHS)
        return model.wv

    return learn


def doc2vec(sentences: Sentences, size: int, options: Options) -> Any:
    """PV-DM, with a tag per review. It learns word vectors beside those of the reviews."""
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    documents = [TaggedDocument(words, [tag]) for tag, words in enumerate(sentences)]
    epochs = options.epochs or _EPOCHS
    return Doc2Vec(documents, vector_size=size, epochs=epochs, seed=options.seed, **_SETTINGS)


def correlation_vectors(
    sentences: Sentences, ids: dict[str, int], size: int, seed: int
) -> np.ndarray:
    """Each word's row of U√S at length 1, where USV' is the truncated SVD of the words' PPMI."""
    tokens = np.array([ids[word] for words in sentences for word in words if word in ids])
    owners = np.array([at for at, words in enumerate(sentences) for word in words if word in ids])
    counts = sparse.csr_array((len(ids), len(ids)), dtype=np.float32)
    for gap in range(1, int(_SETTINGS["window"]) + 1):
        first = np.flatnonzero(owners[gap:] == owners[:-gap])
        ones = np.ones(len(first), np.float32)
        counts += sparse.csr_array((ones, (tokens[first], tokens[first + gap])), counts.shape)
    pairs = (counts + counts.T).tocoo()
    totals = pairs.sum(axis=1)
    by_chance = totals[pairs.row] * totals[pairs.col] / totals.sum()
    pairs.data = np.log(pairs.data / by_chance).clip(min=0)
    left, values, _ = randomized_svd(pairs.tocsr(), size, n_iter=2, random_state=seed)
    return np.asarray(normalize(left * np.sqrt(values)))


def read_vectors(path: Path) -> Vectors:
    from gensim.models import KeyedVectors

    try:
        return KeyedVectors.load_word2vec_format(path.resolve(), binary=".bin" in path.suffixes)
    except (ValueError, EOFError):
        raise TrainingError(
            f"{path} is not in word2vec's format: UTF-8 text that opens with the number of words "
            "and their size, or the binary form in a .bin file."
        ) from None


def embedding(learn: Learner, spec: ModelSpec, options: Options) -> layers.Embedding:
    """A word table that starts from learnt vectors, and from zero for a word that has none."""
    sentences = as_words(options.corpus, spec.cleaning, spec.settings.segmenter)
    # The user's epochs are the network's.
    vectors = learn(sentences, replace(options, epochs=None))
    table = np.zeros((len(spec.vocabulary), vectors.vector_size), np.float32)
    for row, word in enumerate(spec.vocabulary):
        if word in vectors:
            table[row] = vectors[word]
    return layers.Embedding(*table.shape, weights=table, name="words")
