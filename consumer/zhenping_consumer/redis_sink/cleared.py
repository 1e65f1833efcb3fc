"""The sink's way through the cleared topic.

A version that raised no alert may be scored before the older one that does, when the two lie in
different partitions. So it is looked up in Redis at once, and it is settled, and its offset
committed, only when the input that was waiting then is scored and in Redis too. Until then it waits
in memory for its late alert. What memory has no room for is read from the topic a second time.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from zhenping_alerts.progress import Offsets, reached
from zhenping_consumer.alert_records import Cleared, read_cleared
from zhenping_consumer.notes import Note
from zhenping_consumer.redis_sink.recent import RecentlyCleared
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, KafkaError, Offset, Partition, Position, TopicReader

ROUND_SECONDS = 0.25
# How often it asks whether a backlog is scored.
BACKLOG_SECONDS = 1
ROUND_REVIEWS = 20_000
POLL_RECORDS = 50
# A new start goes back this far, for versions that come later than any backlog explains.
RECALLED_OFFSETS = 2000


@dataclass
class _Checkpoint:
    offsets: Mapping[int, int]
    input_ends: dict[Partition, int]
    alert_ends: Offsets | None = None
    """Asked once the input is scored up to its ends."""
    read_again: bool = False


class ClearedTopic:
    """Each call may raise KafkaError."""

    def __init__(
        self, settings: ConsumerSettings, admin: Admin, alert_ends: Callable[[], Offsets]
    ) -> None:
        self.recent = RecentlyCleared()
        self._settings, self._admin, self._alert_ends = settings, admin, alert_ends
        self._topic, self._group = settings.topic_cleared, settings.kafka_copier_group
        self.topic_id = admin.topic_id(self._topic)
        starts, ends = admin.start_offsets(self._topic), admin.end_offsets(self._topic)
        self._settled = {
            at[1]: offset
            for at, (offset, note) in admin.committed(self._group, self._topic).items()
            if Note.read(note).topic_id in (None, self.topic_id) and offset <= ends.get(at, 0)
        }
        recalled = {
            number: min(offset, max(offset - RECALLED_OFFSETS, starts[self._topic, number]))
            for number, offset in self._settled.items()
        }
        self.reader = TopicReader(settings, self._topic, Position(self.topic_id, recalled))
        self._checkpoint: _Checkpoint | None = None
        self._round_at = self._settle_at = 0.0
        self._start_over()

    def _start_over(self) -> None:
        self._gathered: list[Cleared] = []
        self._reviews = 0
        self._round: tuple[list[Cleared], Mapping[int, int], Offsets] | None = None
        self._looked_up: Mapping[int, int] = {}

    def read(self) -> None:
        """Takes what has come, without waiting, until a round is full."""
        while self._reviews < ROUND_REVIEWS and (records := self.reader.poll(0, POLL_RECORDS)):
            for record in records:
                if cleared := read_cleared(record):
                    self.recent.add(record, cleared.review_ids)
                    self._gathered.append(cleared)
                    self._reviews += len(cleared.review_ids)

    def look_up(self, copied: Offsets, withdraw: Callable[[list[Cleared]], None]) -> None:
        """Passes on a round of records, once Redis has all that the alerts topic had by then."""
        read_to = self.reader.position.offsets
        due = self._reviews >= ROUND_REVIEWS or monotonic() >= self._round_at
        if self._round is None and read_to != self._looked_up and due:
            self._round = self._gathered, read_to, self._alert_ends()
            self._gathered, self._reviews, self._round_at = [], 0, monotonic() + ROUND_SECONDS
        if self._round and reached(copied, self._round[2]):
            withdraw(self._round[0])
            self._looked_up, self._round = self._round[1], None
        if monotonic() >= self._settle_at:
            self._settle_at = monotonic() + ROUND_SECONDS
            with suppress(KafkaError):  # Trouble with the input topic must not hold alerts up.
                self._settle(copied)

    def commit(self) -> None:
        note = str(Note(topic_id=self.topic_id))
        if settled := {(self._topic, n): Offset(at, note) for n, at in self._settled.items()}:
            self._admin.commit(self._group, settled)

    def _settle(self, copied: Offsets) -> None:
        settings = self._settings
        if self._checkpoint is None:
            if _within(self._looked_up, self._settled):
                return
            ends = self._admin.end_offsets(settings.topic_input)
            self._checkpoint = _Checkpoint(self._looked_up, ends)
        checkpoint = self._checkpoint
        if checkpoint.alert_ends is None:
            unread = self._admin.unread(settings.kafka_group, settings.topic_input)
            if any(left.start < checkpoint.input_ends.get(at, 0) for at, left in unread.items()):
                self._settle_at = monotonic() + BACKLOG_SECONDS
                return
            checkpoint.alert_ends = self._alert_ends()
        if not reached(copied, checkpoint.alert_ends):
            return
        if not checkpoint.read_again and not _within(self.recent.forgotten, self._settled):
            checkpoint.read_again = True
            self.reader.seek(Position(self.topic_id, dict(self._settled)))
            self._start_over()
        elif _within(checkpoint.offsets, self._looked_up):
            for number, offset in checkpoint.offsets.items():
                self._settled[number] = max(offset, self._settled.get(number, 0))
            self.commit()
            self._checkpoint = None


def _within(offsets: Mapping[int, int], limits: Mapping[int, int]) -> bool:
    return all(offset <= limits.get(number, 0) for number, offset in offsets.items())
