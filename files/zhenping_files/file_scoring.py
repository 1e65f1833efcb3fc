"""Scores a file in order and in constant memory, on every core once the file proves large."""

import gc
import os
import signal
import threading
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, NamedTuple

from zhenping import Scorer
from zhenping.rules import Record
from zhenping.settings import ScoringSettings
from zhenping_files.cells import RowReader
from zhenping_files.formats import Renderer
from zhenping_files.layout import Layout
from zhenping_files.reader import ReviewFile
from zhenping_files.repeats import Fingerprint, Fingerprints, Repeats
from zhenping_files.rows import BadRow, Chunk, FileError, Scored
from zhenping_schemas.values import is_blank

# A worker takes about as long to start as this many chunks take to score.
_CHUNKS_BEFORE_WORKERS = 10
# More than a chunk makes. They form no cycles, so collecting in mid-chunk would find nothing.
_OBJECTS_BEFORE_COLLECTING = 200_000


def score_file(
    file: ReviewFile, output: Renderer, scoring: Scorer | ScoringSettings, jobs: int | None = None
) -> Iterator[Any]:
    """Each row's verdict, rendered a chunk at a time. Keeps `file.counts`.

    A Scorer works in the caller's thread. Given settings, a large file gets `jobs` processes.
    """
    for part in _parts(file, output, scoring, jobs):
        file.counts.reviews += part.reviews
        file.counts.alerts += part.alerts
        yield part.rendered
    file.require_reviews()


def distinct_verdicts(
    file: ReviewFile, scoring: Scorer | ScoringSettings, jobs: int | None = None
) -> Iterator[list[Record]]:
    """As `score_file`, but each review once, under an id that no other file's review has.

    A review that the file repeats with a change, such as a follow-up, comes again under its id.
    """
    counts = file.counts
    with Repeats(counts) as repeats:
        output = _ToBeStored(file.layout, Fingerprints(file.layout), file.row_reader)
        for part in _parts(file, output, scoring, jobs):
            verdicts = []
            for fingerprint, verdict in part.rendered:
                if review_id := repeats.review_id(fingerprint):
                    verdict["review_id"] = review_id
                    verdicts.append(verdict)
                    counts.alerts += bool(verdict["alert"]) and repeats.is_first_alert(fingerprint)
            yield verdicts
    file.require_reviews()


@dataclass(frozen=True)
class _ToBeStored:
    layout: Layout
    fingerprints: Fingerprints
    row_reader: RowReader

    def render(self, scored: Scored) -> list[tuple[Fingerprint, Record]]:
        for row, verdict in scored:
            extra = self.row_reader.passed_through(row)
            # With no order, staff have nothing else to find the buyer by.
            if verdict["alert"] and not row.review.order_id:
                author = self.layout.author(row.fields)
                extra = extra if is_blank(author) else {"author": author} | extra
            if extra:
                verdict["extra"] = extra
        return [(self.fingerprints.of(row), verdict) for row, verdict in scored]


class _Part(NamedTuple):
    rendered: Any
    reviews: int
    alerts: int
    bad_rows: list[BadRow]
    unreadable: Counter[str]


@dataclass(frozen=True)
class _Job:
    row_reader: RowReader
    output: Renderer

    def run(self, scorer: Scorer, chunk: Chunk) -> _Part:
        rows, bad_rows, unreadable = self.row_reader.read_chunk(chunk)
        verdicts = scorer.score_records([row.review for row in rows])
        alerts = sum(verdict["alert"] is not None for verdict in verdicts)
        rendered = self.output.render(list(zip(rows, verdicts, strict=True)))
        return _Part(rendered, len(rows), alerts, bad_rows, unreadable)


def _parts(
    file: ReviewFile, output: Renderer, scoring: Scorer | ScoringSettings, jobs: int | None
) -> Iterator[_Part]:
    job = _Job(file.row_reader, output)
    if isinstance(scoring, Scorer):
        parts: Iterator[_Part] = (job.run(scoring, chunk) for chunk in file.chunks())
    else:
        parts = _on_every_core(job, file.chunks(), scoring, jobs)
    for part in parts:
        file.counts.leave_out(part.bad_rows)
        file.counts.unreadable += part.unreadable
        yield part


def _on_every_core(
    job: _Job, chunks: Iterator[Chunk], settings: ScoringSettings, jobs: int | None
) -> Iterator[_Part]:
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    scorer = Scorer.from_settings(settings)
    # Only these fields: the whole settings hold secrets, and would make a worker import the rest.
    settings = ScoringSettings(
        **{key: getattr(settings, key) for key in ScoringSettings.model_fields}
    )
    for number, chunk in enumerate(chunks):
        if number == _CHUNKS_BEFORE_WORKERS and (workers := jobs or _cores()) > 1:
            del scorer  # Its memory then holds the workers' results, so the peak does not rise.
            yield from _in_workers(job, chain([chunk], chunks), settings, workers)
            return
        yield job.run(scorer, chunk)


def _cores() -> int:
    """Unlike the standard library's counts, this one knows of a container's CPU quota."""
    from loky import cpu_count

    return int(cpu_count())


def _in_workers(
    job: _Job, chunks: Iterator[Chunk], settings: ScoringSettings, jobs: int
) -> Iterator[_Part]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    with ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, (job, settings)) as pool:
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


def _start_worker(job: _Job, settings: ScoringSettings) -> None:
    global _worker
    gc.set_threshold(_OBJECTS_BEFORE_COLLECTING)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _worker = job, Scorer.from_settings(settings)


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _work(chunk: Chunk) -> _Part:
    job, scorer = _worker
    return job.run(scorer, chunk)
