"""Which complaints are worth showing, and which texts only repeat others."""

import re
import unicodedata
from itertools import pairwise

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


class Seen:
    """Tells a text from near-duplicates of those that it has let through."""

    def __init__(self) -> None:
        self._texts: list[set[tuple[str, str]]] = []

    def is_new(self, text: str) -> bool:
        letters = _PUNCTUATION.sub("", text)
        pairs = set(pairwise(letters))
        for other in self._texts:
            if len(pairs & other) >= NEAR_DUPLICATE * min(len(pairs), len(other)):
                return False
        self._texts.append(pairs)
        return True
