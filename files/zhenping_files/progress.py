"""Tells the user how far a file has got, and which rows were left out."""

import sys
from collections.abc import Iterable
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from zhenping_files.inert import inert_text
from zhenping_files.reader import ReviewFile
from zhenping_files.rows import BadRow, FileError


class FileProgress:
    """All on standard error. The bar shows only on a terminal."""

    def __init__(self, file: ReviewFile, bar: bool = True) -> None:
        self.good = self.bad = 0
        self._file = file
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
        self._bar.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.stop()

    def advance(self, good: int, bad_rows: Iterable[BadRow]) -> None:
        self.good += good
        for row in bad_rows:
            self.bad += 1
            print(inert_text(f"{self._file.name}: {row}"), file=sys.stderr)
        self._bar.update(self._task, completed=self._file.position, reviews=self.good)

    def require_reviews(self) -> None:
        if self.bad and not self.good:
            raise FileError(f"{self._file.name}: none of its rows could be read.")

    def finish(self, summary: str, strict: bool) -> None:
        left_out = f" Bad rows left out: {self.bad:,}." if self.bad else ""
        print(summary + left_out, file=sys.stderr)
        if strict and self.bad:
            raise SystemExit(1)
