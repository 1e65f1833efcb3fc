"""Distillation: a trained model labels the examples and many variations of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.progress import Progress

from zhenping.arrays import Floats, Ints
from zhenping.graph import COMPLAINT, REMARK, URGENT, Graph
from zhenping.reader import Reader
from zhenping.spans import CORE, NEGATIVE_AT, NEUTRAL_AT
from zhenping.spec import ModelSpec
from zhenping_training.data.examples import Example, Span

_TEXTS_AT_ONCE = 20_000
_TOKENS_PER_CALL = 8192
STEPS = 255

Answers = dict[str, Floats | Ints]


def ask(spec: ModelSpec, graph: Graph, texts: Sequence[str], progress: Progress) -> Answers:
    """What the teacher reads in each text, in arrays that are small on disk."""
    # Only the core of each opinion is taught, as the student's will be widened in their turn.
    reader = Reader(spec, graph, _TOKENS_PER_CALL, CORE)
    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    parts = [
        reader.read(texts[at : at + _TEXTS_AT_ONCE])
        for at in progress.track(starts, description="Asking the teacher")
    ]
    counts = [np.bincount(p.opinions[:, 0], minlength=len(p.p_negative)) for p in parts]
    return {
        "negative": np.concatenate([p.p_negative for p in parts]).astype(np.float16),
        "neutral": in_steps(np.concatenate([p.p_neutral for p in parts])),
        "levels": np.concatenate([p.p_levels for p in parts]).astype(np.float16),
        "topics": in_steps(np.concatenate([p.p_topics for p in parts])),
        "category": in_steps(np.concatenate([p.p_category for p in parts])).T.copy(),
        "opinion_counts": np.concatenate(counts).astype(np.uint16),
        "opinions": np.concatenate([p.opinions[:, 1:] for p in parts]).astype(np.int32).T.copy(),
    }


def in_steps(shares: Floats) -> Ints:
    return (shares * STEPS).round().astype(np.uint8)


def taught(examples: Sequence[Example], answers: Answers) -> list[Example]:
    """The teacher fills in each missing target, and has half a say in a real review's label."""
    opinions = answers["opinions"].T.tolist()
    bounds = [0, *answers["opinion_counts"].cumsum().tolist()]
    categories, topics = (
        a.astype(np.float32) / STEPS for a in (answers["category"].T, answers["topics"])
    )
    negative, neutral = answers["negative"].tolist(), (answers["neutral"] / STEPS).tolist()
    levels = answers["levels"].tolist()

    def completed(at: int, example: Example) -> Example:
        def blend(label: Any, answer: Any) -> Any:
            if label is None:
                return answer
            return label if example.kind else (label + answer) / 2

        def spans(negative: bool) -> tuple[Span, ...]:
            return tuple(
                Span(start, end, topic, sentiment == NEUTRAL_AT)
                for start, end, sentiment, _, topic in opinions[bounds[at] : bounds[at + 1]]
                if (sentiment == NEGATIVE_AT) == negative
            )

        return Example(
            example.text,
            blend(example.negative, negative[at]),
            blend(example.neutral, neutral[at]),
            blend(example.category, categories[at]) if categories.size else example.category,
            blend(example.remark, levels[at][REMARK]),
            blend(example.complaint, levels[at][COMPLAINT]),
            blend(example.urgent, levels[at][URGENT]),
            blend(example.topics, topics[at]),
            spans(True) if example.problems is None else example.problems,
            spans(False) if example.praise is None else example.praise,
            example.kind,
            example.weight,
            example.good_stars,
        )

    return [completed(at, each) for at, each in enumerate(examples) if not np.isnan(negative[at])]
