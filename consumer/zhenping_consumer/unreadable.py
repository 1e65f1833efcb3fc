"""Counts the optional fields that could not be read. Their reviews get verdicts all the same."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from operator import attrgetter

import structlog

from zhenping_consumer import metrics
from zhenping_schemas import Review

SUMMARY_SECONDS = 60

FieldCounts = Counter[tuple[str, str]]
"""By a field's name and an outcome, `read` or `unreadable`."""

log = structlog.get_logger()


def count_fields(reviews: Sequence[Review], also: frozenset[str] = frozenset()) -> FieldCounts:
    """For the fields in `also` and those that were unreadable. To count all would cost too much."""
    counts: FieldCounts = Counter(
        [(field, "unreadable") for review in reviews for field in review.unreadable]
    )
    for field in also | {field for field, _ in counts}:
        counts[field, "read"] = len(reviews) - list(map(attrgetter(field), reviews)).count(None)
    return counts


class UnreadableFields:
    """Feeds the metric, and logs one line a minute at most."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._unlogged: Counter[str] = Counter()
        self._log_at = -math.inf

    def add(self, counts: FieldCounts) -> None:
        for (field, outcome), count in counts.items():
            metrics.FIELDS.labels(field, outcome).inc(count)
            if outcome == "unreadable":
                self._unlogged[field] += count
        if self._clock() >= self._log_at:
            self.log()

    def log(self) -> None:
        if self._unlogged:
            log.warning("unreadable values were left empty", fields=dict(self._unlogged))
            self._unlogged, self._log_at = Counter(), self._clock() + SUMMARY_SECONDS
