"""Finds the catalogue's best rule for the words of an opinion.

Each rule is one bit of an integer, the weightier the higher. So a few operations on integers try
all rules at once, and the highest bit left is the winner.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from zhenping.themes.catalogue import FOR_THE_TOPIC, Catalogue, Rule, catalogue
from zhenping_schemas.complaints import TOPICS

# An opinion's mood is this or, for a complaint, the topic that the model gave it.
PRAISE = "praise"
_ANY_FAULT = "fault"
_ANY, _PET = "any", "pet"


class Lexicon:
    def __init__(self, source: Catalogue) -> None:
        # Of two rules with one weight, the earlier in the file wins.
        self._rules = sorted(source.rules, key=lambda rule: -rule.weight)[::-1]
        self._goods = source.goods
        self._goods_in = _finder(list(source.goods))
        self._bits = _bits_of_words(self._rules, source.unrelated)
        self._words_in = _finder(list(self._bits))
        self._wordless = self._where(lambda rule: not rule.parts)
        self._for_goods = {kind: self._allowed_for(kind) for kind in set(source.goods.values())}
        self._for_mood = {mood: self._allowed_in(mood) for mood in (PRAISE, *TOPICS)}

    def best(self, words: str, mood: str, review: str) -> Rule | None:
        """`review` is searched for the kind of goods, and only if a rule turns on that."""
        hits, firsts, seconds = self._wordless, 0, 0
        for word in self._words_in(words):
            alone, first, second = self._bits[word]
            hits |= alone | first & seconds | second & firsts
            firsts |= first
            seconds |= second
        allowed, on_topic = self._for_mood[mood]
        if not (hits := hits & allowed):
            return None
        rule = self._winner(hits, on_topic)
        if rule.goods:
            hits &= self._for_goods[self._kind_of(review)]
            return self._winner(hits, on_topic) if hits else None
        return rule

    def _winner(self, hits: int, on_topic: int) -> Rule:
        best = self._rules[hits.bit_length() - 1]
        if hits := hits & on_topic:
            backed = self._rules[hits.bit_length() - 1]
            if backed.weight + FOR_THE_TOPIC >= best.weight:
                return backed
        return best

    def _kind_of(self, review: str) -> str:
        kinds = [kind for word in self._goods_in(review) if (kind := self._goods[word]) != _ANY]
        return _PET if _PET in kinds else max(dict.fromkeys(kinds), key=kinds.count, default=_ANY)

    def _allowed_for(self, kind: str) -> int:
        return self._where(lambda rule: not rule.goods or kind in rule.goods)

    def _allowed_in(self, mood: str) -> tuple[int, int]:
        names = {mood} if mood == PRAISE else {mood, _ANY_FAULT}
        return (
            self._where(lambda rule: not rule.moods or not rule.moods.isdisjoint(names)),
            self._where(lambda rule: rule.theme.topic == mood and not rule.theme.vague),
        )

    def _where(self, holds: Callable[[Rule], bool]) -> int:
        return sum(1 << bit for bit, rule in enumerate(self._rules) if holds(rule))


@cache
def lexicon() -> Lexicon:
    return Lexicon(catalogue())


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
    bits: dict[str, tuple[int, ...]] = dict.fromkeys(unrelated, (0, 0, 0))
    for word, (alone, first, second) in own.items():
        # A long word hides the short ones in it, which a pair still needs: 客服 and 反应慢.
        for short in inside.find_matches_as_strings(word, overlapping=True):
            if word not in unrelated and (len(short) > 1 or word.endswith(short)):
                first, second = first | own[short][1], second | own[short][2]
        bits[word] = (alone, first, second)
    return bits
