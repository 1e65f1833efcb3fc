"""Scores a file in order and in constant memory, on every core once the file proves large."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from zhenping import Scorer
from zhenping_files import BadRow, FileError, ReviewFile
from zhenping_files.cells import RowReader
from zhenping_files.formats import Renderer
from zhenping_files.rows import Chunk

# A worker takes about as long to start as this many chunks take to score.
_CHUNKS_BEFORE_WORKERS = 10
# More than a chunk makes. They form no cycles, so collecting in mid-chunk would find nothing.
_OBJECTS_BEFORE_COLLECTING = 200_000


class Part(NamedTuple):
    rendered: Any
    reviews: int
    alerts: int
    bad_rows: list[BadRow]


@dataclass(frozen=True)
class _Job:
    row_reader: RowReader
    output: Renderer

    def run(self, scorer: Scorer, chunk: Chunk) -> Part:
        rows, bad_rows = self.row_reader.read_chunk(chunk)
        verdicts = scorer.score_records([row.review for row in rows])
        alerts = sum("fake_positive" in verdict["flags"] for verdict in verdicts)
        rendered = self.output.render(list(zip(rows, verdicts, strict=True)))
        return Part(rendered, len(rows), alerts, bad_rows)


def score_file(
    file: ReviewFile, output: Renderer, model: Path | None, jobs: int | None
) -> Iterator[Part]:
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    job, scorer, chunks = _Job(file.row_reader, output), Scorer(model), file.chunks()
    for number, chunk in enumerate(chunks):
        if number == _CHUNKS_BEFORE_WORKERS and (workers := jobs or _cores()) > 1:
            yield from _in_workers(job, chain([chunk], chunks), model, workers)
        else:
            yield job.run(scorer, chunk)


def _cores() -> int:
    """Unlike the standard library's counts, this one knows of a container's CPU quota."""
    from loky import cpu_count

    return int(cpu_count())


def _in_workers(
    job: _Job, chunks: Iterator[Chunk], model: Path | None, jobs: int
) -> Iterator[Part]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (job, model)) as pool:
        try:
            # Executor.map would read the whole file ahead.
            waiting = deque(pool.submit(_work, chunk) for chunk in islice(chunks, 2 * jobs))
            while waiting:
                part = waiting.popleft().result()
                waiting.extend(pool.submit(_work, chunk) for chunk in islice(chunks, 1))
                yield part
        except BrokenProcessPool:
            raise FileError("a scoring process died. If memory ran out, lower --jobs.") from None


_worker: tuple[_Job, Scorer]


def _start_worker(job: _Job, model: Path | None) -> None:
    global _worker
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker = job, Scorer(model)


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(chunk: Chunk) -> Part:
    job, scorer = _worker
    return job.run(scorer, chunk)
