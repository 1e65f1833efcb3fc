"""The catalogue, as one shop's file changes it."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from zhenping.spans import CONJUNCTIONS
from zhenping.themes.catalogue import Theme, catalogue
from zhenping.themes.lexicon import PRAISE, lexicon
from zhenping.themes.plain import BREAK, plain
from zhenping.themes.shop_file import ShopFile, read_shop_file
from zhenping.themes.shop_words import Examples, Words
from zhenping_schemas.complaints import ASPECT_OF

# How many characters before an opinion may hold its subject.
REACH = 8
# Many reviews have no punctuation. In 物流很快就是风小, the wind has nothing to do with 物流.
_STATEMENT_END = re.compile(
    f"不错|可以|还行|满意|满分|喜欢|给力|一般|[很挺蛮常的都][好快棒差]|迅速|{CONJUNCTIONS}"
)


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
        has_own = bool(self._own or self._examples)
        for record, review in zip(records, reviews, strict=True):
            taken = 0
            for opinion in record["opinions"]:
                start, end = opinion["span"]
                if "source" in opinion and opinion["source"] == "follow_up":
                    shift = len(record["text"]) + 1
                    start, end = start + shift, end + shift
                words = review[start:end]
                # The words before an opinion may be its subject, unless the last one took them.
                before = review[max(start - REACH, taken if taken <= start else 0) : start]
                theme = self._own_theme(words, before) if has_own else None
                if theme := theme or self._shipped_theme(opinion, words, before, review):
                    opinion["theme"], opinion["topic"] = theme.name, theme.topic
                    opinion["aspect"] = ASPECT_OF[theme.topic]
                taken = end

    def _own_theme(self, words: str, before: str) -> Theme | None:
        clause = subject_in(before) + words
        for text in (words, clause):
            if found := [text[start:end] for start, end in self._own_words.spans(text)]:
                return self._own[max(found, key=len)]
        name = self._examples.theme_of(clause) if self._examples else None
        return self.by_name[name] if name else None

    def _shipped_theme(
        self, opinion: Mapping[str, Any], words: str, before: str, review: str
    ) -> Theme | None:
        complains = opinion["sentiment"] == "negative"
        mood = (opinion.get("topic") or "other") if complains else PRAISE
        rule = self._lexicon.best(words, mood, review)
        if not (rule and rule.firm) and (subject := subject_in(before)):
            wider = self._lexicon.best(subject + words, mood, review)
            if (
                wider
                and (rule is None or wider.weight > rule.weight)
                and (not complains or ASPECT_OF[wider.theme.topic] == opinion["aspect"])
            ):
                rule = wider
        return self._in_place_of[rule.theme.name] if rule else None


def subject_in(before: str) -> str:
    """What is left of the words before an opinion, after the last statement has ended."""
    clause = before.rpartition(BREAK)[2]
    return clause and _STATEMENT_END.split(clause)[-1]
