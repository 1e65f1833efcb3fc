"""Verdicts as lines for a person at a terminal."""

from collections.abc import Mapping
from typing import Any

from rich.cells import cell_len, set_cell_size
from typer import style

from zhenping_files.inert import inert_text
from zhenping_schemas import Alert, Review

_COLOURS = {"positive": "green", "neutral": "yellow", "negative": "red"}


def fit(text: str, width: int) -> str:
    """One printable line of at most this many cells, where a Chinese character takes two."""
    text = inert_text(text[: width + 1])
    return text if cell_len(text) <= width else f"{set_cell_size(text, width - 1).rstrip()}…"


def whole_text(review: Review | Alert) -> str:
    return f"{review.text} [追评] {review.follow_up}" if review.follow_up else review.text


class VerdictTable:
    """Has fixed widths, so that each line can be shown as soon as its review is scored."""

    def __init__(self, width: int, id_width: int) -> None:
        self._id_width = max(2, id_width)
        self._indent = len(self._cells("", "", "", "", ""))
        self._text_width = max(20, width - self._indent - 1)

    def header(self) -> str:
        return style(self._cells("id", "stars", "sentiment", "p_neg", "flags") + "text", bold=True)

    def line(self, review: Review, verdict: Mapping[str, Any]) -> str:
        p_negative, flags = verdict["p_negative"], verdict["flags"]
        cells = self._cells(
            inert_text(review.review_id),
            "*" * (review.rating or 0),
            verdict["sentiment"] or "-",
            "-" if p_negative is None else f"{p_negative:.2f}",
            flags[0] if flags else "",
        )
        text = whole_text(review)
        colour = _COLOURS.get(verdict["sentiment"])
        line = style(cells, fg=colour, bold="fake_positive" in flags) + fit(text, self._text_width)
        flag_indent = " " * (self._indent - 15)
        return line + "".join(f"\n{flag_indent}{style(flag, fg=colour)}" for flag in flags[1:])

    def _cells(self, id_: str, stars: str, sentiment: str, p_negative: str, flag: str) -> str:
        padding = " " * (self._id_width - cell_len(id_))
        return f"{id_}{padding}  {stars:5}  {sentiment:9}  {p_negative:5}  {flag:13}  "
