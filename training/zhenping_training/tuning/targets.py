"""What the new model is to answer. The old one supplies all that the shop's labels leave open."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from rich.progress import Progress

from zhenping.bundle import Bundle
from zhenping.graph import onnx_graph
from zhenping.spec import ModelSpec
from zhenping.tokenizer import Tokenizer
from zhenping_training.data.examples import Example, as_example
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.data.noise import without_doubted_labels
from zhenping_training.data.recombining import recombined
from zhenping_training.data.written_samples import written_samples
from zhenping_training.distillation.answers import ask, taught
from zhenping_training.tuning.known_goods import of_known_goods
from zhenping_training.tuning.shop_data import FEWEST_LABELS, Reviews, ShopData, stars_can_teach

# Written samples, shown with the old model's answers so that the new one keeps what it knew.
# Their own labels would move it too, away from all that real reviews had taught it.
_REHEARSED, _RECOMBINED = 4000, 3000
# Scarce labels are shown again, until they are about this many.
_LABELS_SHOWN = 3000
_MOST_REPEATS = 8
# The old model's chance of a fault, under which labels elsewhere are unlikely to overturn it.
_SURELY_FINE = 0.05


def examples_for(
    data: ShopData, old: Bundle, spec: ModelSpec, seed: int, folder: Path, progress: Progress
) -> list[Example]:
    categories, limits = spec.settings.categories, old.spec.settings.thresholds
    starred = stars_can_teach(data.train)
    reviews = without_doubted_labels(data.train, seed, folder) if starred else data.train
    written = written_samples()
    rehearsed = random.Random(seed).sample(written, _REHEARSED)
    samples = [sample.text for sample in rehearsed + recombined(written, _RECOMBINED, seed)]
    parts = _parts([*reviews, *data.decisions], old.spec)
    texts = [*dict.fromkeys(text for own in parts.values() for text in own), *samples]
    answers = _answers(texts, old, len(categories), progress)
    has_levels = sum(bool(review.level) for review in reviews) >= FEWEST_LABELS
    adds_categories = categories != old.spec.settings.categories

    def read(some: Reviews) -> Iterator[tuple[LabelledReview, Example]]:
        """A label goes to the part that it is about. The network sees one part at a time."""
        for review in some:
            own = [answers[text] for text in parts[review.text] if text in answers]
            if len(parts[review.text]) > 1:
                review = review.model_copy(update={"opinions": None, "problems": None})
                if review.level == "remark" or review.complains:
                    own = sorted(own, key=lambda part: _blame(part, review.quote))[-1:]
            for answer in own:
                # The old model would name one of its own categories for a shop's new goods.
                known = answer._replace(category=None) if adds_categories else answer
                yield review.model_copy(update={"text": answer.text}), known

    levelled, unlevelled = [], []
    for review, answer in read(reviews):
        own = as_example(review, categories)
        hides_a_complaint = review.complains or (answer.complaint or 0) >= limits.alert
        if not starred or (review.sentiment == "positive" and hides_a_complaint):
            own = own._replace(negative=None, neutral=None)
        if review.level:
            levelled.append(_completed(own, answer))
        else:
            unlevelled.append(_completed(own, _by_stars(answer, own, has_levels)))
    first_new = len(old.spec.settings.categories)
    of_new_goods = [
        Example(each.text, category=each.category)
        for each in unlevelled
        if each.category is not None and each.category[first_new:].any()
    ]
    shops = [review.text for review in reviews]
    of_old_goods = of_known_goods(old, shops, len(categories), seed) if adds_categories else []
    decided = [_decided(answer, review.complains) for review, answer in read(data.decisions)]
    # Decisions are all on the old model's alerts. Shown as often as labels, they would skew it.
    return [
        *levelled * _showings(levelled),
        *decided * 2,
        *unlevelled,
        *of_new_goods * (_showings(of_new_goods) - 1),
        *of_old_goods,
        *(answers[text] for text in samples if text in answers),
    ]


def _showings(scarce: Sequence[Example]) -> int:
    return int(np.clip(round(_LABELS_SHOWN / max(1, len(scarce))), 1, _MOST_REPEATS))


def _parts(reviews: Reviews, spec: ModelSpec) -> dict[str, list[str]]:
    """A follow-up is read apart from its text, and a long text in pieces."""
    texts = [review.text for review in reviews]
    tokens = Tokenizer(spec).tokenize(texts)
    base = tokens.text_starts[tokens.window_text]
    starts = tokens.starts[tokens.window_first] - base
    ends = tokens.ends[tokens.window_first + tokens.window_size - 1] - base
    parts: list[list[str]] = [[] for _ in texts]
    for at, start, end in zip(tokens.window_text.tolist(), starts, ends, strict=True):
        parts[at].append(texts[at][start:end])
    return {text: own if len(own) > 1 else [text] for text, own in zip(texts, parts, strict=True)}


def _answers(
    texts: Sequence[str], old: Bundle, categories: int, progress: Progress
) -> dict[str, Example]:
    """For the texts that it can read."""
    said = ask(old.spec, onnx_graph(old.graph), texts, progress)
    shares = said["category"].astype(np.float32)
    said["category"] = np.pad(shares, [(0, categories - len(shares)), (0, 0)])
    return {each.text: each for each in taught([Example(text) for text in texts], said)}


def _blame(part: Example, quote: str | None) -> tuple[bool, float]:
    return bool(quote and quote in part.text), (part.remark or 0) + (part.complaint or 0)


def _completed(own: Example, answer: Example) -> Example:
    return answer._replace(**{name: v for name, v in own._asdict().items() if v is not None})


def _by_stars(answer: Example, own: Example, has_levels: bool) -> Example:
    """Good stars never lower a level: the complaints that they hide are what we look for."""
    if own.negative == 1:
        # Bad stars are sure of a fault, and have half a say in how bad it is.
        complaint = None if has_levels else (1 + (answer.complaint or 0)) / 2
        return answer._replace(remark=1.0, complaint=complaint, urgent=None, problems=None)
    if has_levels and (answer.remark or 0) > _SURELY_FINE:
        # The old answers on many unlabelled reviews would outvote the few labelled ones.
        return answer._replace(remark=None, complaint=None, urgent=None, topics=None, problems=None)
    return answer


def _decided(answer: Example, complains: bool) -> Example:
    if complains:
        return answer._replace(remark=1.0, complaint=1.0)
    return answer._replace(complaint=0.0, urgent=0.0)
