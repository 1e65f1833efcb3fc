"""Linear SVMs' votes on a review's sentiment, level and category, as lookup tables.

A small LSTM weighs the many faint hints of a long review worse than a linear model does, and the
two err on different reviews. Their sum is better than either.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from keras import ops
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.svm import LinearSVC

from zhenping.arrays import Floats, Ints
from zhenping.graph import COMPLAINT
from zhenping.spec import ModelSpec
from zhenping.vocabulary import PAD, is_chinese
from zhenping_training.data.examples import Example
from zhenping_training.fitting.batches import UNLABELLED, Batches
from zhenping_training.fitting.losses import Tensor

# Brings a review's features to a length of about 1, which the SVM's cost is chosen for.
_FEATURE_SCALE = 1 / 14


class Votes(NamedTuple):
    """A column for each SVM."""

    words: Floats
    pairs: Floats
    bias: Floats


def margins(votes: Tensor, ids: Tensor) -> Tensor:
    """Each SVM's margin for each row of `ids`, from each token's vote."""
    tokens = ops.sum(ops.cast(ops.not_equal(ids, PAD), "float32"), axis=1, keepdims=True)
    return ops.sum(votes, axis=1) / ops.sqrt(tokens + 2)


def fitted_votes(
    examples: Sequence[Example], spec: ModelSpec, pair_rows: int, pairs_of: Callable[[Ints], Ints]
) -> Votes:
    """On whether a review is negative, and on whether it is a complaint."""
    pieces = _pieces_of(spec.vocabulary)
    rows, labels, weights = [], [], []
    for ids, targets in Batches(examples, spec, 10_000).shuffled(np.random.default_rng(0)):
        words = _counts(ids, ids, len(spec.vocabulary)) @ pieces
        rows.append([words, _counts(pairs_of(ids), ids, pair_rows)])
        labels.append([targets["negative"][:, 0], targets["level"][:, COMPLAINT]])
        weights.append([np.ones(len(ids)), targets["weight"]])
    counts = sparse.bmat(rows, "csr")
    tasks = zip(np.hstack(labels), np.hstack(weights), strict=True)
    return _votes([_fitted(counts, *task) for task in tasks], pieces)


def category_votes(examples: Sequence[Example], spec: ModelSpec) -> Votes:
    """On each category, by the words alone."""
    pieces, known = _pieces_of(spec.vocabulary), [e for e in examples if e.category is not None]
    batches = list(Batches(known, spec, 10_000).shuffled(np.random.default_rng(0)))
    if not batches:
        return _votes(np.zeros((len(spec.settings.categories), pieces.shape[1] + 1)), pieces)
    counts = sparse.vstack([_counts(ids, ids, len(spec.vocabulary)) for ids, _ in batches]) @ pieces
    shares = np.vstack([targets["category"] for _, targets in batches])
    return _votes([_fitted(counts, own, np.ones(len(own))) for own in shares.T], pieces)


def _votes(svms: Sequence[Floats] | Floats, pieces: sparse.csr_matrix) -> Votes:
    of_pieces, of_pairs, [bias] = np.split(np.transpose(svms), [pieces.shape[1], -1])
    return Votes(pieces @ of_pieces, of_pairs, bias)


def _pieces_of(vocabulary: Sequence[str]) -> sparse.csr_matrix:
    """Words that share characters share what is learnt about them."""
    return CountVectorizer(analyzer=_pieces).fit_transform(vocabulary)


def _fitted(counts: sparse.csr_matrix, labels: Floats, importance: Floats) -> Floats:
    """A weight for each column of `counts`, and then the bias."""
    clear = (labels != UNLABELLED) & (np.abs(labels - 0.5) > 0.25)
    counts, truth = counts[clear], labels[clear] > 0.5
    if truth.all() or not truth.any():
        return np.zeros(counts.shape[1] + 1)
    yes, no = (counts[side].getnnz(axis=0) for side in (truth, ~truth))
    rarity = np.log((1 + len(truth)) / (1 + yes + no)) + 1
    # A feature that leans to one side is cheaper to use, as in Wang and Manning's NBSVM.
    leaning = np.abs(np.log((yes + 1) / (yes + 1).sum() * (no + 1).sum() / (no + 1)))
    weights = _FEATURE_SCALE * rarity * np.sqrt(0.3 + leaning) * (yes + no > 1)
    svm = LinearSVC(C=0.3, dual=True, tol=0.1, random_state=0)
    svm.fit(counts @ sparse.diags(weights), truth, importance[clear])
    return np.append(weights * svm.coef_[0], svm.intercept_)


def _pieces(word: str) -> set[str]:
    parts = {word[at : at + size] for size in (1, 2) for at in range(len(word))}
    return {word, *parts} if is_chinese(word) else {word}


def _counts(columns: Ints, ids: Ints, width: int) -> sparse.csr_matrix:
    """Each row's tokens, weighted as `margins` sums them. Column 0 is padding, and stays out."""
    scale = 1 / np.sqrt((ids != PAD).sum(axis=1) + 2)
    rows, places = np.nonzero(columns)
    return sparse.csr_matrix((scale[rows], (rows, columns[rows, places])), (len(ids), width))
