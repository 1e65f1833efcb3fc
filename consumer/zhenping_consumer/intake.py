"""The group's side of the scoring loop: gathers records, and knows which topic they are from."""

import gc
import time
from bisect import bisect_left
from contextlib import suppress
from itertools import accumulate

from zhenping_consumer.notes import Note
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import (
    Admin,
    KafkaError,
    Offset,
    Partition,
    Record,
    open_consumer,
    size_of,
)
from zhenping_runtime.kafka.tracker import TopicRecreatedError, TopicTracker

BATCH_BYTES = 2 << 20
# Records come in small helpings, so that the bytes can be counted between them.
POLL_RECORDS = 100
# Exceptions can leave buffers in cycles, and batches make too few objects to start a collection.
COLLECT_AFTER_BYTES = 16 << 20
GATHER_SECONDS = 0.005


class Intake:
    """Each call may raise KafkaError, and `rewind` is the way to go on after one."""

    def __init__(self, settings: ConsumerSettings, admin: Admin) -> None:
        self._settings, self._admin = settings, admin
        self._tracker = TopicTracker(admin, settings.topic_input)
        self._uncollected_bytes = 0
        self._surplus: list[Record] = []
        # Asked before anything is read, so while it holds, all that was read is of this topic.
        self.topic_id = admin.topic_id(settings.topic_input)
        self.consumer = open_consumer(settings, settings.kafka_group)
        self.consumer.subscribe(settings.topic_input)

    def gather(self, timeout: float, limit: int) -> tuple[list[Record], bool]:
        """Records that were read under the present membership, and whether more may be waiting."""
        if self._uncollected_bytes > COLLECT_AFTER_BYTES:
            self._uncollected_bytes = 0
            gc.collect()
        records, self._surplus = self._surplus, []
        timeout = 0 if records else timeout
        size, deadline, membership = bytes_in(records), None, self.consumer.membership
        while len(records) < limit and size < BATCH_BYTES:
            polled = self.consumer.poll(timeout, POLL_RECORDS)
            if self.consumer.membership is not membership:
                return polled, False
            if not polled:
                return records, False
            records += polled
            size += (added := bytes_in(polled))
            self._uncollected_bytes += added
            deadline = deadline or time.monotonic() + GATHER_SECONDS
            timeout = max(0, deadline - time.monotonic())
        if size > 2 * BATCH_BYTES:
            # One helping of long reviews, well compressed, can be many batches.
            sizes = list(accumulate(bytes_in([record]) for record in records))
            end = bisect_left(sizes, BATCH_BYTES) + 1
            records, self._surplus = records[:end], records[end:]
        return records, True

    def offsets(self, held: list[Record]) -> dict[Partition, int]:
        """Just past the records that were gathered, but for the last ones, which are `held`."""
        offsets = self.consumer.positions()
        for record in reversed(held + self._surplus):
            offsets[record.topic, record.partition] = record.offset
        return offsets

    def verify(self, records: list[Record], offsets: dict[Partition, int]) -> None:
        """Before `records` are delivered: reports a loss, and raises if the topic was made anew."""
        self._tracker.verify(records, {number: at for (_, number), at in offsets.items()})

    def mend_offsets(self) -> bool:
        """Replaces committed offsets that no longer hold. If it returns True, `rewind`."""
        committed = self.consumer.committed()
        stored = {
            number: (offset, Note.read(note).topic_id)
            for (_, number), (offset, note) in committed.items()
        }
        resumed = self._tracker.resume(stored)
        topic = self._settings.topic_input
        if self._tracker.topic_id != self.topic_id:
            raise TopicRecreatedError(f"topic {topic} was made anew")
        mended = {
            (topic, number): Offset(offset, str(Note(0, self.topic_id)))
            for number, offset in resumed.items()
            if offset != stored[number][0]
        }
        if mended:
            self.consumer.commit(mended)
        return bool(mended)

    def rewind(self) -> None:
        """Goes back to the committed offsets."""
        settings, self._surplus = self._settings, []
        if (topic_id := self._admin.topic_id(settings.topic_input)) != self.topic_id:
            # The clients keep the old topic's positions and leaders.
            old, self.consumer = self.consumer, open_consumer(settings, settings.kafka_group)
            old.close()
            self.topic_id = topic_id
            self.consumer.subscribe(settings.topic_input)
        else:
            self.mend_offsets()
            self.consumer.rewind()

    def idle(self, seconds: float) -> None:
        """Polls with its partitions paused, which keeps the membership and reads nothing."""
        try:
            self.consumer.pause(self.consumer.assignment())
            self.consumer.poll(seconds)
        except KafkaError:
            time.sleep(seconds)

    def resume(self) -> None:
        with suppress(KafkaError):
            self.consumer.resume(self.consumer.assignment())

    def close(self) -> None:
        self.consumer.close()


def bytes_in(records: list[Record]) -> int:
    return sum([size_of(key, value, headers) for _, _, _, _, key, value, headers in records])
