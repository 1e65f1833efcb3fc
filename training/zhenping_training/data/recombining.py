"""Joins labelled pieces into reviews whose level follows from how they were joined.

A complaint counts however much praise surrounds it, and a small reservation or an old worry does
not. Most real complaints stand alone, under one star, so they do not teach that by themselves.
"""

import random
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zhenping_schemas.complaints import TOPICS
from zhenping_training.data.examples import RECOMBINED, VARIED, Example, Span

_TURNS = ("", "", "", "", "但是", "不过", "可是", "就是", "就是", "但", "只是", "美中不足的是")
_PAUSES = ("，", "，", "，", "。", " ", "！", "", "")
_CLAUSE_END = re.compile(r"[，,。！!；;\s]+|\\n")
_NO_TOPICS = np.zeros(len(TOPICS), np.float32)


def recombined(examples: Sequence[Example], count: int, seed: int) -> list[Example]:
    """`examples` must include the written samples."""
    rng = random.Random(seed)
    given = [example for example in examples if example.kind not in (VARIED, RECOMBINED)]

    def pool(test: Callable[[Example], bool], longest: int) -> Callable[[], Example]:
        """Real reviews and written samples are drawn apart, or the more numerous would win."""
        found = [example for example in given if len(example.text) <= longest and test(example)]
        # By the square of its weight, so that a polite complaint is drawn before an angry one.
        drawn = [e for e in found for _ in range(round(4 * min(e.weight, 3) ** 2))]
        real, written = ([e for e in drawn if bool(e.kind) == side] for side in (False, True))
        return lambda: rng.choice((real if rng.random() < 0.65 else written) or found)

    def is_quiet(example: Example) -> bool:
        return example.remark is not None and example.remark < 0.2

    def is_remark(example: Example) -> bool:
        sure = example.complaint is not None and example.complaint < 0.25
        return sure and (example.remark or 0) > 0.7

    praise = pool(lambda e: is_quiet(e) and e.negative is not None and e.negative < 0.1, 120)
    # With no stars behind it, or bad ones, a quiet text is likely to sound like a complaint.
    quiet, remark = pool(is_quiet, 30), pool(is_remark, 30)
    complaint = pool(lambda e: (e.complaint or 0) > 0.75, 36)
    urgent = pool(lambda e: (e.urgent or 0) > 0.6 or e.kind == "praise_then_complaint", 36)
    opening = pool(lambda e: e.kind in ("worry", "excuse"), 100)

    def amid_praise(added: Example) -> list[Example]:
        pieces = [praise() for _ in range(rng.choice((1, 1, 1, 1, 2)))]
        if len(pieces) == 1 and rng.random() < 0.3:
            pieces = _halves(pieces[0], rng)
        at = rng.choice((len(pieces), len(pieces), 0, rng.randint(0, len(pieces))))
        turn = (
            [_turn(rng.choice(_TURNS))] if at and rng.random() < 0.3 + (added.remark or 0) else []
        )
        return [*pieces[:at], *turn, added, *pieces[at:]]

    # Every level comes in every shape, so that the shape tells nothing.
    kinds = rng.choices([quiet, remark, complaint, urgent], [6, 5, 8, 1.5], k=count)
    return [
        _joined([opening(), draw()] if rng.random() < 0.05 else amid_praise(draw()), rng)
        for draw in kinds
    ]


def _turn(word: str) -> Example:
    return Example(word, None, None, None, 0.0, 0.0, 0.0, _NO_TOPICS, (), (), "turn")


def _halves(praise: Example, rng: random.Random) -> list[Example]:
    """Cut at a pause, so that a fault can be buried inside a form or a long text."""
    ends = [match for match in _CLAUSE_END.finditer(praise.text) if match.end() < len(praise.text)]
    if not ends:
        return [praise]
    start, end = rng.choice(ends).span()
    before = praise.praise and tuple(span for span in praise.praise if span.end <= start)
    after = praise.praise and _moved([span for span in praise.praise if span.start >= end], -end)
    return [
        praise._replace(text=praise.text[:start], praise=before, problems=()),
        praise._replace(text=praise.text[end:], praise=after, problems=()),
    ]


def _moved(spans: Sequence[Span], by: int) -> tuple[Span, ...]:
    return tuple(span._replace(start=span.start + by, end=span.end + by) for span in spans)


def _joined(pieces: Sequence[Example], rng: random.Random) -> Example:
    pause = rng.choice(_PAUSES)
    parts = [piece.text + ("" if piece.kind == "turn" else pause) for piece in pieces]
    starts = np.cumsum([0, *map(len, parts[:-1])]).tolist()

    def worst(name: str) -> Any:
        values = [getattr(piece, name) for piece in pieces]
        return None if any(value is None for value in values) else np.max(values, axis=0)

    def spans(name: str) -> tuple[Span, ...] | None:
        own = [getattr(piece, name) for piece in pieces]
        return None if None in own else sum(map(_moved, own, starts), ())

    levels = {name: worst(name) for name in ("remark", "complaint", "urgent", "topics")}
    return Example(
        "".join(parts).removesuffix(pause),
        **levels,
        problems=spans("problems"),
        praise=spans("praise"),
        kind=RECOMBINED,
    )
