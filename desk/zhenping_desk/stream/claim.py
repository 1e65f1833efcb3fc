"""Keeps a stream to one database, and measures how far behind that database is.

A running desk keeps naming its database in the offsets of a consumer group. Another desk that sees
a different name being renewed gives up. One that sees it stand still takes over, so a database can
be replaced without any further step.
"""

import secrets
from collections.abc import Mapping
from contextlib import closing, suppress
from threading import Event
from time import monotonic

import structlog
from prometheus_client import Gauge

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.jobs import Job
from zhenping_desk.stream.positions import ends_of, has_reached, stored_position
from zhenping_desk.stream.upgrade import UPGRADE_DUE
from zhenping_runtime.kafka import Admin, KafkaError, Position
from zhenping_runtime.kafka.interface import Offset
from zhenping_schemas.errors import ZhenpingError
from zhenping_store import Selection, Store, StoreUnavailable

RENEW_SECONDS = 2
STALE_SECONDS = 8
_REACH_SECONDS = 2

LAG = Gauge("zhenping_store_lag", "Offsets of the scored topic that the store has yet to read.")
log = structlog.get_logger()


class QueueWouldSplit(ZhenpingError):
    pass


class Claim(Job):
    name = "following the stream"
    pause_seconds = RENEW_SECONDS

    def __init__(self, settings: AllDeskSettings, store: Store) -> None:
        self.held = Event()
        self._store, self._admin = store, Admin(settings)
        self._group, self._topic = settings.kafka_desk_group, settings.topic_scored
        self._database: str | None = None
        self._position = Position()
        # The topic's ends at the last two looks. The store has had time to reach the first.
        self._ends: list[Mapping[int, int]] = []

    def try_first(self) -> None:
        """Raises QueueWouldSplit before the desk opens. An outage leaves that to the loop."""
        try:
            self._admin.brokers(_REACH_SECONDS)
            self.once(Event())
        except (KafkaError, StoreUnavailable) as error:
            self.report(str(error))

    def run(self, stop: Event) -> None:
        with closing(self._admin):
            super().run(stop)

    def once(self, stop: Event) -> None:
        self._database = self._database or self._store.identity()
        if not (ends := ends_of(self._admin, self._topic)):
            raise KafkaError(
                f"there is no topic {self._topic}. `zhenping consume` creates it, "
                "and `zhenping desk --no-kafka` needs none"
            )
        with suppress(StoreUnavailable):  # The claim outlasts an outage of the database.
            self._position = stored_position(self._store, self._topic)
        offsets = self._position.offsets
        self._ends = [*self._ends[-1:], ends]
        LAG.set(sum(max(0, end - offsets.get(at, 0)) for at, end in ends.items()))
        self._wait_out_another(stop)
        if not stop.is_set():
            note = f"{self._database} {secrets.token_hex(4)}"
            self._admin.commit(
                self._group, {(self._topic, at): Offset(offsets.get(at, 0), note) for at in ends}
            )
            self.held.set()

    def is_behind(self) -> bool:
        if not self._ends:
            return not self._store.figures.total(Selection())
        position = stored_position(self._store, self._topic)
        return bool(self._store.fact(UPGRADE_DUE)) or not has_reached(position, self._ends[0])

    def _wait_out_another(self, stop: Event) -> None:
        if not (theirs := self._note_of_another()):
            return
        until = monotonic() + STALE_SECONDS
        while monotonic() < until:
            if stop.wait(RENEW_SECONDS / 4) or not (now := self._note_of_another()):
                return
            if now != theirs:
                raise QueueWouldSplit(
                    f"another desk is filling a different database from {self._topic}, and two "
                    f"would split the queue. This one has {self._store.database.name}. "
                    "Give both the same ZHENPING_DATABASE_URL, of PostgreSQL, or stop the other"
                )
        log.warning("the stream last filled another database, which holds what staff did there")

    def _note_of_another(self) -> str | None:
        first = self._admin.committed(self._group, self._topic).get((self._topic, 0))
        note = first[1] if first else ""
        return note if note and note.partition(" ")[0] != self._database else None
