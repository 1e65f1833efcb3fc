"""New, unlabelled text made from real reviews, on which a teacher shows what it knows."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from zhenping.segmenters import segmenter
from zhenping_training.data.examples import Example

_CLAUSE = re.compile(r"[^\s，,。！!？?；;]+[\s，,。！!？?；;]*")


def variations(examples: Sequence[Example], count: int, seed: int) -> list[str]:
    """Up to `count` distinct texts: clauses, runs of them, splices and reworded reviews."""
    maker = _Maker(examples, seed)
    known = {"", *(example.text for example in examples)}
    return [text for text in dict.fromkeys(maker.make() for _ in range(count)) if text not in known]


def _weight(example: Example) -> int:
    """Most is learnt near the line between a remark and a complaint, and from what is urgent."""
    return 1 + 2 * bool(example.remark) + 4 * bool(example.urgent)


class _Maker:
    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self._rng = random.Random(seed)
        self._cut = segmenter("rjieba")
        self._sources = [e.text for e in examples if e.text for _ in range(_weight(e))]
        reviews = [self._cut(example.text) for example in examples]
        self._homes: dict[str, list[list[str]]] = defaultdict(list)
        for words in reviews:
            for word in set(words):
                self._homes[word].append(words)
        # The square root of its count, so that a rare word is met in many settings too.
        self._lexicon = [
            word
            for word, homes in sorted(self._homes.items())
            for _ in range(int(len(homes) ** 0.5))
        ]

    def make(self) -> str:
        rng = self._rng
        text, draw = rng.choice(self._sources), rng.random()
        if draw < 0.1:
            return self._run(text, 1).rstrip("，,")
        if draw < 0.25:
            return self._run(text, 6)
        if draw < 0.4:
            other = self._run(rng.choice(self._sources), 3)
            return f"{self._run(text, 4)}{rng.choice(('，', '，', ''))}{other}"
        if draw < 0.75:
            return self._crossed(self._run(text, 4))
        return self._reworded(self._run(text, 4))

    def _run(self, text: str, most: int) -> str:
        """Neighbouring clauses. Where a text has no marks, a few words stand for a clause."""
        pieces, size = _CLAUSE.findall(text), self._rng.randint(1, most)
        if len(text) > 20 * len(pieces):
            pieces, size = self._cut(text), size * self._rng.randint(3, 6)
        start = self._rng.randint(0, max(0, len(pieces) - size))
        return "".join(pieces[start : start + size])

    def _elsewhere(self, word: str) -> tuple[list[str], int]:
        """Some review that has this word, and the word's place in it."""
        words = self._rng.choice(self._homes.get(word) or [[word]])
        return words, words.index(word)

    def _crossed(self, text: str) -> str:
        """The text up to one of its words, and from there on another review that has that word."""
        words = self._cut(text)
        at = self._rng.randrange(len(words))
        other, place = self._elsewhere(words[at])
        rest = _CLAUSE.findall("".join(other[place : place + 20]))
        return "".join(words[:at] + rest[: self._rng.randint(1, 3)]).rstrip("，,")

    def _reworded(self, text: str) -> str:
        """Words are dropped, swapped for any word, or swapped for one that fits a neighbour."""
        rng, words = self._rng, self._cut(text)
        changed = words.copy()
        for _ in range(1 + int(rng.uniform(0.05, 0.4) * len(words))):
            at, side, draw = rng.randrange(len(words)), rng.choice((-1, 1)), rng.random()
            if draw < 0.25:
                changed[at] = ""
            elif draw < 0.55 or not 0 <= at + side < len(words):
                changed[at] = rng.choice(self._lexicon)
            else:
                other, place = self._elsewhere(words[at + side])
                changed[at] = other[(place - side) % len(other)]
        return "".join(changed)
