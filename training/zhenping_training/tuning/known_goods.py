"""Made-up reviews of the goods that a model knows, to rehearse while it learns new ones.

Were a shop's reviews the only real ones that it saw, it would take any real review for that shop's.
"""

import random
from collections.abc import Sequence

import numpy as np

from zhenping.bundle import Bundle
from zhenping.graph import OTHER_GOODS, onnx_graph
from zhenping.reader import Reader
from zhenping.vocabulary import is_chinese
from zhenping_training.data.examples import RECOMBINED, Example

_WORDS_EACH, _REVIEWS_EACH = 300, 300
_LONGEST_START = 20


def of_known_goods(old: Bundle, texts: Sequence[str], categories: int, seed: int) -> list[Example]:
    """The start of one of `texts`, amid the words that point most to a category."""
    reader, rng = Reader(old.spec, onnx_graph(old.graph)), random.Random(seed)
    words = [word for word in old.spec.vocabulary if len(word) > 1 and is_chinese(word)]
    made = []
    chances = reader.read(words).p_category.T
    for name, own in zip(old.spec.settings.categories, chances, strict=True):
        if name == OTHER_GOODS:
            continue
        telling = [words[at] for at in np.argsort(-own)[:_WORDS_EACH]]
        for _ in range(_REVIEWS_EACH):
            start = rng.choice(texts)[: rng.randint(1, _LONGEST_START)]
            pieces = [start, *rng.choices(telling, k=rng.randint(1, 6))]
            made.append("，".join(rng.sample(pieces, len(pieces))))
    answers = np.pad(reader.read(made).p_category, [(0, 0), (0, categories - len(chances))])
    return [
        Example(text, category=answer, kind=RECOMBINED)
        for text, answer in zip(made, answers, strict=True)
    ]
