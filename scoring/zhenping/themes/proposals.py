"""Proposes themes: the things that recur in complaints which have no exact theme."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import rjieba

from zhenping.themes.catalogue import catalogue

_FEWEST_COMPLAINTS = 3
_FEWEST_AS_SHARE = 0.003
_EXAMPLES = 3
_NOUN_TAGS = frozenset({"n", "vn"})
# The dictionary calls 极差 and 不平 nouns.
_THING = re.compile("(?:(?![不没太很极差好])[一-鿿]){2,6}")
# Buyers point at goods and brands, and buy or swear off them: 这款猫粮, 再也不买格力, 格力的东西.
# They go to places: 离机场. They seldom speak so of a part or a quality.
_NAMING = (
    "(?:这[个款家种台部次]?|那家|该|此|[买购订选][的了过]?|支持|相信|信赖|选择|抵制){0}"
    "|{0}(?:牌|品牌|的东西|的产品|产品|旗舰店|官方)|[离去]{0}"
)
_MOST_NAMING = 0.06
# A noun in this many complaints, and this share of them, is too broad for one theme.
_BROAD, _BROAD_AS_SHARE = 50, 0.1
# What can be wrong with any thing, after words of degree.
_FAULT = re.compile(
    "[也都还又就很太较好真挺偏略稍巨超特极有点些比非常别实在陈破老狭窄]{0,4}?"
    "(?P<fault>[旧小脏潮暗冷热吵臭硬软薄厚松紧重慢少短窄])"
)
# These say what is wrong whatever they are said of. The character before tells 很旧 from 依旧.
_PLAIN_FAULT = re.compile("[很太较点些常别真好又陈破老肮昏阴][旧脏潮暗]")
_MOST_WORDS = 12


@dataclass(frozen=True)
class Complaint:
    """A negative opinion in plain spelling, with the words that lead up to it."""

    words: str
    topic: str


@dataclass(frozen=True)
class Proposal:
    name: str
    topic: str
    words: list[str]
    complaints: int
    examples: list[str]

    def as_toml(self) -> str:
        """A table of a themes file. Words hold only Han characters, so they need no escapes."""
        words = ", ".join(f'"{word}"' for word in self.words)
        return f'[themes."{self.name}"]\ntopic = "{self.topic}"\nwords = [{words}]'


@dataclass
class _Thing:
    name: str
    words: list[str]
    # Places in the list of complaints.
    held_by: set[int]
    faults: Counter[str]


def propose(
    complaints: Sequence[Complaint], texts: Iterable[str], titles: Iterable[str], most: int
) -> list[Proposal]:
    """The commonest first. `texts` and `titles` are the reviews and products' names, plain."""
    fewest = max(_FEWEST_COMPLAINTS, _FEWEST_AS_SHARE * len(complaints))
    reviews, named = "\n".join(texts), [title for title in titles if title]
    things: list[_Thing] = []
    for noun, wordings in _nouns(complaints, fewest):
        if _is_a_new_thing(noun, reviews, named):
            for thing in _things(noun, wordings, len(complaints), fewest):
                _add(thing, things)
    things += _plain_faults(complaints)
    proposals: list[Proposal] = []
    explained: set[int] = set()
    for thing in sorted(things, key=lambda thing: (-len(thing.held_by), thing.name)):
        if len(own := sorted(thing.held_by - explained)) >= fewest:
            explained.update(own)
            proposals.append(_proposal(thing, [complaints[index] for index in own]))
    return sorted(proposals, key=lambda proposal: -proposal.complaints)[:most]


def _nouns(complaints: Sequence[Complaint], fewest: float) -> list[tuple[str, dict[int, str]]]:
    """The nouns that recur, commonest first, each with what follows it in each complaint."""
    after: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for index, complaint in enumerate(complaints):
        for word, tag in rjieba.tag(complaint.words):
            if tag in _NOUN_TAGS and _THING.fullmatch(word):
                after[word][index] = complaint.words.partition(word)[2]
    common = [(noun, rests) for noun, rests in after.items() if len(rests) >= fewest]
    return sorted(common, key=lambda each: (-len(each[1]), each[0]))


def _things(noun: str, rests: dict[int, str], complaints: int, fewest: float) -> Iterator[_Thing]:
    """The noun, or its faults if it is in so many complaints that it says where and not what."""
    said = {index: match for index, rest in rests.items() if (match := _FAULT.match(rest))}
    faults = Counter(match["fault"] for match in said.values())
    if len(rests) < max(_BROAD, _BROAD_AS_SHARE * complaints):
        yield _Thing(noun, [noun], set(rests), faults)
        return
    for fault, count in faults.most_common():
        if count >= fewest:
            own = {index: noun + m[0] for index, m in said.items() if m["fault"] == fault}
            words = [word for word, _ in Counter(own.values()).most_common(_MOST_WORDS)]
            yield _Thing(noun + fault, words, set(own), Counter())


def _plain_faults(complaints: Sequence[Complaint]) -> Iterator[_Thing]:
    said: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for index, complaint in enumerate(complaints):
        for word in _PLAIN_FAULT.findall(complaint.words):
            said[word[-1]][index] = word
    for fault, own in said.items():
        words = [word for word, _ in Counter(own.values()).most_common(_MOST_WORDS)]
        yield _Thing(fault, words, set(own), Counter())


def _add(new: _Thing, things: list[_Thing]) -> None:
    """A noun joins one that is part of it, or that starts alike and has its commonest fault."""
    for thing in things:
        is_inside = any(word in new.name for word in thing.words)
        if is_inside or (thing.name[0] == new.name[0] and _alike(thing.faults, new.faults)):
            thing.words += [] if is_inside else new.words
            thing.held_by |= new.held_by
            return
    things.append(new)


def _alike(faults: Counter[str], others: Counter[str]) -> bool:
    return bool(faults and others) and faults.most_common(1)[0][0] == others.most_common(1)[0][0]


def _is_a_new_thing(word: str, reviews: str, titles: list[str]) -> bool:
    if word in _not_things() or any(word in title for title in titles):
        return False
    # A word of the catalogue is here because the shop removed its theme, or it is too vague.
    if word in catalogue().themes or word in _known_words():
        return False
    return len(re.findall(_NAMING.format(word), reviews)) <= _MOST_NAMING * reviews.count(word)


def _proposal(thing: _Thing, complaints: list[Complaint]) -> Proposal:
    topics = Counter(complaint.topic for complaint in complaints)
    wordings = Counter(c.words for c in complaints if len(c.words) > len(thing.name) + 1)
    examples = sorted(wordings, key=lambda words: (-wordings[words], abs(len(words) - 8)))
    topic = topics.most_common(1)[0][0]
    return Proposal(thing.name, topic, thing.words, len(complaints), examples[:_EXAMPLES])


@cache
def _known_words() -> frozenset[str]:
    """Those that name a theme by themselves, whatever the goods."""
    rules = [rule for rule in catalogue().rules if not rule.goods and not rule.elsewhere]
    return frozenset().union(*(rule.parts[0] for rule in rules if len(rule.parts) == 1))


@cache
def _not_things() -> frozenset[str]:
    text = Path(__file__).with_name("not_things.txt").read_text(encoding="utf-8")
    return frozenset(re.sub("#.*", "", text).split())
