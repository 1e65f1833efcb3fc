"""A linear model on character n-grams, as a second teacher.

It errs on other reviews than a network does, so the two together label better than either.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit, softmax
from sklearn.svm import LinearSVC

from zhenping.arrays import Floats
from zhenping_training.data.examples import Example
from zhenping_training.data.noise import character_ngrams
from zhenping_training.distillation.answers import STEPS, Answers, in_steps

_TEXTS_AT_ONCE = 50_000
# An SVM's margin times this is about as sure as a calibrated logit.
_MARGIN_TO_LOGIT = 4.0


def svm_logits(examples: Sequence[Example], texts: Sequence[str], seed: int) -> dict[str, Floats]:
    """For each text, the logits of being negative and of each category, from `examples`."""
    ngrams = character_ngrams()
    features = ngrams.fit_transform(example.text for example in examples)

    def fitted(labels: dict[int, int]) -> LinearSVC:
        return LinearSVC(C=0.5, random_state=seed).fit(features[list(labels)], [*labels.values()])

    numbered = list(enumerate(examples))
    polarity = {at: int(e.negative) for at, e in numbered if e.negative in (0.0, 1.0)}
    category = {at: int(e.category.argmax()) for at, e in numbered if e.category is not None}
    models = {"negative": fitted(polarity)}
    if len(set(category.values())) > 2:
        models["category"] = fitted(category)

    margins: dict[str, list[Floats]] = {name: [] for name in models}
    for at in range(0, len(texts), _TEXTS_AT_ONCE):
        features = ngrams.transform(texts[at : at + _TEXTS_AT_ONCE])
        for name, model in models.items():
            margins[name].append(model.decision_function(features).astype(np.float16))
    return {name: _MARGIN_TO_LOGIT * np.concatenate(parts) for name, parts in margins.items()}


def with_svm(answers: Answers, svm: dict[str, Floats], share: float) -> Answers:
    """The teacher's answers, with the SVM's mixed into their logits."""
    negative = logit(answers["negative"].astype(np.float32).clip(1e-4, 1 - 1e-4))
    mixed: Answers = {"negative": expit((1 - share) * negative + share * svm["negative"])}
    if "category" in svm and answers["category"].size:
        category = np.log((answers["category"].astype(np.float32) + 0.5) / STEPS)
        logits = (1 - share) * category + share * svm["category"].T
        mixed["category"] = in_steps(softmax(logits, axis=0))
    return answers | mixed
