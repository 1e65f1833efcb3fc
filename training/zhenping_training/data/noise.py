"""Finds wrong labels, above all the five-star complaints that would teach a model to miss them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.svm import LinearSVC

from zhenping.arrays import Bools
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.fitting.disk_cache import disk_cached

# How far on the other side of the SVM's boundary a review must lie for its label to be doubted.
_MARGIN = 0.5


def character_ngrams() -> TfidfVectorizer:
    return TfidfVectorizer(
        analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True, dtype=np.float32
    )


def doubted(reviews: Sequence[LabelledReview], seed: int) -> Bools:
    """Which reviews an SVM that never saw them reads firmly against their label."""
    polar = [at for at, review in enumerate(reviews) if review.is_polar]
    negative = np.array([reviews[index].sentiment == "negative" for index in polar])
    margins = cross_val_predict(
        LinearSVC(C=0.5, class_weight="balanced", random_state=seed),
        character_ngrams().fit_transform(reviews[index].text for index in polar),
        negative,
        cv=StratifiedKFold(4, shuffle=True, random_state=seed),
        method="decision_function",
    )
    result = np.zeros(len(reviews), bool)
    result[polar] = np.where(negative, -margins, margins) > _MARGIN
    return result


def without_doubted_labels(
    reviews: Sequence[LabelledReview], seed: int, folder: Path
) -> list[LabelledReview]:
    """A doubted review stays, without its sentiment: its other labels are still good."""
    inputs = [str(seed), *(f"{review.sentiment} {review.text}" for review in reviews)]
    found = disk_cached(folder, "doubted", inputs, lambda: {"doubted": doubted(reviews, seed)})
    return [
        review.model_copy(update={"sentiment": None}) if flag else review
        for review, flag in zip(reviews, found["doubted"], strict=True)
    ]
