"""One write to Redis, in the form that the script `WRITE` takes."""

from dataclasses import dataclass, field

from zhenping_alerts.known import Namesakes


@dataclass
class Changes:
    set_alerts: list[str] = field(default_factory=list)
    drop_alerts: list[str] = field(default_factory=list)
    set_versions: list[str] = field(default_factory=list)
    drop_versions: list[str] = field(default_factory=list)
    add_members: list[str] = field(default_factory=list)
    drop_members: list[str] = field(default_factory=list)
    events: list[list[str]] = field(default_factory=list)

    def replace(self, review_id: str, old: Namesakes, new: Namesakes) -> None:
        if new == old:
            return
        added = _members(new)
        if old:
            before = _members(old)
            self.drop_members += before - added
            self.drop_alerts += _standing(old) - _standing(new)
            added -= before
        self.add_members += added
        if new:
            self.set_versions += (review_id, new.encode(review_id))
        else:
            self.drop_versions.append(review_id)


def _members(namesakes: Namesakes) -> set[str]:
    return {member for known in namesakes.values() for member in known.members()}


def _standing(namesakes: Namesakes) -> set[str]:
    return {known.key for known in namesakes.values() if known.digest}
