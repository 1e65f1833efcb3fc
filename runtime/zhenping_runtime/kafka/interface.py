"""What the product needs of a Kafka client: what each call blocks for, raises and makes durable."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from zhenping_schemas.errors import ZhenpingError

Headers = list[tuple[str, bytes | None]]
Partition = tuple[str, int]
"""A topic and a partition's number."""
Message = tuple[str, bytes | None, bytes | None, Headers]
"""Topic, key, value and headers of a record to write. A bare tuple, as each review makes one."""

TIMEOUT = 10.0
"""The seconds that one call may wait for the brokers."""
LARGEST_MESSAGE = 1_000_000
"""The bytes that fit a topic with Kafka's default limit, leaving room for the framing."""


class Record(NamedTuple):
    topic: str
    partition: int
    offset: int
    timestamp: int
    """Milliseconds since 1970."""
    key: bytes | None
    value: bytes | None
    headers: Headers


class Offset(NamedTuple):
    """The next offset to read, and a short note that is committed with it."""

    offset: int
    note: str = ""


class KafkaError(ZhenpingError):
    """A call failed. Waiting may mend it, and it may have taken effect all the same."""


class RefusedError(KafkaError):
    """The brokers answered no: the credentials, rights or features are not what is needed."""


def size_of(key: bytes | None, value: bytes | None, headers: Headers) -> int:
    """A record's bytes, or a few more."""
    size = len(key or b"") + len(value or b"")
    for name, content in headers:
        size += len(name.encode()) + len(content or b"") + 10
    return size


class Consumer(ABC):
    """Reads committed records only, and commits nothing by itself. Any call may raise KafkaError.

    A partition that has no offset yet, or one out of range, is read from its earliest record.
    """

    membership: object = None
    """Stands for the present assignment, and is None without one. Each rebalance replaces it."""

    @abstractmethod
    def subscribe(self, topic: str) -> None:
        """Joins the group while polling. Each assignment starts from the committed offsets."""

    @abstractmethod
    def assign(self, offsets: Mapping[Partition, int]) -> None:
        """Reads just these partitions from these offsets, outside any group."""

    @abstractmethod
    def poll(self, timeout: float, limit: int = 500) -> list[Record]:
        """Blocks until there is a record, for `timeout` seconds at most."""

    @abstractmethod
    def positions(self) -> dict[Partition, int]:
        """The next offsets to read, past transaction markers, where known. Does not block."""

    @abstractmethod
    def assignment(self) -> list[Partition]: ...

    @abstractmethod
    def pause(self, partitions: Iterable[Partition]) -> None:
        """Polling goes on, keeping the membership, and returns nothing from these partitions."""

    @abstractmethod
    def resume(self, partitions: Iterable[Partition]) -> None: ...

    @abstractmethod
    def committed(self) -> dict[Partition, Offset]:
        """For the assigned partitions that have one. Blocks while a transaction holds them open."""

    @abstractmethod
    def rewind(self) -> None:
        """Goes back to the `committed` offsets, and blocks as that does."""

    @abstractmethod
    def commit(self, offsets: Mapping[Partition, Offset]) -> None:
        """Blocks until the offsets are durable. May be called while another thread polls."""

    @abstractmethod
    def close(self) -> None:
        """Leaves the group."""


class Producer(ABC):
    """Writes in order, to the partition that Java's client picks for the key.

    Any call may raise KafkaError, and the producer is then of no further use. Making one with the
    same transactional id settles the transaction that it left open.
    """

    @abstractmethod
    def prepare(self, topics: Iterable[str]) -> None:
        """Finds the topics' leaders, which the first write would wait for. May block for that."""

    @abstractmethod
    def begin(self) -> None:
        """Opens a transaction. Does not block."""

    @abstractmethod
    def write(self, messages: Sequence[Message]) -> None:
        """Blocks until all in-sync replicas hold every message."""

    @abstractmethod
    def commit(self, offsets: Mapping[Partition, Offset], membership: object) -> None:
        """Blocks until the messages and offsets are durable as one. Fails after a rebalance."""

    @abstractmethod
    def close(self) -> None:
        """Does not block. After a failed write, some of its messages may yet arrive."""
