"""Finds a shop's own words, and phrases like its examples, in plain text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from ahocorasick_rs import AhoCorasick

# Buyers add and drop these freely: 不太好结团, 一点都不结团.
_FILLER = re.compile(
    r"有一?点儿?|一点儿?|有些|比较|特别|非常|十分|实在|真的|真心|根本|完全|感觉|觉得|就是|还是|但是"
    r"|不过|竟然|居然|稍微|超级|总是|老是|经常|容易|怎么|什么|[很太挺都也就还又的了是啊呢吧呀]|[\W_]"
)
# These judge a thing without naming it, so they count half.
_JUDGING = frozenset("不没无有好差行大小多少高低快慢严重厉害一般够")
# The share of an example that an opinion must hold.
_ALIKE = 0.6
_LATIN_JOINT = re.compile(r"(?<=[a-z])[a-z]|(?<=\d)\d")


class Words:
    def __init__(self, words: Iterable[str]) -> None:
        self._search = AhoCorasick(list(words))

    def spans(self, text: str) -> list[tuple[int, int]]:
        """From left to right, the longest first. 12315 is not found inside an order's number."""
        spans: list[tuple[int, int]] = []
        if found := self._search.find_matches_as_indexes(text, overlapping=True):
            for _, start, end in sorted(found, key=lambda match: (match[1], -match[2])):
                whole = not (_LATIN_JOINT.match(text, start) or _LATIN_JOINT.match(text, end))
                if whole and (not spans or start >= spans[-1][1]):
                    spans.append((start, end))
        return spans


class Examples:
    def __init__(self, themes: Mapping[str, str]) -> None:
        """`themes` gives the theme of each example."""
        self._holding: defaultdict[str, list[tuple[set[str], str]]] = defaultdict(list)
        for example, theme in themes.items():
            core = _FILLER.sub("", example) or example
            pairs = [a + b for a, b in pairwise(core) if not _JUDGING.issuperset(a + b)]
            for pair in pairs or [core]:
                self._holding[pair].append((set(core), theme))
        self._search = AhoCorasick(list(self._holding))

    def theme_of(self, words: str) -> str | None:
        """That of the closest example with which the words share two characters in a row."""
        core = _FILLER.sub("", words)
        best, likeness = None, 0.0
        for pair in self._search.find_matches_as_strings(core, overlapping=True):
            for example, theme in self._holding[pair]:
                share = _weight(example.intersection(core)) / _weight(example)
                if share >= _ALIKE and share > likeness:
                    best, likeness = theme, share
        return best


def _weight(characters: set[str]) -> float:
    return len(characters) - len(characters & _JUDGING) / 2
