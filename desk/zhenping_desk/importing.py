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

# The mark that stands while any process imports. It ends by itself if that process dies.
IMPORTING = "importing"
_BATCH_SECONDS = 15


def import_file(
    store: Store, path: Path, file: ReviewFile, scoring: Scorer | ScoringSettings
) -> Iterator[Added]:
    """Yields the totals so far after each batch, which is then durable. `file` reads `path`."""
    importing = store.importing(_digest(path))
    try:
        for verdicts in (chunks := distinct_verdicts(file, scoring)):
            store.marks.set(IMPORTING, seconds=_BATCH_SECONDS)
            # Two chunks share most of the index pages that a commit writes.
            yield importing.add(verdicts + next(chunks, []))
        yield importing.finish()
    finally:
        store.marks.drop(IMPORTING)


def _digest(path: Path) -> str | None:
    """None for a pipe, which can be read only once."""
    if not path.is_file():
        return None
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
