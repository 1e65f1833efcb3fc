"""Topics, offsets and rights. This is off the hot path, so librdkafka serves both clients."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from threading import Lock
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, TopicCollection, TopicPartition
from confluent_kafka import KafkaError as Code
from confluent_kafka.admin import (  # type: ignore[attr-defined]
    AdminClient,
    ConfigResource,
    ResourceType,
)
from confluent_kafka.cimpl import KafkaException, NewTopic

from zhenping_runtime.kafka.interface import TIMEOUT, KafkaError, Offset, Partition, RefusedError
from zhenping_runtime.kafka.librdkafka.connection import (
    as_ours,
    checked,
    commit_and_wait,
    connection,
    from_theirs,
    translated,
)
from zhenping_runtime.kafka.limit import OverdueError, in_time
from zhenping_runtime.kafka.settings import KafkaSettings

_LOGIN = "ZHENPING_KAFKA_USERNAME, ZHENPING_KAFKA_PASSWORD and ZHENPING_KAFKA_SASL_MECHANISM"
_TLS = "ZHENPING_KAFKA_CA_FILE, ZHENPING_KAFKA_CERT_FILE and ZHENPING_KAFKA_SECURITY_PROTOCOL"
_ADDRESS = "ZHENPING_KAFKA_BOOTSTRAP_SERVERS and ZHENPING_KAFKA_SECURITY_PROTOCOL"


class Admin:
    """Each call blocks for about TIMEOUT at most, and raises KafkaError. Threads take turns."""

    def __init__(self, settings: KafkaSettings) -> None:
        self._servers = settings.kafka_bootstrap_servers
        self._troubles: dict[int, Code] = {}
        troubles = self._troubles
        # What it would log is in the errors that it raises.
        silent = logging.Logger("librdkafka.admin", logging.CRITICAL + 1)
        # Lines would queue up between calls, 30 a second while the brokers are down, and freeing
        # a consumer takes time in the square of their number.
        self._own = {
            "logger": silent,
            "log_level": 0,
            "error_cb": lambda error: troubles.update({error.code(): error}),
        }
        self._opened: AdminClient | None = None
        self._settings, self._group = settings, settings.kafka_group
        self._lock = Lock()
        self._outsiders: dict[str, Any] = {}
        self._partition_counts: dict[str, int] = {}
        self._topic_ids: dict[str, str] = {}
        self._has_controller = False

    def close(self) -> None:
        """Ends its connections and threads. A later call opens new ones.

        Left to the garbage collector, they hold up whichever thread happens to run it.
        """
        with self._lock:
            self._outsiders.clear()
            self._opened = None

    def brokers(self, timeout: float) -> int:
        with self._explained():
            return len(self._client.list_topics(timeout=timeout).brokers)

    def partitions(self, topic: str) -> list[Partition]:
        """Empty when there is no such topic."""
        with self._explained():
            found = self._client.list_topics(topic, TIMEOUT).topics[topic]
        if found.error and found.error.code() != Code.UNKNOWN_TOPIC_OR_PART:
            raise as_ours(found.error, topic)
        return [(topic, number) for number in sorted(found.partitions)]

    def topic_id(self, topic: str) -> str | None:
        """None from brokers that give topics no ids. A missing topic raises KafkaError."""
        with self._explained():
            if not self._can_describe(topic):
                if self._client.list_topics(topic, TIMEOUT).topics[topic].partitions:
                    return None
                raise KafkaError(f"there is no topic {topic}")
            try:
                found = _one(self._client.describe_topics, TopicCollection([topic])).topic_id
            except KafkaException as error:
                if error.args[0].code() == Code.UNKNOWN_TOPIC_OR_PART:
                    raise KafkaError(f"there is no topic {topic}") from None
                raise
            if not (found.get_most_significant_bits() or found.get_least_significant_bits()):
                return None
            if self._topic_ids.setdefault(topic, str(found)) != str(found):
                self._outsiders.clear()  # They know the old topic's partitions and leaders.
                self._topic_ids[topic] = str(found)
            return str(found)

    def cluster_id(self, topic: str) -> str:
        """Any topic's name keeps the brokers from listing them all."""
        with self._explained():
            return str(self._client.list_topics(topic, TIMEOUT).cluster_id)

    def create(
        self, topic: str, partitions: int, config: Mapping[str, str], *, dry_run: bool = False
    ) -> None:
        """Creates a topic with the brokers' default replication, unless it exists."""
        new = NewTopic(topic, partitions, -1, config=dict(config))
        with self._explained():
            try:
                _one(self._client.create_topics, [new], validate_only=dry_run)
            except KafkaException as error:
                if error.args[0].code() != Code.TOPIC_ALREADY_EXISTS:
                    raise

    def config(self, topic: str) -> dict[str, str]:
        """Empty on a cluster that does not tell."""
        with self._explained():
            if not self._can_describe(topic):
                return {}
            found = _one(self._client.describe_configs, [ConfigResource(ResourceType.TOPIC, topic)])
        return {name: entry.value for name, entry in found.items()}

    def rights(self, topic: str) -> set[str] | None:
        """Such as READ and WRITE. None when the brokers do not tell."""
        with self._explained():
            topics = TopicCollection([topic])
            found = _one(self._client.describe_topics, topics, include_authorized_operations=True)
        return {right.name for right in found.authorized_operations or []} or None

    def start_offsets(self, topic: str) -> dict[Partition, int]:
        return self._offsets(topic, OFFSET_BEGINNING)

    def end_offsets(self, topic: str) -> dict[Partition, int]:
        """High watermarks: they count records in transactions that are still open."""
        return self._offsets(topic, OFFSET_END)

    def committed(self, group: str, topic: str) -> dict[Partition, Offset]:
        """Only for partitions that have an offset."""
        # Asking about a missing topic still tries the right to the group.
        partitions = [TopicPartition(*at) for at in self.partitions(topic) or [(topic, 0)]]
        deadline = time.monotonic() + TIMEOUT
        while True:
            try:
                with self._as_outsider(group) as outsider:
                    found = outsider.committed(partitions, TIMEOUT)
                break
            except KafkaError as error:
                # A new cluster sets up its coordinators when it is first asked.
                if "COORDINATOR" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        return from_theirs(found)

    def commit(self, group: str, offsets: Mapping[Partition, Offset]) -> None:
        """Sets the offsets of a group that has no members."""
        with self._as_outsider(group) as outsider:
            in_time(partial(commit_and_wait, outsider, offsets), "a commit")

    def unread(self, group: str, topic: str) -> dict[Partition, range]:
        """The offsets that a group has yet to commit, for partitions that have any."""
        committed, starts = self.committed(group, topic), self.start_offsets(topic)
        unread = {
            where: range(max(starts.get(where, 0), committed.get(where, Offset(0)).offset), end)
            for where, end in self.end_offsets(topic).items()
        }
        return {where: offsets for where, offsets in unread.items() if offsets}

    @property
    def _options(self) -> dict[str, Any]:
        return connection(self._settings) | self._own

    @property
    def _client(self) -> Any:
        if self._opened is None:
            self._opened = AdminClient(self._options)
        return self._opened

    def _can_describe(self, topic: str) -> bool:
        """That takes a controller, and librdkafka's built-in cluster has none."""
        if not self._has_controller:
            cluster = self._client.list_topics(topic, TIMEOUT)
            self._has_controller = cluster.controller_id in cluster.brokers
        return self._has_controller

    def _offsets(self, topic: str, which: int) -> dict[Partition, int]:
        request = [TopicPartition(*partition, which) for partition in self.partitions(topic)]
        if not request:
            return {}
        with self._as_outsider(self._group) as outsider:
            if self._partition_counts.setdefault(topic, len(request)) != len(request):
                # It would deny added partitions until its own list expires, 30 s later.
                outsider.list_topics(topic, TIMEOUT)
                self._partition_counts[topic] = len(request)
            found = checked(outsider.offsets_for_times(request, TIMEOUT))
        if any(each.offset < 0 for each in found):
            raise KafkaError(f"a partition of {topic} has no leader")
        return {(topic, each.partition): each.offset for each in found}

    @contextmanager
    def _as_outsider(self, group: str) -> Iterator[Any]:
        """A consumer that never joins.

        AdminClient's calls for a group's offsets abort the process if its coordinator goes away.
        """
        with self._explained():
            if group not in self._outsiders:
                own: dict[str, Any] = {
                    "group.id": group,
                    "enable.auto.commit": False,
                    "isolation.level": "read_uncommitted",
                    "session.timeout.ms": int(TIMEOUT * 1000),  # A commit's wait for its group.
                }
                self._outsiders[group] = Consumer(self._options | own)
            outsider = self._outsiders[group]
            try:
                yield outsider
            except KafkaException as error:
                # The call only times out when the group is refused, which is reported here.
                for report in outsider.consume(100, 0):
                    if report.error().code() == Code.GROUP_AUTHORIZATION_FAILED:
                        del self._outsiders[group]  # It would not report that again.
                        raise as_ours(report.error()) from error
                raise
            except OverdueError:
                del self._outsiders[group]  # Any other call would wait for that one.
                raise
            finally:
                if group in self._outsiders:
                    outsider.poll(0)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """A call that finds no broker only times out. The cause comes by callback."""
        with self._lock:
            with translated():
                client = self._client
            try:
                with translated():
                    yield
            except KafkaError as error:
                client.poll(0)
                if trouble := self._troubles.get(Code._AUTHENTICATION):
                    raise RefusedError(f"{trouble.str()}. Check {_LOGIN}") from error
                if trouble := self._troubles.get(Code._SSL):
                    raise RefusedError(f"{trouble.str()}. Check {_TLS}") from error
                if self._troubles and not isinstance(error, RefusedError):
                    cause = next(iter(self._troubles.values())).str()
                    message = f"no answer from Kafka at {self._servers}: {cause}. Check {_ADDRESS}"
                    raise KafkaError(message) from error
                raise
            finally:
                client.poll(0)
                self._troubles.clear()


def _one(call: Any, request: object, **options: object) -> Any:
    (future,) = call(request, request_timeout=TIMEOUT, **options).values()
    return future.result()
