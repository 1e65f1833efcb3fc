"""An example: a text with the targets that a network is to give for it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from zhenping.arrays import Floats
from zhenping.spans import IN_ASPECT
from zhenping_schemas.complaints import ASPECTS, LEVELS, TOPICS
from zhenping_training.data.labelled import LabelledOpinion, LabelledReview

# What a label can say that an opinion is about: one topic, any topic of an aspect, or any at all.
ABOUT = np.vstack([np.eye(len(TOPICS), dtype=bool), IN_ASPECT, np.ones(len(TOPICS), bool)])

# The kinds of example that a program made from others.
VARIED, RECOMBINED = "varied", "recombined"

# A neutral text is no complaint, but "so-so" is nearer to one than praise is.
_P_NEGATIVE = {"positive": 0.0, "neutral": 0.3, "negative": 1.0}


class Span(NamedTuple):
    start: int
    end: int
    # A row of ABOUT.
    about: int
    neutral: bool = False


class Example(NamedTuple):
    """A target that is None is unknown, and teaches nothing."""

    text: str
    negative: float | None = None
    neutral: float | None = None
    category: Floats | None = None
    # The chances that its level is at least this.
    remark: float | None = None
    complaint: float | None = None
    urgent: float | None = None
    topics: Floats | None = None
    # Its negative opinions, and its others.
    problems: tuple[Span, ...] | None = None
    praise: tuple[Span, ...] | None = None
    # VARIED, RECOMBINED, or the kind of a model-written sample. Empty for a real review.
    kind: str = ""
    # How much its level counts.
    weight: float = 1.0
    good_stars: bool = False
    # Which line between the levels it teaches, as `by_origin` numbers them.
    origin: int = 0


def as_given(examples: Sequence[Example]) -> list[Example]:
    """The reviews and the written samples, once each."""
    return list({e.text: e for e in examples if e.kind not in (VARIED, RECOMBINED)}.values())


def as_example(review: LabelledReview, categories: Sequence[str] = (), kind: str = "") -> Example:
    rank = LEVELS.index(review.level) if review.level else None
    remark, complaint, urgent = (None if rank is None else float(rank >= at) for at in (1, 2, 3))
    others = [each for each in review.opinions or () if each.sentiment != "negative"]
    return Example(
        review.text,
        _P_NEGATIVE[review.sentiment] if review.sentiment else None,
        float(review.sentiment == "neutral") if review.sentiment else None,
        _one_hot([review.category], categories) if review.category in categories else None,
        remark,
        complaint,
        urgent,
        _one_hot(review.topics or (), TOPICS) if review.topics or rank == 0 else None,
        _problems(review),
        None if review.opinions is None else _spans(others),
        kind,
        review.weight or 1.0,
        (review.rating or 0) >= 4,
    )


def with_level_from_stars(example: Example) -> Example:
    """For data without levels. Stars are a poor guide to them, but the only one there."""
    if example.complaint is not None or example.negative not in (0.0, 1.0):
        return example
    urgent = None if example.negative else 0.0
    return example._replace(remark=example.negative, complaint=example.negative, urgent=urgent)


def _one_hot(chosen: Sequence[str | None], names: Sequence[str]) -> Floats:
    return np.array([name in chosen for name in names], np.float32)


def _problems(review: LabelledReview) -> tuple[Span, ...] | None:
    if review.problems is not None:
        return _spans(review.problems)
    if review.opinions is not None:
        return _spans(each for each in review.opinions if each.sentiment == "negative")
    if review.level == "none":
        return ()
    # With a second topic, there is a problem whose words nobody gave.
    if review.quote and len(review.topics or ()) == 1 and review.topics:
        start = review.text.find(review.quote)
        if start >= 0:
            return (Span(start, start + len(review.quote), TOPICS.index(review.topics[0])),)
    return None


def _spans(opinions: Iterable[LabelledOpinion]) -> tuple[Span, ...]:
    return tuple(Span(*o.span, _about(o), o.sentiment == "neutral") for o in opinions if o.span)


def _about(opinion: LabelledOpinion) -> int:
    if opinion.topic:
        return TOPICS.index(opinion.topic)
    return len(TOPICS) + (ASPECTS.index(opinion.aspect) if opinion.aspect else len(ASPECTS))
