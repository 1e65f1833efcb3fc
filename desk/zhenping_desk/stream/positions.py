"""How far the store has read the scored topic. It commits with the rows that were read."""

from zhenping_runtime.kafka import Position
from zhenping_store import Store


def stored_position(store: Store, topic: str) -> Position:
    if not (stored := store.fact(f"position {topic}")):
        return Position()
    return Position(stored["topic_id"], dict(stored["offsets"]))


def as_facts(position: Position, topic: str) -> dict[str, object]:
    stored = {"topic_id": position.topic_id, "offsets": sorted(position.offsets.items())}
    return {f"position {topic}": stored}
