"""Scores a file into the store, for `zhenping import` and an upload alike."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from zhenping import Scorer
from zhenping.settings import ScoringSettings
from zhenping_files import ReviewFile
from zhenping_files.file_scoring import distinct_verdicts
from zhenping_store import Store
from zhenping_store.intake import Added


def import_file(
    store: Store, path: Path, file: ReviewFile, scoring: Scorer | ScoringSettings
) -> Iterator[Added]:
    """Yields the totals so far after each batch, which is then durable. `file` reads `path`."""
    add, total = store.adder(_digest(path)), Added()
    for verdicts in distinct_verdicts(file, scoring):
        yield (total := total.plus(add(verdicts)))
    store.spikes.refresh()


def _digest(path: Path) -> str | None:
    """None for a pipe, which can be read only once."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
