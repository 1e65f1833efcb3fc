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
_EARLIER = re.compile(
    f".*(?:{BREAK}|不错|可以|还行|满意|满分|喜欢|给力|一般|[很挺蛮常的都][好快棒差]|迅速|{CONJUNCTIONS})"
)
# A rule's own trust, and one each where the model gave its topic to the review and to the opinion.
_TRUSTED = 3

Opinion = dict[str, Any]
Fields = dict[str, str]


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
            of_praise = known.topic_of_praise if known and not entry.topic else None
            themes[name] = Theme(name, english, topic, known is not None and known.vague, of_praise)
        self.by_name = themes
        self._fields = {name: _fields(theme) for name, theme in themes.items()}
        self._in_place_of = {old: _fields(themes.get(successors.get(old, old))) for old in shipped}
        entries = file.themes.items()
        self._own = {word: name for name, entry in entries for word in entry.words}
        self._own_words = Words(self._own)
        examples = {example: name for name, entry in entries for example in entry.examples}
        self._examples = Examples(examples) if examples else None
        self._has_own = bool(self._own or examples)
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
        best, kind_of_word, has_own = self._lexicon.best, catalogue().goods.get, self._has_own
        for record, review in zip(records, reviews, strict=True):
            # The words of a product's name tell the goods better than the model's category does.
            goods = [None if record["product_name"] else kind_of_word(record["category"])]
            end, topics, doubtful = 0, record["topics"], []
            for opinion in record["opinions"]:
                taken = end
                start, end = opinion["span"]
                if "source" in opinion and opinion["source"] == "follow_up":
                    shift = len(record["text"]) + 1
                    start, end = start + shift, end + shift
                words, mood = review[start:end], PRAISE
                if opinion["sentiment"] == "negative":
                    # The model is surer of a review's topics than of one opinion's.
                    mood = topics[0] if len(topics) == 1 else opinion["topic"] or "other"
                rule = best(words, mood, review, goods)
                # The words before an opinion may be its subject, unless the last one took them.
                subject = ""
                if has_own or not (rule and rule.firm):
                    if start != taken and review[start - 1] != BREAK:
                        reach = max(start - REACH, taken if taken < start else 0)
                        subject = subject_in(review[reach:start])
                    if has_own and (name := self._own_theme(words, subject)):
                        opinion.update(self._fields[name][mood == PRAISE])
                        continue
                    if subject and (wider := best(subject + words, mood, review, goods)):
                        fits = mood == PRAISE or wider.theme.topic in topics
                        if fits and (not rule or (not rule.firm and wider.weight > rule.weight)):
                            rule = wider
                    if not rule:
                        continue
                fields = self._in_place_of[rule.theme.name][mood == PRAISE]
                if mood == PRAISE:
                    opinion.update(fields)
                    continue
                backing = (rule.theme.topic in topics) + (rule.theme.topic == opinion["topic"])
                # A model that does not know the goods speaks against no theme.
                backing = backing or "other" in topics or opinion["topic"] in rule.also
                if rule.trust + backing >= _TRUSTED:
                    opinion.update(fields)
                elif fields and (rule.trust or backing == 2):
                    doubtful.append((opinion, fields))
            if doubtful:
                _settle(doubtful, record["opinions"])

    def _own_theme(self, words: str, subject: str) -> str | None:
        clause = subject + words
        for text in (words, clause):
            if found := [text[start:end] for start, end in self._own_words.spans(text)]:
                return self._own[max(found, key=len)]
        return self._examples.theme_of(clause) if self._examples else None


def _fields(theme: Theme | None) -> list[Fields]:
    """What a theme sets in a complaint, and in praise. One that was removed sets nothing."""
    if theme is None:
        return [{}, {}]
    topics = theme.topic, theme.topic_of_praise or theme.topic
    return [{"theme": theme.name, "topic": topic, "aspect": ASPECT_OF[topic]} for topic in topics]


def _settle(doubtful: list[tuple[Opinion, Fields]], opinions: list[Opinion]) -> None:
    """Beside a surer complaint, a doubtful one is mostly the same thing said again."""
    named = {each["theme"] for each in opinions if each["sentiment"] == "negative"} - {None}
    for opinion, fields in doubtful:
        if fields["theme"] in (named or [doubtful[0][1]["theme"]]):
            opinion.update(fields)


def subject_in(before: str) -> str:
    """What is left of the words before an opinion, after the last statement has ended."""
    earlier = _EARLIER.match(before)
    return before[earlier.end() :] if earlier else before
