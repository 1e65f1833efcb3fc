"""Cuts a buyer's text into the pieces that a page marks, and those between them."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

from zhenping_desk.escapes import unescaped_verdict
from zhenping_schemas import Alert, Opinion, Sentiment, Verdict

Source = Literal["text", "follow_up"]
Look = Literal[Sentiment, "found"]

# In a list, a long text shows its marks and this much on each side of them.
_CONTEXT_CHARACTERS = 70
_BRIEF_PIECES = 13


class Piece(NamedTuple):
    text: str
    sentiment: Look | None = None


def mark_evidence(alert: Alert, source: Source, brief: bool) -> list[Piece]:
    """Marks each quote where it complains, and not where the same words happen to recur."""
    alert = unescaped_verdict(alert)
    text, spans = getattr(alert, source) or "", []
    complaints = [o.span for o in alert.opinions if (o.sentiment, o.source) == ("negative", source)]
    for quote in alert.evidence:
        # An alert that was shortened to fit its topic has no opinions.
        places = [
            text.find(quote, max(0, end - len(quote)), start + len(quote))
            for start, end in complaints
        ] or ([] if alert.opinions else [text.find(quote)])
        spans += [(at, at + len(quote)) for at in places if at >= 0]
    pieces = _cut(text, [(start, end, "negative") for start, end in spans])
    return in_brief(pieces) if brief else pieces


def mark_opinions(text: str, opinions: Iterable[Opinion]) -> list[Piece]:
    return _cut(text, [(*opinion.span, opinion.sentiment) for opinion in opinions])


def mark_review(
    verdict: Verdict, source: Source, opinions: Iterable[Opinion], searched: str | None = None
) -> list[Piece]:
    """The words that were searched for are marked over any opinion."""
    text = getattr(verdict, source) or ""
    marks: list[tuple[int, int, Look]] = [
        (*each.span, each.sentiment) for each in opinions if each.source == source
    ]
    if searched:
        found = re.finditer(re.escape(searched), text, re.IGNORECASE)
        marks += [(*each.span(), "found") for each in found]
    looks: list[Look | None] = [None] * len(text)
    for start, end, look in marks:
        looks[start:end] = [look] * len(text[start:end])
    edges = [at for at in range(len(text)) if not at or looks[at] != looks[at - 1]]
    return [Piece(text[start:end], looks[start]) for start, end in pairwise([*edges, len(text)])]


def _cut(text: str, spans: list[tuple[int, int, Sentiment]]) -> list[Piece]:
    pieces, at = [], 0
    for start, end, sentiment in sorted(spans):
        pieces += [Piece(text[at:start]), Piece(text[max(at, start) : end], sentiment)]
        at = max(at, end)
    return [piece for piece in [*pieces, Piece(text[at:])] if piece.text]


def in_brief(pieces: list[Piece]) -> list[Piece]:
    rest = [Piece(" …")] if len(pieces) > _BRIEF_PIECES else []
    return [each._replace(text=_shortened(each.text)) for each in pieces[:_BRIEF_PIECES]] + rest


def _shortened(text: str) -> str:
    keep = _CONTEXT_CHARACTERS
    return f"{text[:keep]} … {text[-keep:]}" if len(text) > 3 * keep else text
