"""The note that is committed with each input offset, for whoever takes the partition next."""

import re
from typing import NamedTuple

_NOTE = re.compile(r"zhenping/1(?: invalid=(\d+))?(?: topic=(\S+))?")


class Note(NamedTuple):
    invalid_run: int = 0
    """So that a restart goes on counting."""
    topic_id: str | None = None
    """So that the offset is not taken for one of a later topic of the same name."""

    @classmethod
    def read(cls, text: str) -> "Note":
        match = _NOTE.fullmatch(text)
        return cls(int(match[1] or 0), match[2]) if match else cls()

    def __str__(self) -> str:
        invalid = f" invalid={self.invalid_run}" if self.invalid_run else ""
        return f"zhenping/1{invalid}{f' topic={self.topic_id}' if self.topic_id else ''}"
