"""Tells the user how a file is read, how far it has got, and what was left out."""

import sys
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from zhenping_files import ReviewFile
from zhenping_files.inert import inert_text


class FileProgress:
    """All on standard error. The bar shows only on a terminal."""

    def __init__(self, file: ReviewFile, bar: bool = True) -> None:
        self._file = file
        self._bad_rows_shown = 0
        self._bar = Progress(
            BarColumn(),
            TaskProgressColumn(),
            "{task.fields[reviews]:,} reviews",
            TimeRemainingColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            redirect_stdout=False,
            disable=not (bar and sys.stderr.isatty()),
        )
        self._task = self._bar.add_task("", total=file.size, reviews=0)

    def __enter__(self) -> Self:
        _say(self._file.describe())
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def advance(self) -> None:
        counts = self._file.counts
        for row in counts.bad_rows[self._bad_rows_shown :]:
            _say(f"{self._file.name}: {row}")
        self._bad_rows_shown = len(counts.bad_rows)
        self._bar.update(self._task, completed=self._file.position, reviews=counts.reviews)

    def finish(self, summary: str, strict: bool = False) -> None:
        counts = self._file.counts
        _say(f"{summary} {counts.describe()}".strip())
        if strict and counts.has_unreadable:
            raise SystemExit(1)


def _say(line: str) -> None:
    print(inert_text(line), file=sys.stderr)
