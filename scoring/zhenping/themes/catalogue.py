"""Reads catalogue.toml, whose first lines explain its rules."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from zhenping_schemas.complaints import Topic

# A word of a higher tier beats a pair of a lower one, unless the model's topic backs the pair.
_TIERS = {"sure": 12, "likely": 8, "guess": 4}
_FOR_A_PAIR, _FOR_A_CONDITION = 2, 1
FOR_THE_TOPIC = 3


@dataclass(frozen=True)
class Theme:
    name: str
    english: str
    topic: Topic
    # It says that something is wrong, but not what.
    vague: bool = False


@dataclass(frozen=True)
class Rule:
    theme: Theme
    weight: int
    # None, one or two sets of words. An opinion must hold a word of each.
    parts: tuple[frozenset[str], ...]
    # Where either is not empty, one of its members must hold.
    moods: frozenset[str]
    goods: frozenset[str]
    # Whether it names the thing so plainly that the words around the opinion cannot matter.
    firm: bool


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
        themes[name] = theme = Theme(name, entry["en"], entry["topic"], entry.get("vague", False))
        for tier in _TIERS:
            rules += [_rule(line, theme, tier, data["sets"]) for line in entry.get(tier, ())]
    goods = {word: kind for kind, words in data["goods"].items() for word in words.split()}
    return Catalogue(themes, tuple(rules), goods, frozenset(data["unrelated"].split()))


def _rule(line: str, theme: Theme, tier: str, sets: dict[str, str]) -> Rule:
    weight = _TIERS[tier]
    parts, conditions = [], {"#": frozenset[str](), "@": frozenset[str]()}
    for part in map(str.split, line.split("+")):
        if (sign := part[0][0]) in conditions:
            conditions[sign] = frozenset(name[1:] for name in part)
            weight += _FOR_A_CONDITION
        else:
            listed = (sets[word[1:]].split() if word[0] == "$" else [word] for word in part)
            parts.append(frozenset().union(*listed))
    weight += _FOR_A_PAIR * (len(parts) - 1)
    firm = tier == "sure" or (tier == "likely" and not any(conditions.values()))
    return Rule(theme, weight, tuple(parts), conditions["#"], conditions["@"], firm)
