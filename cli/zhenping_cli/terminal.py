"""Verdicts as lines for a person at a terminal."""

import shutil
from collections.abc import Iterable
from typing import IO, Any

from rich.cells import cell_len, set_cell_size
from typer import echo, style

from zhenping_files.inert import inert_text
from zhenping_files.opinions import themes_of
from zhenping_files.rows import Scored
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
        self._indent = len(self._cells("", "", "", "", "", ""))
        self._text_width = max(20, width - self._indent - 1)

    def header(self) -> str:
        cells = self._cells("id", "stars", "sentiment", "level", "p", "alert")
        return style(f"{cells}text", bold=True)

    def line(self, review: Review, verdict: dict[str, Any]) -> str:
        """Topics, themes and flags go under the text."""
        p_complaint, alert = verdict["p_complaint"], verdict["alert"]
        cells = self._cells(
            inert_text(review.review_id),
            "*" * (review.rating or 0),
            verdict["sentiment"] or "-",
            verdict["level"] or "-",
            "-" if p_complaint is None else f"{p_complaint:.2f}",
            alert or "",
        )
        colour = _COLOURS.get(verdict["sentiment"])
        line = style(cells, fg=colour, bold=bool(alert)) + fit(whole_text(review), self._text_width)
        flags = [flag for flag in verdict["flags"] if flag != alert]
        if notes := " ".join([*verdict["topics"], *themes_of(verdict), *flags]):
            line += f"\n{' ' * self._indent}{style(inert_text(notes), dim=True)}"
        return line

    def _cells(self, id_: str, stars: str, sentiment: str, level: str, p: str, alert: str) -> str:
        padding = " " * (self._id_width - cell_len(id_))
        return f"{id_}{padding}  {stars:5}  {sentiment:9}  {level:9}  {p:4}  {alert:13}  "


class TableFormat:
    """The table, as one of `score`'s output formats."""

    def render(self, scored: Scored) -> Scored:
        return scored

    def write(self, parts: Iterable[Scored], out: IO[bytes]) -> None:
        table = None
        for scored in filter(None, parts):
            lines = []
            if table is None:
                id_width = max(len(row.review.review_id) for row, _ in scored)
                table = VerdictTable(shutil.get_terminal_size().columns, id_width)
                lines.append(table.header())
            echo("\n".join(lines + [table.line(row.review, verdict) for row, verdict in scored]))
