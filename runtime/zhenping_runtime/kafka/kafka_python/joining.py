"""Gives each join of the group one poll to itself.

kafka-python joins inside `poll`, and loses a join that outlasts the poll's timeout. It then starts
another, which rebalances the group again, or, if new metadata caused the join, stalls for good. A
poll cannot be told to wait for a join alone, so the listener ends it as a join begins and ends.
"""

from contextlib import suppress
from typing import NamedTuple

from kafka import (
    ConsumerGroupMetadata,
    ConsumerRebalanceListener,
    KafkaConsumer,
    TopicPartition,
    errors,
)

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.kafka_python.connection import TIMEOUT_MS


class Joined(NamedTuple):
    membership: ConsumerGroupMetadata
    assignment: list[TopicPartition]


class Rebalance(BaseException):
    """Comes out of the client's `poll`. The client would log an Exception as a fault."""


class Joiner(ConsumerRebalanceListener):  # type: ignore[misc]
    """After a `join`, the client's polls may be short, until one raises Rebalance."""

    def __init__(self, client: KafkaConsumer, topic: str) -> None:
        self._joined: Joined | None = None
        self._client, self._topic = client, topic
        self._is_first, self._is_closed = True, False
        client.subscribe([topic], listener=self)

    def join(self) -> Joined | None:
        """Blocks. After None, the client is of no further use."""
        if self._is_first:
            self._is_first = False
            # This waits for the topic's metadata. A leader without it would assign nothing.
            with suppress(errors.KafkaTimeoutError):
                self._client.beginning_offsets([TopicPartition(self._topic, 0)], TIMEOUT_MS)
        with suppress(Rebalance):
            self._client.poll(tuning.REJOIN_SECONDS * 1000)
        return self._joined

    def close(self) -> None:
        """Call it before the client's, which revokes the partitions too."""
        self._is_closed = True

    def on_partitions_assigned(self, assigned: set[TopicPartition]) -> None:
        # Read later, it could be that of an expelled member, which the brokers do not check.
        membership = self._client.group_metadata()
        if membership.generation_id > 0:
            self._joined = Joined(membership, sorted(assigned))
        raise Rebalance

    def on_partitions_revoked(self, revoked: set[TopicPartition]) -> None:
        if self._joined and not self._is_closed:
            self._joined = None
            self._client.resume(*self._client.paused())
            raise Rebalance
