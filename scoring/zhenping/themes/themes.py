"""The catalogue, as one shop's file changes it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from zhenping.themes.catalogue import SURE, Theme, catalogue
from zhenping.themes.lexicon import PRAISE, lexicon
from zhenping.themes.plain import BREAK, plain
from zhenping.themes.shop_file import ShopFile, read_shop_file
from zhenping.themes.shop_words import Examples, Words
from zhenping_schemas.complaints import ASPECT_OF

# How many characters around an opinion may hold its subject, where no punctuation says.
_BEFORE, _AFTER = 7, 2


class Themes:
    """Threads may share one."""

    by_name: Mapping[str, Theme]
    """Every theme that an opinion can get."""

    def __init__(self, file: ShopFile) -> None:
        shipped = catalogue().themes
        themes = dict(shipped)
        successors = {}
        for name, entry in file.themes.items():
            if entry.remove:
                del themes[name]
                continue
            known = shipped.get(name)
            topic = entry.topic or (known or shipped[entry.replaces[0]]).topic
            for old in entry.replaces:
                themes.pop(old, None)
                successors[old] = name
            english = entry.en or (known.english if known else name)
            themes[name] = Theme(name, english, topic, known is not None and known.vague)
        self.by_name = themes
        self._in_place_of = {name: themes.get(successors.get(name, name)) for name in shipped}
        entries = file.themes.items()
        self._own = {word: themes[name] for name, entry in entries for word in entry.words}
        self._own_words = Words(self._own)
        examples = {example: name for name, entry in entries for example in entry.examples}
        self._examples = Examples(examples) if examples else None
        self._watch = Words(file.watch.words) if file.watch.words else None
        self._lexicon = lexicon()

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> Self:
        """The catalogue with a shop's file, if there is one. Raises ThemesError."""
        return cls(ShopFile() if path is None else read_shop_file(Path(path)))

    def english(self, name: str) -> str:
        """A stored verdict may hold a theme that has since gone. That keeps its own name."""
        theme = self.by_name.get(name) or catalogue().themes.get(name)
        return theme.english if theme else name

    def watched(self, texts: Sequence[str]) -> dict[int, list[tuple[int, int]]]:
        """The spans of the watch words, by the index of each text that has any."""
        if self._watch is None:
            return {}
        found = map(self._watch.spans, plain(texts))
        return {index: spans for index, spans in enumerate(found) if spans}

    def assign(self, records: Sequence[Mapping[str, Any]]) -> None:
        """Give the opinions of these verdicts their themes. A theme sets topic and aspect too."""
        records = [record for record in records if record["opinions"]]
        reviews = plain(
            [f"{r['text']}\n{r['follow_up'] or ''}\n{r['product_name'] or ''}" for r in records]
        )
        best, has_own = self._lexicon.best, bool(self._own or self._examples)
        for record, review in zip(records, reviews, strict=True):
            taken = 0
            for opinion in record["opinions"]:
                start, end = opinion["span"]
                if opinion.get("source") == "follow_up":
                    shift = len(record["text"]) + 1
                    start, end = start + shift, end + shift
                words = review[start:end]
                theme = None
                if has_own:
                    theme = self._own_theme(words, _clause(review, start, end, taken))
                if theme is None:
                    negative = opinion["sentiment"] == "negative"
                    mood = (opinion.get("topic") or "other") if negative else PRAISE
                    rule = best(words, mood, review)
                    if rule is None or rule.weight < SURE:
                        clause = _clause(review, start, end, taken)
                        wider = best(clause, mood, review) if clause != words else None
                        if rule is None or (wider and wider.weight > rule.weight):
                            rule = wider
                    theme = self._in_place_of[rule.theme.name] if rule else None
                if theme:
                    opinion["theme"], opinion["topic"] = theme.name, theme.topic
                    opinion["aspect"] = ASPECT_OF[theme.topic]
                taken = end

    def _own_theme(self, words: str, clause: str) -> Theme | None:
        for text in (words, clause):
            if found := [text[start:end] for start, end in self._own_words.spans(text)]:
                return self._own[max(found, key=len)]
        name = self._examples and self._examples.theme_of(clause)
        return self.by_name[name] if name else None


def _clause(review: str, start: int, end: int, taken: int) -> str:
    """An opinion with the words around it, but none that the opinion before it has taken."""
    first = max(start - _BEFORE, taken if taken <= start else 0)
    before, after = review[first:start], review[end : end + _AFTER]
    return before.rpartition(BREAK)[2] + review[start:end] + after.partition(BREAK)[0]
