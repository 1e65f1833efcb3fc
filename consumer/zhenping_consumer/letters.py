"""The dead letter: an input record as it came, with headers that say why and from where."""

from dataclasses import dataclass, field

from zhenping_runtime.kafka import Headers, Message, Record, size_of
from zhenping_schemas.errors import ZhenpingError

VERSION = 1
_PREFIX = "zhenping.dead."
_DETAIL_CHARACTERS = 300


class LetterError(ZhenpingError):
    pass


@dataclass(slots=True)
class Letter:
    record: Record
    reason: str
    detail: str
    rows: list[int] = field(default_factory=list)
    """The rows at fault in a record that has several. Empty when it is the whole record."""
    truncated: bool = False
    topic_id: str | None = None

    def message(self, topic: str, largest: int) -> Message:
        """One of over `largest` bytes is cut short. The source topic still has the whole."""
        source = self.record
        notes = {
            "version": VERSION,
            "reason": self.reason,
            "detail": self.detail[:_DETAIL_CHARACTERS],
            "topic": source.topic,
            "partition": source.partition,
            "offset": source.offset,
            "timestamp": source.timestamp,
        }
        if self.topic_id:
            notes["topic_id"] = self.topic_id
        if self.rows:
            notes["rows"] = ",".join(map(str, self.rows))
        ours: Headers = [(_PREFIX + name, str(note).encode()) for name, note in notes.items()]
        key, value, headers = source.key, source.value, source.headers + ours
        if not self.truncated and size_of(key, value, headers) <= largest:
            return topic, key, value, headers
        ours.append((_PREFIX + "truncated", b"true"))
        headers = source.headers + ours
        if size_of(key, None, headers) > largest:
            key, headers = key and key[:64], ours
        return topic, key, value and value[: max(0, largest - size_of(key, None, headers))], headers

    @classmethod
    def read(cls, stored: Record) -> "Letter":
        """From a record of the dead-letter topic. Raises LetterError."""
        headers = [header for header in stored.headers if not header[0].startswith(_PREFIX)]
        notes = {
            name.removeprefix(_PREFIX): (note or b"").decode(errors="replace")
            for name, note in stored.headers
            if name.startswith(_PREFIX)
        }
        where = f"{stored.topic}, partition {stored.partition}, offset {stored.offset}"
        try:
            if int(notes["version"]) > VERSION:
                raise LetterError(f"a newer zhenping wrote the dead letter at {where}: upgrade")
            partition, offset, time = (int(notes[n]) for n in ("partition", "offset", "timestamp"))
            source = Record(notes["topic"], partition, offset, time, *stored[4:6], headers)
            rows = [int(row) for row in notes.get("rows", "").split(",") if row]
            why = notes["reason"], notes["detail"]
            return cls(source, *why, rows, "truncated" in notes, notes.get("topic_id"))
        except (KeyError, ValueError):
            # Another program's record is shown, and replayed, as what it is.
            return cls(stored, "unknown", "it lacks the headers of a dead letter")
