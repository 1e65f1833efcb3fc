"""Keeps a wrong field mapping from draining the topic into dead letters."""

from collections.abc import Sequence
from typing import NamedTuple

from zhenping_consumer.batch import Batch
from zhenping_consumer.letters import Letter
from zhenping_runtime.kafka import Record
from zhenping_schemas.errors import ZhenpingError


class InvalidRunError(ZhenpingError):
    def __init__(self, limit: int, last: Letter) -> None:
        record = last.record
        super().__init__(
            f"stopped consuming after {limit} invalid records in a row. The last, at {record.topic}"
            f", partition {record.partition}, offset {record.offset}: {last.detail}. "
            "Check ZHENPING_INPUT_FORMAT and ZHENPING_FIELDS with `zhenping check`. "
            "If they are right, raise ZHENPING_MAX_INVALID_RUN (0 is no limit)"
        )


class Run(NamedTuple):
    """Invalid records with no valid one between. Tombstones and skipped rows count as neither."""

    start: int
    """The index of its first record in this batch, or the batch's length if it has none."""
    earlier: int
    """How many of it are dead letters already."""
    length: int
    last: Letter | None = None


def find_run(records: Sequence[Record], batch: Batch, earlier: int, limit: int) -> Run:
    """The first run that reaches `limit`, or else the one that the batch ends in."""
    none = Run(len(records), 0, 0)
    if not batch.letters and any(record.value for record in batch.sources):
        return none
    valid = {id(record) for record in batch.sources if record.value}
    run = Run(len(records), earlier, earlier)
    for index, record in enumerate(records):
        if id(record) in valid:
            run = none
        elif letter := batch.letters.get(id(record)):
            run = Run(min(run.start, index), run.earlier, run.length + 1, letter)
            if 0 < limit <= run.length:
                break
    return run
