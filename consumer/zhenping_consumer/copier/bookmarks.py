"""The followers' progress as offsets committed in Kafka, which outlive Redis."""

from collections.abc import Mapping

import orjson

from zhenping_alerts.progress import Offsets, Progress, offset_in
from zhenping_runtime.kafka import Offset, Partition

# Brokers refuse a longer note (offset.metadata.max.bytes). About a hundred groups fit.
LONGEST_NOTE = 4090


def as_offsets(offsets: Mapping[Partition, int], topic: str) -> Offsets:
    known = {number: offset for (name, number), offset in offsets.items() if name == topic}
    return [known.get(number, 0) for number in range(max(known, default=-1) + 1)]


def by_partition(offsets: Offsets, topic: str) -> dict[Partition, int]:
    return {(topic, number): offset for number, offset in enumerate(offsets)}


def as_commit(progress: Progress, topic: str) -> dict[Partition, Offset]:
    """Each partition's offset is `announced`, and its note holds the groups' offsets."""
    commit = {}
    for number, announced in enumerate(progress.announced):
        groups = {name: offset_in(done, number) for name, done in progress.groups.items()}
        while len(note := orjson.dumps({"layout": 1, "groups": groups})) > LONGEST_NOTE:
            groups.popitem()
        commit[topic, number] = Offset(announced, note.decode())
    return commit


def from_commit(commit: Mapping[Partition, Offset], ends: Offsets) -> Progress:
    announced = [0] * len(ends)
    groups: dict[str, Offsets] = {}
    for (_, number), (offset, note) in commit.items():
        # An offset past the end belongs to an earlier topic of the same name.
        if number < len(ends) and offset <= ends[number]:
            announced[number] = offset
            for name, done in orjson.loads(note or "{}").get("groups", {}).items():
                groups.setdefault(name, [0] * len(ends))[number] = done
    return Progress(announced, groups)
