"""The latest versions that raised no alert, in a fixed amount of memory."""

from collections import OrderedDict
from collections.abc import Collection, Iterator

import numpy as np
from numpy.typing import NDArray

from zhenping_consumer.alert_records import ClearedReview, read_cleared
from zhenping_runtime.kafka import Record

REVIEWS = 250_000
BYTES = 16 << 20
_RECORD_OVERHEAD = 400


class RecentlyCleared:
    """Keeps records of the cleared topic as they came, and finds them by their ids' hashes."""

    def __init__(self) -> None:
        self.forgotten: dict[int, int] = {}
        """By partition, the offset before which it has let records go."""
        # A ring with a slot for each review. Reviews are numbered as they are added, and a record
        # goes by the number of its first.
        self._hashes = np.zeros(REVIEWS, np.int64)
        self._numbers = np.zeros(REVIEWS, np.int64)
        self._records: OrderedDict[int, Record] = OrderedDict()
        self._added = self._bytes = 0

    def add(self, record: Record, review_ids: list[str]) -> None:
        if not review_ids:
            return
        first, self._added = self._added, self._added + len(review_ids)
        slots = np.arange(first, self._added) % len(self._hashes)
        self._hashes[slots] = _hashes_of(review_ids)
        self._numbers[slots] = first
        self._records[first] = record
        self._bytes += _size(record)
        oldest_slot = self._added - len(self._hashes)
        while self._records and (self._bytes > BYTES or next(iter(self._records)) < oldest_slot):
            _, oldest = self._records.popitem(last=False)
            self._bytes -= _size(oldest)
            known = self.forgotten.get(oldest.partition, 0)
            self.forgotten[oldest.partition] = max(known, oldest.offset + 1)

    def find(self, review_ids: Collection[str]) -> Iterator[ClearedReview]:
        if not review_ids:
            return
        wanted, hashes = _hashes_of(review_ids), self._hashes[: self._added]
        # A table of 16 bits passes few of the others, at a tenth of the cost of `isin` on all.
        table = np.zeros(1 << 16, bool)
        table[wanted.astype(np.uint16)] = True
        slots = np.flatnonzero(table.take(hashes.astype(np.uint16)))
        for number in np.unique(self._numbers[slots[np.isin(hashes[slots], wanted)]]).tolist():
            if (record := self._records.get(number)) and (cleared := read_cleared(record)):
                yield from cleared.reviews(review_ids)


def _hashes_of(review_ids: Collection[str]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, review_ids), np.int64, len(review_ids))


def _size(record: Record) -> int:
    return len(record.value or b"") + _RECORD_OVERHEAD
