"""How far followers have come through the alerts topic. Kafka keeps this, so it outlives Redis."""

from dataclasses import dataclass, field
from itertools import zip_longest

# For each partition in turn, the offset of the next record. Missing ones count as 0.
Offsets = list[int]


def offset_in(offsets: Offsets, partition: int) -> int:
    return offsets[partition] if partition < len(offsets) else 0


def furthest(first: Offsets, second: Offsets) -> Offsets:
    return [max(pair) for pair in zip_longest(first, second, fillvalue=0)]


def reached(offsets: Offsets, goal: Offsets) -> bool:
    return all(offset_in(offsets, partition) >= end for partition, end in enumerate(goal))


@dataclass(frozen=True)
class Progress:
    """Followers have been told of the records before `announced`.

    Each group has acknowledged those before its own offsets.
    """

    announced: Offsets = field(default_factory=list)
    groups: dict[str, Offsets] = field(default_factory=dict)

    def audience(self, partition: int, offset: int) -> list[str] | None:
        """The groups that are still owed a record, or None if it is news to everyone."""
        if offset >= offset_in(self.announced, partition):
            return None
        return [name for name, done in self.groups.items() if offset >= offset_in(done, partition)]

    def advanced(self, copied: Offsets, acknowledged: dict[str, Offsets]) -> "Progress":
        """Never moves back, as Redis does in a rebuild. A new group is owed nothing old."""
        groups = {
            name: furthest(done, self.groups.get(name, self.announced))
            for name, done in acknowledged.items()
        }
        return Progress(furthest(self.announced, copied), groups)
