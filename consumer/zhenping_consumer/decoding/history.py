"""Completes a partial row from the earlier records of its partition."""

import pickle
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from zhenping_consumer.decoding.changes import (
    Change,
    DecoderOutageError,
    InvalidRecordError,
    PartialRowError,
    Row,
    RowEvent,
)
from zhenping_consumer.decoding.columns import column_of
from zhenping_consumer.decoding.decoder import Decoder
from zhenping_runtime.kafka import Partition, Record

LOOK_BACK_RECORDS = 200_000
# Each way. Enough to hold a new row or a day's reviews, whose times tell their columns' zones.
ZONE_RECORDS = 2000
MAX_BYTES = 256 << 20
# The scoring loop must come back to Kafka and its probes between stretches of reading.
TURN_SECONDS = 10
_ROWS_BETWEEN_TRIMS = 100


class Log(Protocol):
    def offsets(self, where: Partition) -> range:
        """Of the records that the partition has."""

    def read(self, where: Partition, offsets: range) -> Iterable[list[Record]]: ...


class History:
    """A decoder that can look back, through a temporary file of the rows that it has read.

    It keeps nothing until a row needs it. Then it reads back in that partition once, and notes
    each record from there on. So a restart or a rebalance changes no result.
    """

    def __init__(self, decoder: Decoder, log: Log) -> None:
        self._decoder, self._log = decoder, log
        self._known: dict[Partition, range] = {}
        self._topic_id: str | None = None
        self._zones = decoder.mapping.zones
        self._versions = sqlite3.connect("", check_same_thread=False)
        self._versions.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE versions (part, at, key, review, shop, origin, event);"
            "CREATE INDEX by_review ON versions (part, review, at);"
            "CREATE INDEX by_key ON versions (part, key, at) WHERE key IS NOT NULL;"
        )

    def decode(self, record: Record, topic_id: str | None = None) -> list[Change]:
        """As Decoder.decode, but it may also raise what the log does.

        Reading back blocks for up to TURN_SECONDS. With more to read, it is a DecoderOutageError.
        """
        if self._known:
            self._follow(record, topic_id)
        try:
            changes = self._decoder.decode(record.key, record.value, record.headers)
        except PartialRowError:
            changes = self._decode_completed(record, topic_id)
        if self._zones.undecided:
            self._learn_zones(record)
            return self.decode(record, topic_id)
        return changes

    def _decode_completed(self, record: Record, topic_id: str | None) -> list[Change]:
        self._topic_id = topic_id
        self._catch_up(record)
        self._follow(record, topic_id)
        events = self._decoder.events(record.key, record.value, record.headers)
        return self._decoder.changes([e and self._completed(e, record) for e in events])

    def _learn_zones(self, record: Record) -> None:
        """From the records around this one, once for each column after a start."""
        where, columns = (record.topic, record.partition), list(self._zones.undecided)
        kept = self._log.offsets(where)
        first = max(kept.start, record.offset - ZONE_RECORDS)
        end = min(kept.stop, record.offset + ZONE_RECORDS)
        for records in self._log.read(where, range(first, end)):
            for near in records:
                with suppress(InvalidRecordError):
                    self._decoder.changes(self._decoder.events(near.key, near.value, near.headers))
        self._zones.decide(columns)

    def _follow(self, record: Record, topic_id: str | None) -> None:
        if topic_id != self._topic_id:
            self._known.clear()
        known = self._known.get((record.topic, record.partition))
        if known is not None and record.offset == known.stop:
            self._note(record)

    def _catch_up(self, record: Record) -> None:
        where = record.topic, record.partition
        known = self._known.get(where)
        if known is not None and known.start <= record.offset <= known.stop:
            return
        start = self._log.offsets(where).start
        first = min(max(start, record.offset - LOOK_BACK_RECORDS), record.offset)
        # After a gap, what is known of a row may be out of date.
        if known is None or not known.start <= first <= known.stop:
            self._versions.execute("DELETE FROM versions WHERE part = ?", [record.partition])
            known = self._known[where] = range(first, first)
        deadline = time.monotonic() + TURN_SECONDS
        for records in self._log.read(where, range(known.stop, record.offset)):
            for earlier in records:
                self._note(earlier)
            if time.monotonic() > deadline:
                raise DecoderOutageError(f"still reading back in {record.topic} for a partial row")
        self._known[where] = range(known.start, record.offset)

    def _note(self, record: Record) -> None:
        with suppress(InvalidRecordError, RecursionError):
            for event in self._decoder.events(record.key, record.value, record.headers):
                if event and event.after is not None:
                    event = self._completed(event, record)
                    if event.after and not event.missing:
                        self._store(event, event.after, record)
        where = record.topic, record.partition
        self._known[where] = range(self._known[where].start, record.offset + 1)

    def _store(self, event: RowEvent, row: Row, record: Record) -> None:
        mapping, used = self._decoder.mapping, self._decoder.columns.used
        # Of another table's row, only its key and its table are of use.
        is_ours = mapping.is_of_wanted_table(event)
        kept = {name: v for name, v in row.items() if is_ours and column_of(name) in used}
        stored = pickle.dumps((kept, event.database, event.table))
        names = record.key, *mapping.identity(row), _origin(event)
        added = self._versions.execute(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)",
            [record.partition, record.offset, *names, stored],
        )
        if (added.lastrowid or 0) % _ROWS_BETWEEN_TRIMS == 0:
            self._trim()

    def _completed(self, event: RowEvent, record: Record) -> RowEvent:
        if not event.missing:
            return event
        if found := self._latest(event, record):
            row, database, table = found
            after = None if event.after is None else _merged(row, event.after)
            return RowEvent(row, after, event.is_update, database, table, seconds=event.seconds)
        if event.after is not None and event.missing.isdisjoint(self._decoder.columns.deciding):
            return replace(event, missing=frozenset())
        return event

    def _latest(self, event: RowEvent, record: Record) -> tuple[Row, object, object] | None:
        review, shop = self._decoder.mapping.identity(event.before or event.after or {})
        values: list[object]
        if event.after is None or review is None:
            which, values = "key = ?", [record.key]
        else:
            which = "review = ? AND origin = ? AND (shop IS NULL OR shop = coalesce(?, shop))"
            values = [review, _origin(event), shop]
        found = self._versions.execute(
            f"SELECT event FROM versions WHERE part = ? AND at < ? AND {which} "
            "ORDER BY at DESC, rowid DESC LIMIT 1",
            [record.partition, record.offset, *values],
        ).fetchone()
        return pickle.loads(found[0]) if found else None

    def _trim(self) -> None:
        [[size]] = self._versions.execute(
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        if size > MAX_BYTES:
            middle = "SELECT (min(rowid) + max(rowid)) / 2 FROM versions"
            self._versions.execute(f"DELETE FROM versions WHERE rowid <= ({middle})")


def _origin(event: RowEvent) -> str:
    return f"{event.database}.{event.table}"


def _merged(row: Row, changed: Row) -> Row:
    """MongoDB names a nested field by its path, which a change to the whole field supersedes."""
    kept = {name: value for name, value in row.items() if column_of(name) not in changed}
    return kept | changed
