"""Finds the catalogue's best rule for the words of an opinion.

Each rule is one bit of an integer, the weightier the higher. So a few operations on integers try
all rules at once, and the highest bit left is the winner.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from zhenping.themes.catalogue import FOR_THE_TOPIC, UNKNOWN_GOODS, Catalogue, Rule, catalogue
from zhenping_schemas.complaints import TOPICS

# An opinion's mood is this or, for a complaint, the topic that the model gave it.
PRAISE = "praise"
_ANY_FAULT = "fault"
_PET = "pet"
# Words of degree and the like. They do not change what the word after them is about.
_PADDED = re.compile(
    "(有点|特别|非常|比较|[这那][么幺]|不是很|不[太够]|[就太很好真挺都才超会略偏不没说])?"
    "(.+?)[了的]?"
)


class Lexicon:
    def __init__(self, source: Catalogue) -> None:
        # A rule weighs more where the mood is its theme's topic, so it has a bit for each case.
        cases = [
            (rule.weight + FOR_THE_TOPIC * backed, not backed, -place, rule, moods)
            for place, rule in enumerate(source.rules)
            for backed in (False, True)
            if (moods := [mood for mood in _moods_of(rule) if _backs(mood, rule) == backed])
        ]
        # Of two with one weight, the unbacked wins, and then the earlier in the file.
        cases.sort(key=lambda case: case[:3])
        self._rules = [rule for *_, rule, _ in cases]
        self._for_mood = {
            mood: sum(1 << bit for bit, (*_, moods) in enumerate(cases) if mood in moods)
            for mood in (PRAISE, *TOPICS)
        }
        self._wordless = sum(1 << bit for bit, rule in enumerate(self._rules) if not rule.parts)
        self._goods = {word: kind for word, kind in source.goods.items() if kind != UNKNOWN_GOODS}
        self._goods_in = _finder(list(source.goods))
        self._bits = _bits_of_words(self._rules, source.unrelated)
        self._words_in = _finder(list(self._bits))

    def best(self, words: str, mood: str, review: str, goods: list[str | None]) -> Rule | None:
        """`goods` holds the review's kind of goods, or None until a rule needs to know."""
        hits, firsts, seconds = self._wordless, 0, 0
        for word in self._words_in(words):
            alone, first, second = self._bits[word]
            hits |= alone | first & seconds | second & firsts
            firsts |= first
            seconds |= second
        hits &= self._for_mood[mood]
        while hits:
            rule = self._rules[bit := hits.bit_length() - 1]
            if not rule.elsewhere or any(map(review.__contains__, rule.elsewhere)):
                if not rule.goods:
                    return rule
                goods[0] = goods[0] or self._kind_of(review)
                if goods[0] in rule.goods:
                    return rule
            hits ^= 1 << bit
        return None

    def _kind_of(self, review: str) -> str:
        kinds = [*filter(None, map(self._goods.get, self._goods_in(review)))]
        if len(kinds) < 2 or kinds.count(kinds[0]) == len(kinds):
            return kinds[0] if kinds else UNKNOWN_GOODS
        return _PET if _PET in kinds else max(dict.fromkeys(kinds), key=kinds.count)


@cache
def lexicon() -> Lexicon:
    return Lexicon(catalogue())


def _moods_of(rule: Rule) -> Iterable[str]:
    if not rule.moods:
        return (PRAISE, *TOPICS)
    return (rule.moods - {_ANY_FAULT}).union(TOPICS if _ANY_FAULT in rule.moods else ())


def _backs(mood: str, rule: Rule) -> bool:
    return rule.theme.topic == mood and not rule.theme.vague


def _finder(words: list[str]) -> Callable[[str], list[str]]:
    return AhoCorasick(words, MatchKind.LeftmostLongest, True).find_matches_as_strings


def _bits_of_words(rules: list[Rule], unrelated: frozenset[str]) -> dict[str, tuple[int, ...]]:
    """For each word: the rules that it meets alone, and the pairs that it starts and ends."""
    own: defaultdict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
    for bit, rule in enumerate(rules):
        for place, part in enumerate(rule.parts, len(rule.parts) - 1):
            for word in part:
                own[word][place] |= 1 << bit
    inside = AhoCorasick(own, store_patterns=True)
    bits: dict[str, tuple[int, ...]] = {}
    for word, (alone, first, second) in own.items():
        # A long word hides the short ones in it, which a pair still needs: 客服 and 反应慢.
        for short in inside.find_matches_as_strings(word, overlapping=True):
            if len(short) > 1 or word.endswith(short):
                first, second = first | own[short][1], second | own[short][2]
        bare = own.get(_parts(word)[1], (0, 0, 0))
        bits[word] = (alone | bare[0], first | bare[1], second | bare[2])
    for word in unrelated:
        bits[word] = (own[word][0], own[word][1], own[word][2]) if word in own else (0, 0, 0)
    return _unhidden(bits) | bits


def _unhidden(bits: dict[str, tuple[int, ...]]) -> dict[str, tuple[int, ...]]:
    """The word that starts first is found, so 就掉 would hide 掉价 if 就掉价 were no word."""
    starting = defaultdict(list)
    for word in bits:
        if len(word) > 1 and word[1:] not in "了的":
            starting[word[0]].append(word)
    leading = (word for word in bits if any(bits[word]) and _parts(word)[0] == word[:-1])
    return {word[:-1] + hidden: bits[hidden] for word in leading for hidden in starting[word[-1]]}


def _parts(word: str) -> tuple[str | None, str]:
    """有点 and 小, for 有点小了."""
    match = _PADDED.fullmatch(word)
    return (match[1], match[2]) if match else (None, word)
