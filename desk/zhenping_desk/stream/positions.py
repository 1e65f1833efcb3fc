"""How far the store has read the scored topic. It commits with the rows that were read."""

from collections.abc import Mapping

from zhenping_runtime.kafka import Admin, Position
from zhenping_store import Store


def stored_position(store: Store, topic: str) -> Position:
    if not (stored := store.fact(f"position {topic}")):
        return Position()
    return Position(stored["topic_id"], dict(stored["offsets"]))


def as_facts(position: Position, topic: str) -> dict[str, object]:
    stored = {"topic_id": position.topic_id, "offsets": sorted(position.offsets.items())}
    return {f"position {topic}": stored}


def ends_of(admin: Admin, topic: str) -> dict[int, int]:
    """Empty when there is no such topic."""
    return {number: end for (_, number), end in admin.end_offsets(topic).items()}


def has_reached(position: Position, ends: Mapping[int, int]) -> bool:
    """Against ends that were noted earlier, since a busy topic's lag never rests at 0."""
    return all(position.offsets.get(number, 0) >= end for number, end in ends.items())
