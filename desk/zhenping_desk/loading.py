"""Loads an upload in the background. Its progress is in the store, for any replica to show."""

import secrets
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event, Lock
from typing import Literal

import structlog
from pydantic import BaseModel

from zhenping_desk.desk import Desk
from zhenping_desk.importing import import_file
from zhenping_desk.problems import Problem
from zhenping_files import FileError, ReviewFile
from zhenping_store import Store, StoreUnavailable
from zhenping_store.intake import Added

_KEPT_SECONDS = 86_400
# A load that has said nothing for this long ended with its process.
_SILENT_SECONDS = 180
_BAD_ROWS = 10

log = structlog.get_logger()


class Progress(BaseModel):
    name: str
    state: Literal["loading", "done", "failed", "interrupted"] = "loading"
    at: float = 0
    fraction: float | None = None
    added: Added = Added()
    reviews: int = 0
    alerts: int = 0
    merged: int = 0
    left_out: int = 0
    bad_rows: list[str] = []
    unreadable: dict[str, int] = {}
    error: str = ""


def progress_of(store: Store, key: str) -> Progress | None:
    if not (stored := store.marks.get(f"upload {key}")):
        return None
    progress = Progress.model_validate_json(stored)
    if progress.state == "loading" and time.time() - progress.at > _SILENT_SECONDS:
        progress.state = "interrupted"
    return progress


class Loader:
    """One file at a time, so that uploads leave the pages some of the processor."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._thread = ThreadPoolExecutor(1, "zhenping-upload")
        self._busy, self._stop = Lock(), Event()

    def start(self, path: Path, name: str, open_file: Callable[[], ReviewFile]) -> str:
        """Returns the key of its progress. From then on, the file's folder is the loader's."""
        key, progress = secrets.token_hex(8), Progress(name=name)
        self._save(key, progress)
        if not self._busy.acquire(blocking=False):
            raise Problem(409, "upload_busy")
        self._thread.submit(self._run, key, progress, path, open_file)
        return key

    def close(self) -> None:
        """A load ends after its current batch."""
        self._stop.set()
        self._thread.shutdown()

    def _run(
        self, key: str, progress: Progress, path: Path, open_file: Callable[[], ReviewFile]
    ) -> None:
        try:
            with open_file() as file:
                self._load(key, progress, path, file)
        except FileError as error:
            progress.state, progress.error = "failed", str(error)
        except Exception as error:
            # Its message might quote a review.
            log.error("an upload was interrupted", reason=type(error).__name__)
            progress.state = "interrupted"
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)
            self._busy.release()
        with suppress(StoreUnavailable):
            self._save(key, progress)

    def _load(self, key: str, progress: Progress, path: Path, file: ReviewFile) -> None:
        counts = file.counts
        for added in import_file(self._desk.store, path, file, self._desk.scorer):
            progress.fraction = min(1, file.position / file.size) if file.size else None
            progress.added, progress.reviews, progress.alerts = added, counts.reviews, counts.alerts
            progress.merged, progress.left_out = counts.merged, counts.left_out
            progress.bad_rows = list(map(str, counts.bad_rows[:_BAD_ROWS]))
            progress.unreadable = dict(counts.unreadable)
            if self._stop.is_set():
                progress.state = "interrupted"
                return
            self._save(key, progress)
        progress.state = "done"

    def _save(self, key: str, progress: Progress) -> None:
        progress.at = time.time()
        self._desk.store.marks.set(f"upload {key}", progress.model_dump_json(), _KEPT_SECONDS)
