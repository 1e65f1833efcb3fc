"""A verdict's opinions, as a cell or a line shows them."""

from typing import Any


def themes_of(verdict: dict[str, Any]) -> list[str]:
    """Each theme once, those of complaints first."""
    themed = [opinion for opinion in verdict["opinions"] if opinion["theme"]]
    themed.sort(key=lambda opinion: opinion["sentiment"] != "negative")
    return list(dict.fromkeys(opinion["theme"] for opinion in themed))


def describe_opinion(opinion: dict[str, Any]) -> str:
    theme = f" ({opinion['theme']})" if opinion["theme"] else ""
    return f"{opinion['aspect']} {opinion['sentiment']}{theme}: {opinion['words']}"
