"""Hands kafka-python's producer whole batches, at a fifth of the cost of `send` for each record.

This is the only use of its private parts, and the reason that its minor version is pinned.
"""

import random
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from kafka import KafkaProducer, TopicPartition
from kafka.partitioner.default import murmur2
from kafka.producer.producer_batch import ProducerBatch
from kafka.record.memory_records import MemoryRecordsBuilder

from zhenping_runtime.kafka.interface import Message

_RECORD_FORMAT = 2
_ENOUGH_FOR_AN_ARRAY = 50


class BatchProducer(KafkaProducer):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # The halves of a split batch would report to futures that nobody holds.
        self._sender._can_split = lambda *_: False
        # It is not passed on, and each topic's first write would wait 100 ms for its partitions.
        self._metadata.config["retry_backoff_ms"] = self.config["retry_backoff_ms"]

    def send_all(self, messages: Sequence[Message]) -> list[ProducerBatch]:
        """Queues the messages. After `flush`, ask `failure` about each batch."""
        by_topic = defaultdict(list)
        for message in messages:
            by_topic[message[0]].append(message)
        batches = []
        for topic, its_messages in by_topic.items():
            count = len(self.partitions_for(topic))
            by_partition = defaultdict(list)
            hashes = key_hashes([message[1] for message in its_messages])
            for message, number in zip(its_messages, hashes, strict=True):
                by_partition[number % count].append(message)
            for number, contents in by_partition.items():
                batches += self._pack(TopicPartition(topic, number), contents)
        for batch in batches:
            self._queue(batch)
        return batches

    def discard(self) -> None:
        """`close` would raise at an unsent batch, and leave its thread running."""
        self._sender.force_close()
        self._sender.join(1)
        self._accumulator.abort_incomplete_batches()
        self.close(timeout=0)

    def _pack(self, partition: TopicPartition, messages: list[Message]) -> list[ProducerBatch]:
        now = int(time.time() * 1000)
        options = _RECORD_FORMAT, self.config["compression_attrs"], self.config["batch_size"]
        builders = [builder := MemoryRecordsBuilder(*options)]
        for _, key, value, headers in messages:
            while builder.append(now, key, value, headers) is None:
                builders.append(builder := MemoryRecordsBuilder(*options))
        return [ProducerBatch(partition, builder) for builder in builders]

    def _queue(self, batch: ProducerBatch) -> None:
        partition, accumulator = batch.topic_partition, self._accumulator
        if self.config["transactional_id"]:
            self._transaction_manager.maybe_add_partition_to_transaction(partition)
        with accumulator._tp_lock(partition):
            accumulator._batches[partition].append(batch)
            accumulator._incomplete.add(batch)


def failure(batch: ProducerBatch) -> Exception | None:
    if not batch.is_done:
        return TimeoutError("the brokers did not take a batch in time")
    *_, error_of_record = batch.produce_future.value
    return error_of_record(0) if error_of_record else None


def key_hashes(keys: Sequence[bytes | None]) -> list[int]:
    """Java's positive murmur2 of each key. Those that are None share a random number."""
    hashes = [random.getrandbits(31)] * len(keys)
    by_length: defaultdict[int, dict[int, bytes]] = defaultdict(dict)
    for index, key in enumerate(keys):
        if key is not None:
            by_length[len(key)][index] = key
    for length, alike in by_length.items():
        if length and len(alike) >= _ENOUGH_FOR_AN_ARRAY:
            # The library's arithmetic works as well on a column of bytes as on one byte.
            columns = np.frombuffer(b"".join(alike.values()), np.uint8).reshape(-1, length).T
            found = murmur2(columns.astype(np.uint64)).tolist()
        else:
            found = map(murmur2, alike.values())
        for index, value in zip(alike, found, strict=True):
            hashes[index] = value & 0x7FFFFFFF
    return hashes
