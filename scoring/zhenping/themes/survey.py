"""Counts the themes of many verdicts, and keeps what is needed to propose new ones."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from zhenping.themes.plain import plain
from zhenping.themes.proposals import Complaint, Proposal, propose
from zhenping.themes.themes import REACH, Themes, subject_in

# The most reviews and complaints that proposals are drawn from, and wordings kept of a theme.
_SAMPLE, _WORDINGS = 20_000, 300
_LONGEST_TEXT = 500

Item = TypeVar("Item")
# What one review faults, None standing for a complaint with no theme, and what it praises.
_Mentions = tuple[frozenset[str | None], frozenset[str | None]]


@dataclass(frozen=True)
class Count:
    """`complaints` and `praise` are numbers of reviews."""

    theme: str
    complaints: int
    praise: int
    examples: list[str]


class _Sample(Generic[Item]):
    """A fair sample of a stream, the same on each run."""

    def __init__(self, size: int) -> None:
        self.items: list[Item] = []
        self._size, self._seen, self._random = size, 0, random.Random(0)

    def add(self, item: Item) -> None:
        self._seen += 1
        if len(self.items) < self._size:
            self.items.append(item)
        elif (place := self._random.randrange(self._seen)) < self._size:
            self.items[place] = item


class Survey:
    def __init__(self, themes: Themes) -> None:
        self._exact = {name for name, theme in themes.by_name.items() if not theme.vague}
        self._latest: dict[int, _Mentions] = {}
        self._shared: dict[_Mentions, _Mentions] = {}
        self._wordings = defaultdict[tuple[str, bool], _Sample[str]](lambda: _Sample(_WORDINGS))
        self._unexplained = _Sample[tuple[str, str, str]](_SAMPLE)
        self._texts = _Sample[tuple[str, str]](_SAMPLE)

    def add(self, verdicts: Iterable[Mapping[str, Any]]) -> None:
        """A later verdict on one review takes the place of the earlier in the counts."""
        for verdict in verdicts:
            faulted, praised = set[str | None](), set[str | None]()
            for opinion in verdict["opinions"]:
                if opinion["sentiment"] == "neutral":
                    continue
                theme, complains = opinion["theme"], opinion["sentiment"] == "negative"
                (faulted if complains else praised).add(theme)
                if theme:
                    self._wordings[theme, complains].add(opinion["words"])
                if complains and theme not in self._exact:
                    text, start = verdict[opinion.get("source", "text")], opinion["span"][0]
                    before = text[max(0, start - REACH) : start]
                    self._unexplained.add((before, opinion["words"], opinion["topic"] or "other"))
            mentions = (frozenset(faulted), frozenset(praised))
            review = hash((verdict["shop_id"], verdict["review_id"]))
            self._latest[review] = self._shared.setdefault(mentions, mentions)
            self._texts.add((verdict["text"][:_LONGEST_TEXT], verdict["product_name"] or ""))

    @property
    def reviews(self) -> int:
        return len(self._latest)

    def faulting(self) -> tuple[int, int]:
        """How many reviews fault something, and how many of those fault a theme."""
        faults = [faulted for faulted, _ in self._latest.values() if faulted]
        return len(faults), sum(map(any, faults))

    def counts(self) -> list[Count]:
        """The most faulted first."""
        mentions = self._latest.values()
        faults = Counter(theme for faulted, _ in mentions for theme in faulted if theme)
        praise = Counter(theme for _, praised in mentions for theme in praised if theme)
        return [
            Count(theme, faults[theme], praise[theme], self._examples(theme, theme in faults))
            for theme in sorted(faults | praise, key=lambda t: (-faults[t], -praise[t], t))
        ]

    def proposals(self, most: int) -> list[Proposal]:
        kept = self._unexplained.items
        befores, words = plain([each[0] for each in kept]), plain([each[1] for each in kept])
        complaints = [
            Complaint(subject_in(before) + own, topic)
            for before, own, (_, _, topic) in zip(befores, words, kept, strict=True)
        ]
        texts = plain([text for text, _ in self._texts.items])
        titles = plain(list({title for _, title in self._texts.items}))
        return propose(complaints, texts, titles, most)

    def _examples(self, theme: str, complains: bool) -> list[str]:
        wordings = Counter(self._wordings[theme, complains].items)
        # The commonest wordings, but one that tells something before one such as 一般.
        return sorted(wordings, key=lambda w: (not 4 <= len(w) <= 14, -wordings[w]))[:3]
