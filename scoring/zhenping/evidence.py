"""Turns a verdict into an alert that quotes the complaint."""

import re
from collections.abc import Mapping
from typing import Any

from zhenping_schemas import Alert, Review

# A full stop or a colon between digits belongs to its number.
_UNBROKEN = r"(?:[^\s，,。.！!？?；;：:…~～]|(?<=\d)[.:](?=\d))+"
LATIN_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏ"
_LATIN_OR_SIGN = rf"[{LATIN_LETTERS}!-~‘’“”–—£€]"
_SPACES = r"[ \t\xa0\u3000]+"
# Chinese buyers write a space for a comma, between two numbers too.
_LATIN_GAP = rf"(?<={_LATIN_OR_SIGN})(?!(?<=\d){_SPACES}\d){_SPACES}(?={_LATIN_OR_SIGN})"
CLAUSE = re.compile(rf"{_UNBROKEN}(?:{_LATIN_GAP}{_UNBROKEN})*")
_INSIDE_A_WORD = re.compile(rf"(?<=[{LATIN_LETTERS}\d'’-])[{LATIN_LETTERS}\d'’-]")
# A longer run of letters is no word, and may be cut.
LONGEST_WORD = 30
# How far a quote reaches past the opinion's own words, towards the ends of its clause.
_CONTEXT_CHARACTERS = 15


def alert_of(verdict: Mapping[str, Any]) -> Alert:
    """The alert for a record from `Scorer.score_records` whose `alert` is set."""
    complaints = [opinion for opinion in verdict["opinions"] if opinion["sentiment"] == "negative"]
    texts = [verdict[opinion.get("source", "text")] for opinion in complaints]
    quotes = (
        text[slice(*quoted(text, *opinion["span"]))]
        for text, opinion in zip(texts, complaints, strict=True)
    )
    return Alert.model_validate(
        {
            **verdict,
            "reason": verdict["alert"],
            "evidence": list(dict.fromkeys(quotes)),
            "aspects": list(dict.fromkeys(opinion["aspect"] for opinion in complaints)),
        }
    )


def build_alert(review: Review, verdict: Mapping[str, Any]) -> Alert:
    """The alert for a review and its verdict, which need not hold the review's fields."""
    own = review.model_dump(include={"text", "follow_up", "order_id"})
    return alert_of({**verdict, **own, "alert": verdict.get("alert") or "fake_positive"})


def quoted(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with the rest of its clause: 掉色 alone tells less than 洗一次就掉色."""
    nearby = CLAUSE.finditer(text, max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS)
    for clause in nearby:
        if clause.start() < end and start < clause.end():
            start, end = min(start, clause.start()), max(end, clause.end())
    return _edge_of_word(text, start, -1), _edge_of_word(text, end, 1)


def _edge_of_word(text: str, at: int, step: int) -> int:
    """The nearest place in that direction at which a cut leaves a Latin word whole."""
    for _ in range(LONGEST_WORD):
        if not _INSIDE_A_WORD.match(text, at):
            break
        at += step
    return at
