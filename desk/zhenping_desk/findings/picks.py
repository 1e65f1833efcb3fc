"""The reviews most worth reading, among the latest of a selection. No two are nearly alike."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, pairwise

from zhenping.picks import pick_rank
from zhenping.rules import Record
from zhenping_desk.escapes import unescaped
from zhenping_store import Selection, Store

CANDIDATES = 300
LONGEST_TEXT = 400
FEWEST_CHARACTERS = 15
# The share of one text's pairs of characters that another has too.
NEAR_DUPLICATE = 0.6

# Written to fill the box, for the points that a long review earns.
_FILLER = re.compile(
    r"凑字|凑够|字数|复制粘贴|复制的|复制这|[拿赚换为挣骗]了?点?(?:京豆|积分|淘气值|金币)"
    r"|评价都一样|统一[好评]|[通万][用能]好?评|评[价论]模板|好评返现"
)
_FORM_LABEL = re.compile(r"\w{2,6}:")
_PUNCTUATION = re.compile(r"\W+")


def best_reviews(store: Store, selection: Selection, count: int) -> list[Record]:
    return _picks(store, selection.but(sentiment="positive"), pick_rank, count)


def pain_points(store: Store, selection: Selection, count: int) -> list[Record]:
    return _picks(store, selection.but(complains=True), _pain_rank, count)


def whole_text(verdict: Record) -> str:
    """With its follow-up. Most verdicts of release 0.1 have only their words of opinion."""
    whole = "\n".join(filter(None, (verdict.get("text"), verdict.get("follow_up"))))
    return unescaped(whole or " … ".join(each["words"] for each in verdict["opinions"]))


def merit(text: str) -> int:
    """How much a text says, or 0 for filler."""
    text = unicodedata.normalize("NFKC", text).lower()
    if _FILLER.search(text):
        return 0
    own = _PUNCTUATION.sub("", _FORM_LABEL.sub("", text) if ":" in text else text)
    distinct = len(set(own))
    repeats_itself = 3 * distinct < min(len(own), 200)
    says = min(distinct, 100)
    return 0 if says < FEWEST_CHARACTERS or repeats_itself else says


def _picks(
    store: Store, selection: Selection, rank: Callable[[Record], int], count: int
) -> list[Record]:
    latest = next(store.reviews.scan(selection, size=CANDIDATES))
    ranked = sorted(((rank(each), each) for each in latest), key=lambda each: -each[0])
    return list(islice(_unlike(each for points, each in ranked if points), count))


def _pain_rank(verdict: Record) -> int:
    """By how much a text says, and on how many aspects. Mixed ones come later."""
    if not (says := merit(whole_text(verdict)[:LONGEST_TEXT])):
        return 0
    sides = Counter(
        side for side, _ in {(o["sentiment"], o["aspect"]) for o in verdict["opinions"]}
    )
    return 1000 + says + 15 * min(sides["negative"] - sides["positive"], 2)


def _unlike(verdicts: Iterable[Record]) -> Iterator[Record]:
    seen: list[set[tuple[str, str]]] = []
    for verdict in verdicts:
        pairs = set(pairwise(_PUNCTUATION.sub("", whole_text(verdict)[:LONGEST_TEXT])))
        if all(len(pairs & other) < NEAR_DUPLICATE * min(len(pairs), len(other)) for other in seen):
            seen.append(pairs)
            yield verdict
