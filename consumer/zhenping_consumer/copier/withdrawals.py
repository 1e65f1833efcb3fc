"""Finds, among the reviews that raised no alert, the few that end an earlier one."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import chain
from time import monotonic

from zhenping_alerts.progress import Offsets, reached
from zhenping_alerts.store import AlertStore
from zhenping_alerts.versions import Source
from zhenping_consumer.copier.records import read_cleared
from zhenping_runtime.kafka import Partition, Record
from zhenping_schemas import Withdrawal

ROUND_SECONDS = 0.25
ROUND_BYTES = 2 << 20


class Rounds:
    """Holds records of the cleared topic back until Redis has every alert that came before them."""

    def __init__(self, alert_ends: Callable[[], Offsets], start: dict[Partition, int]) -> None:
        self._alert_ends = alert_ends
        self._gathered: list[Record] = []
        self._bytes = 0
        self._held: list[Record] = []
        self._goal: Offsets | None = None
        self._closed_at = 0.0
        self.positions = start

    @property
    def full(self) -> bool:
        return self._bytes >= ROUND_BYTES

    def add(self, record: Record) -> None:
        self._gathered.append(record)
        self._bytes += len(record.value or b"")

    def ready(self, read_to: dict[Partition, int], copied: Offsets) -> list[Record] | None:
        """The records before `positions`, once they can be looked up."""
        due = self.full or monotonic() >= self._closed_at + ROUND_SECONDS
        if self._goal is None and read_to != self.positions and due:
            self._held, self._gathered, self._bytes = self._gathered, [], 0
            self.positions, self._closed_at = read_to, monotonic()
            # Asked after these records were read, so the ends lie past every earlier alert.
            self._goal = self._alert_ends()
        if self._goal is None or not reached(copied, self._goal):
            return None
        held, self._held, self._goal = self._held, [], None
        return held


def find_withdrawals(
    records: Iterable[Record], store: AlertStore
) -> list[tuple[Withdrawal, Source]]:
    batches = list(filter(None, map(read_cleared, records)))
    versions = store.versions(list(chain.from_iterable(each.review_ids for each in batches)))
    latest = {review_id: known.source for review_id, known in versions.items() if known.digest}
    found = {}
    for cleared in batches if latest else ():
        for row, review_id in enumerate(cleared.review_ids):
            if review_id in latest and cleared.source(row).is_after(latest[review_id]):
                latest[review_id] = cleared.source(row)
                found[review_id] = Withdrawal(
                    review_id=review_id,
                    withdrawn="deleted" if cleared.deleted[row] else "edited",
                    withdrawn_at=datetime.now(UTC),
                )
    return [(withdrawal, latest[review_id]) for review_id, withdrawal in found.items()]
