"""Reads catalogue.toml, whose first lines explain its rules."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from zhenping_schemas.complaints import Topic

# A word of a higher tier beats a pair of a lower one, unless the model's topic backs the pair.
_TIERS = ("guess", "likely", "sure")
_FOR_A_TIER, FOR_THE_TOPIC, _FOR_A_PAIR, _FOR_A_CONDITION = 4, 3, 2, 1
# The kind of goods of a review that names none.
UNKNOWN_GOODS = "any"


@dataclass(frozen=True)
class Theme:
    name: str
    english: str
    topic: Topic
    # It says that something is wrong, but not what.
    vague: bool = False
    # A missing gift is a mismatch, but one that came is part of a good price.
    topic_of_praise: Topic | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    theme: Theme
    # From 0 for a guess to 2 for a sure rule.
    trust: int
    weight: int
    # None, one or two sets of words. An opinion must hold a word of each.
    parts: tuple[frozenset[str], ...]
    # Where one of these is not empty, one of its members must hold.
    moods: frozenset[str]
    goods: frozenset[str]
    elsewhere: frozenset[str]
    # Whether it names the thing so plainly that the words around the opinion cannot matter.
    firm: bool
    # The topics that back it besides its theme's.
    also: frozenset[str]


@dataclass(frozen=True)
class Catalogue:
    themes: dict[str, Theme]
    rules: tuple[Rule, ...]
    # The kind of goods that each word points to.
    goods: dict[str, str]
    unrelated: frozenset[str]


@cache
def catalogue() -> Catalogue:
    data = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    themes, rules = {}, []
    for name, entry in data["themes"].items():
        optional = {key: entry[key] for key in ("vague", "topic_of_praise") if key in entry}
        themes[name] = theme = Theme(name, entry["en"], entry["topic"], **optional)
        for tier in _TIERS:
            also = frozenset(entry.get("also", "").split() if tier == "sure" else ())
            rules += [_rule(line, theme, tier, also, data) for line in entry.get(tier, ())]
    goods = {word: kind for kind, words in data["goods"].items() for word in words.split()}
    return Catalogue(themes, tuple(rules), goods, frozenset(data["unrelated"].split()))


def _rule(line: str, theme: Theme, tier: str, also: frozenset[str], data: dict[str, Any]) -> Rule:
    def expanded(words: list[str]) -> frozenset[str]:
        listed = (data["sets"][word[1:]].split() if word[0] == "$" else [word] for word in words)
        return frozenset().union(*listed)

    parts, conditions = [], dict.fromkeys("#@~!", frozenset[str]())
    for part in map(str.split, line.split("+")):
        if (sign := part[0][0]) in conditions:
            conditions[sign] = expanded([name.removeprefix(sign) for name in part])
        else:
            parts.append(expanded(part))
    moods, goods, elsewhere, other_goods = conditions.values()
    met = sum(map(bool, (moods, goods, elsewhere)))
    trust = _TIERS.index(tier)
    weight = _FOR_A_TIER * trust + _FOR_A_PAIR * (len(parts) - 1) + _FOR_A_CONDITION * met
    if other_goods:
        goods = frozenset(data["goods"]) - other_goods
    firm = tier == "sure" or (tier == "likely" and not goods)
    return Rule(theme, trust, weight, tuple(parts), moods, goods, elsewhere, firm, also)
