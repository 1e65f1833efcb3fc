"""The followers' progress as offsets committed in Kafka, which outlive Redis."""

from collections.abc import Mapping

import orjson

from zhenping_alerts.progress import Offsets, Progress, offset_in
from zhenping_runtime.kafka import Offset, Partition

# Brokers refuse a longer note (offset.metadata.max.bytes). About a hundred groups fit.
LONGEST_NOTE = 4090


def as_offsets(by_number: Mapping[int, int]) -> Offsets:
    return [by_number.get(number, 0) for number in range(max(by_number, default=-1) + 1)]


def as_commit(progress: Progress, topic: str, topic_id: str | None) -> dict[Partition, Offset]:
    """Each partition's offset is `announced`, and its note holds the groups' offsets."""
    commit = {}
    for number, announced in enumerate(progress.announced):
        groups = {name: offset_in(done, number) for name, done in progress.groups.items()}
        content = {"layout": 1, "topic_id": topic_id, "groups": groups}
        while len(note := orjson.dumps(content)) > LONGEST_NOTE:
            groups.popitem()
        commit[topic, number] = Offset(announced, note.decode())
    return commit


def from_commit(
    commit: Mapping[Partition, Offset], ends: Offsets, topic_id: str | None
) -> Progress:
    """Leaves out what belongs to an earlier topic of the same name."""
    announced = [0] * len(ends)
    groups: dict[str, Offsets] = {}
    for (_, number), (offset, note) in commit.items():
        content = orjson.loads(note or "{}")
        same_topic = content.get("topic_id") in (None, topic_id)
        if same_topic and number < len(ends) and offset <= ends[number]:
            announced[number] = offset
            for name, done in content.get("groups", {}).items():
                groups.setdefault(name, [0] * len(ends))[number] = done
    return Progress(announced, groups)
