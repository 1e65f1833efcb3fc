"""Notices what Kafka's clients pass over in silence: a topic made anew, and removed records."""

from collections import Counter
from collections.abc import Mapping, Sequence

import structlog

from zhenping_runtime import metrics
from zhenping_runtime.kafka.admin import Admin
from zhenping_runtime.kafka.interface import KafkaError, Record

log = structlog.get_logger()


class TopicRecreatedError(KafkaError):
    """What was read since the last check may be of either topic. Drop it, and `resume`."""


class TopicTracker:
    """Follows one reader through one topic. Offsets go by partition number.

    Each call blocks for the brokers, and may raise KafkaError.
    """

    def __init__(self, admin: Admin, topic: str, markers: int = 0) -> None:
        """`markers` offsets of each read are taken for transactions' ends, with no more asked."""
        self._markers = markers
        self.topic_id: str | None = None
        self._admin, self._topic = admin, topic
        self._next: dict[int, int] = {}
        self._reported: dict[tuple[str | None, int], int] = {}
        self._lost = metrics.LOST_RECORDS.labels(topic)
        self._recreated = metrics.TOPICS_RECREATED.labels(topic)

    def resume(self, stored: Mapping[int, tuple[int, str | None]]) -> dict[int, int]:
        """Where to go on from `stored`, whose offsets each come with the id of their topic."""
        known, self.topic_id = self.topic_id, self._admin.topic_id(self._topic)
        ends = self._admin.end_offsets(self._topic)
        stale = {
            number
            for number, (offset, topic_id) in stored.items()
            if (
                topic_id != self.topic_id
                if topic_id and self.topic_id
                else offset > ends.get((self._topic, number), 0)
            )
        }
        if stale or known not in (None, self.topic_id):
            log.warning("a topic was made anew, and is read from its start", topic=self._topic)
            self._recreated.inc()
        self._next = {
            number: 0 if number in stale else offset
            for number, (offset, _) in stored.items()
            if (self._topic, number) in ends
        }
        for (_, number), start in self._admin.start_offsets(self._topic).items():
            if start > self._next.get(number, start):
                self._report_loss(number, range(self._next[number], start), 0)
                self._next[number] = start
        return dict(self._next)

    def verify(self, records: Sequence[Record], positions: Mapping[int, int]) -> None:
        """Call it between reading and using `records`, which brought the reader to `positions`."""
        moves = {n: range(self._next[n], to) for n, to in positions.items() if n in self._next}
        went_back = any(move.stop < move.start for move in moves.values())
        topic_id = self._admin.topic_id(self._topic)
        if topic_id != self.topic_id or (went_back and topic_id is None):
            raise TopicRecreatedError(f"topic {self._topic} was made anew")
        if went_back:
            log.error("the brokers lost the end of a partition", topic=self._topic)
        read = Counter([record.partition for record in records])
        # Transactions and compaction leave gaps too, but none before a partition's start.
        if gaps := {n: move for n, move in moves.items() if len(move) > read[n] + self._markers}:
            starts = self._admin.start_offsets(self._topic)
            for number, move in gaps.items():
                gone = range(move.start, min(move.stop, starts.get((self._topic, number), 0)))
                in_time = sum(r.partition == number and r.offset in gone for r in records if gone)
                self._report_loss(number, gone, in_time)
        self._next |= positions

    def passes_only_markers(self, positions: Mapping[int, int]) -> bool:
        """For a read with no records. If so it needs no `verify`, and this one does not block."""
        steps = (to - self._next.get(number, to) for number, to in positions.items())
        if only_markers := all(0 <= step <= self._markers for step in steps):
            self._next |= positions
        return only_markers

    def _report_loss(self, number: int, gone: range, read_in_time: int) -> None:
        # A reader that starts over meets the same loss again.
        since = max(gone.start, self._reported.get((self.topic_id, number), 0))
        if (lost := gone.stop - since - read_in_time) > 0:
            self._reported[self.topic_id, number] = gone.stop
            self._lost.inc(lost)
            log.error(
                "records were lost: Kafka removed them before they were read. "
                "Raise the topic's retention, and send them again",
                topic=self._topic,
                partition=number,
                lost=lost,
                from_offset=since,
                to_offset=gone.stop,
            )
