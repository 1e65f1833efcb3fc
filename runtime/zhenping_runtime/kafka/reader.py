"""Reads a whole topic for a sink, which stores its position together with what it made."""

import time
from collections.abc import Mapping
from typing import NamedTuple

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.admin import Admin
from zhenping_runtime.kafka.interface import Consumer, KafkaError, Record
from zhenping_runtime.kafka.librdkafka.consumer import LibrdkafkaConsumer
from zhenping_runtime.kafka.settings import KafkaSettings
from zhenping_runtime.kafka.tracker import TopicRecreatedError, TopicTracker


class Position(NamedTuple):
    """How far a topic was read. The default is its beginning."""

    topic_id: str | None = None
    offsets: Mapping[int, int] = {}
    """The next offset to read, by partition."""


class TopicReader:
    """Reads committed records, joins no group and commits nothing. Use it from one thread.

    It takes in added partitions, starts over on a topic that was made anew, and logs and counts
    records that were removed unread. After a KafkaError, the next call goes on from `position`.
    """

    def __init__(self, settings: KafkaSettings, topic: str, position: Position) -> None:
        self.position = position
        """Just past the records that were returned. It also moves with none, over markers."""
        self._settings, self._topic = settings, topic
        self._admin = Admin(settings)
        self._tracker = TopicTracker(self._admin, topic, markers=1)
        self._consumer: Consumer | None = None
        self._verify_at = 0.0

    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        """Blocks until there is a record, for `timeout` seconds and a round trip to the brokers."""
        try:
            return self._poll(timeout, limit)
        except KafkaError as error:
            self._disconnect()
            if isinstance(error, TopicRecreatedError):
                return []
            raise

    def connect(self) -> Position:
        """Where reading begins, which `poll` would find out by itself."""
        if self._consumer is None:
            self._connect()
        return self.position

    def seek(self, position: Position) -> None:
        self._disconnect()
        self.position = position

    def lag(self) -> int:
        """The offsets between `position` and the topic's end. Asks the brokers."""
        topic_id, offsets = self.position
        if topic_id != self._admin.topic_id(self._topic):
            offsets = {}
        starts = self._admin.start_offsets(self._topic)
        return sum(
            max(0, end - max(offsets.get(at[1], 0), starts.get(at, 0)))
            for at, end in self._admin.end_offsets(self._topic).items()
        )

    def close(self) -> None:
        self._disconnect()
        self._admin.close()

    def _poll(self, timeout: float, limit: int) -> list[Record]:
        consumer = self._consumer or self._connect()
        records = consumer.poll(timeout, limit)
        if len(records) == 1 < limit:  # A wait ends at the first record of a fetch.
            records += consumer.poll(0, limit - 1)
        offsets = {number: at for (_, number), at in consumer.positions().items()}
        is_due = time.monotonic() >= self._verify_at
        if records or is_due or not self._tracker.passes_only_markers(offsets):
            self._tracker.verify(records, offsets)
        if is_due:
            self._verify_at = time.monotonic() + tuning.VERIFY_SECONDS
            if len(self._admin.partitions(self._topic)) > len(offsets):
                self._disconnect()
        self.position = Position(self._tracker.topic_id, offsets)
        return records

    def _connect(self) -> Consumer:
        topic_id, stored = self.position
        resumed = self._tracker.resume({number: (at, topic_id) for number, at in stored.items()})
        starts = self._admin.start_offsets(self._topic)
        offsets = {number: resumed.get(number, start) for (_, number), start in starts.items()}
        # As for Admin, librdkafka serves both clients: it reads for a fraction of the CPU.
        self._consumer = LibrdkafkaConsumer(self._settings, self._settings.kafka_group)
        self._consumer.assign({(self._topic, number): at for number, at in offsets.items()})
        self.position = Position(self._tracker.topic_id, offsets)
        self._verify_at = time.monotonic() + tuning.VERIFY_SECONDS
        return self._consumer

    def _disconnect(self) -> None:
        if self._consumer:
            self._consumer.close()
            self._consumer = None
