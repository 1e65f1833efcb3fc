"""Shows `&hellip;` and a written-out line break, which exports are full of, as their characters."""

import re
from bisect import bisect_right
from collections.abc import Callable
from html import unescape
from typing import TypeVar

from zhenping_schemas import Alert, Verdict

Judged = TypeVar("Judged", bound=Verdict)

# Only with its semicolon: html.unescape alone would also read the "&not" of "R&notes".
_ESCAPE = re.compile(r"&(?:amp;)*(#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,30});|(?:\\r)?\\n")


def unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def unescaped_verdict(verdict: Judged) -> Judged:
    """Its spans still point at their words."""
    texts = {name: text for name in ("text", "follow_up") if (text := getattr(verdict, name))}
    moves = {name: _mover(text) for name, text in texts.items() if _ESCAPE.search(text)}
    if not moves:
        return verdict
    opinions = [
        each.model_copy(update={"words": unescaped(each.words), "span": (*map(move, each.span),)})
        if (move := moves.get(each.source))
        else each
        for each in verdict.opinions
    ]
    changes = {name: unescaped(texts[name]) for name in moves}
    copy = verdict.model_copy(update={**changes, "opinions": opinions})
    if isinstance(copy, Alert):
        copy.evidence = list(map(unescaped, copy.evidence))
    return copy


def _character(found: re.Match[str]) -> str:
    if not found[1]:
        return "\n"
    character = unescape(f"&{found[1]};")
    return character if len(character) == 1 else found[0]


def _mover(text: str) -> Callable[[int], int]:
    """From a place in the text to that in the unescaped. One inside an escape moves to its end."""
    starts, ends, lost = [-1], [0], [0]
    for found in _ESCAPE.finditer(text):
        if (character := _character(found)) != found[0]:
            starts.append(found.start())
            ends.append(found.end())
            lost.append(lost[-1] + len(found[0]) - len(character))

    def move(place: int) -> int:
        last = bisect_right(starts, place - 1) - 1
        return max(place, ends[last]) - lost[last]

    return move
