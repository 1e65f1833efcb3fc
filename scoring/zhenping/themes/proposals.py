"""Proposes themes: the things that recur in complaints which have no exact theme."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rjieba

from zhenping.themes.catalogue import catalogue
from zhenping.themes.lexicon import lexicon

_FEWEST_COMPLAINTS = 3
_FEWEST_AS_SHARE = 0.003
_EXAMPLES = 3
_NOUN_TAGS = frozenset({"n", "vn"})
# The dictionary calls 极差 and 不平 nouns.
_THING = re.compile("(?:(?![不没太很极差好])[一-鿿]){2,6}")
# Buyers point at goods and brands, and buy or swear off them: 这款猫粮, 再也不买格力, 格力的东西.
# They seldom speak so of a part or a quality.
_NAMING = (
    "(?:这[个款家种台部次]?|那家|该|此|[买购订选][的了过]?|支持|相信|信赖|选择|抵制){0}"
    "|{0}(?:牌|品牌|的东西|的产品|产品|旗舰店|官方)"
)
_MOST_NAMING = 0.06


@dataclass(frozen=True)
class Complaint:
    """A negative opinion in plain spelling, with the words that lead up to it."""

    words: str
    topic: str


@dataclass(frozen=True)
class Proposal:
    name: str
    topic: str
    complaints: int
    examples: list[str]

    def as_toml(self) -> str:
        """A table of a themes file. The name holds only Han characters, so it needs no escapes."""
        return f'[themes."{self.name}"]\ntopic = "{self.topic}"\nwords = ["{self.name}"]'


def propose(
    complaints: Sequence[Complaint], texts: Iterable[str], titles: Iterable[str], most: int
) -> list[Proposal]:
    """The commonest first. `texts` and `titles` are the reviews and products' names, plain."""
    holding: defaultdict[str, set[int]] = defaultdict(set)
    for index, complaint in enumerate(complaints):
        for word, tag in rjieba.tag(complaint.words):
            if tag in _NOUN_TAGS and _THING.fullmatch(word):
                holding[word].add(index)
    fewest = max(_FEWEST_COMPLAINTS, _FEWEST_AS_SHARE * len(complaints))
    reviews, named = "\n".join(texts), [title for title in titles if title]
    proposals: list[Proposal] = []
    explained: set[int] = set()
    for word in sorted(holding, key=lambda word: (-len(holding[word]), word)):
        if len(proposals) == most or len(holding[word]) < fewest:
            break
        own = sorted(holding[word] - explained)
        if len(own) >= fewest and _is_a_new_thing(word, reviews, named):
            explained.update(own)
            proposals.append(_proposal(word, [complaints[index] for index in own]))
    return sorted(proposals, key=lambda proposal: -proposal.complaints)


def _is_a_new_thing(word: str, reviews: str, titles: list[str]) -> bool:
    if word in _not_things() or any(word in title for title in titles):
        return False
    # A word of the catalogue is here because the shop removed its theme, or it is too vague.
    if word in catalogue().themes or lexicon().best(word, "other", "", [None]):
        return False
    return len(re.findall(_NAMING.format(word), reviews)) <= _MOST_NAMING * reviews.count(word)


def _proposal(word: str, complaints: list[Complaint]) -> Proposal:
    topics = Counter(complaint.topic for complaint in complaints)
    wordings = Counter(c.words for c in complaints if len(c.words) > len(word) + 1)
    examples = sorted(wordings, key=lambda words: (-wordings[words], abs(len(words) - 8)))
    return Proposal(word, topics.most_common(1)[0][0], len(complaints), examples[:_EXAMPLES])


@cache
def _not_things() -> frozenset[str]:
    text = Path(__file__).with_name("not_things.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", text).split())
