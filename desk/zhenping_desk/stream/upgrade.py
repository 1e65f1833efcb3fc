"""Brings over the queue of release 0.1, whose verdicts carry no text.

It kept the texts in the alerts topic, and the steps of staff in the actions topic. Both are only
read, and to read them again changes nothing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from datetime import datetime
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

import orjson
import structlog

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.stream.positions import ends_of, has_reached
from zhenping_runtime.kafka import Admin, Position, Record, TopicReader
from zhenping_runtime.kafka.interface import RefusedError
from zhenping_runtime.own_records import read_own, source_of
from zhenping_schemas import Alert
from zhenping_schemas.versions import Source, Version
from zhenping_store import Store
from zhenping_store.cases.adopting import OldAction, adopt_actions, adopt_alerts
from zhenping_store.cases.raising import version_of
from zhenping_store.rows import Prepared, prepare

# The fact that says whether this is due. Until it is first set, that is not known.
UPGRADE_DUE = "upgrade due"
# While a consumer of that release still runs, each of its verdicts makes this due again.
AGAIN_SECONDS = 5
_BATCH = 1000

log = structlog.get_logger()


class _Interrupted(Exception):
    pass


class _Latest(NamedTuple):
    version: Version
    place: tuple[int, int]
    words: str | None
    """None for a withdrawal."""
    raised_at: datetime | None


class Upgrade:
    def __init__(
        self, settings: AllDeskSettings, store: Store, goes_on: Callable[[], bool]
    ) -> None:
        self._settings, self._store, self._goes_on = settings, store, goes_on
        self._admin = Admin(settings)
        self._ends: dict[int, int] = {}
        self._not_before = 0.0

    def close(self) -> None:
        self._admin.close()

    def note_whether_due(self) -> None:
        """Steps may have outlasted every verdict of that release, which would make it due too."""
        if self._store.fact(UPGRADE_DUE) is None:
            # A deployment that never ran it needs no right to its topics.
            has_actions = False
            with suppress(RefusedError):
                has_actions = bool(ends_of(self._admin, self._settings.topic_actions))
            self._store.intake.add([], {UPGRADE_DUE: has_actions})

    def run_if_due(self, scored: Position) -> None:
        """It waits until the store holds the verdicts that were there when it fell due."""
        if monotonic() < self._not_before or not self._store.fact(UPGRADE_DUE):
            return
        self._ends = self._ends or ends_of(self._admin, self._settings.topic_scored)
        if has_reached(scored, self._ends):
            with suppress(_Interrupted):
                self._run()
                self._store.intake.add([], {UPGRADE_DUE: False})
            self._ends, self._not_before = {}, monotonic() + AGAIN_SECONDS

    def _run(self) -> None:
        latest, alerts = self._latest_alerts(), 0
        # Read twice, so that no more than a batch of texts is in memory.
        for records in self._read(self._settings.topic_alerts):
            batch = [alert for record in records if (alert := self._prepared(record, latest))]
            alerts += adopt_alerts(self._store.database, batch)
        histories: dict[str, list[OldAction]] = defaultdict(list)
        for records in self._read(self._settings.topic_actions):
            for action in filter(None, (read_own(r, OldAction.model_validate) for r in records)):
                if action.follows(histories[action.review_id]):
                    histories[action.review_id].append(action)
        steps = 0
        for history in filter(None, histories.values()):
            self._check_on()
            steps += adopt_actions(self._store.database, history)
        log.info("brought over the queue of release 0.1", alerts=alerts, steps=steps)

    def _latest_alerts(self) -> dict[str, _Latest]:
        latest: dict[str, _Latest] = {}

        def note(record: Record, event: dict[str, Any]) -> None:
            new = _Latest(_version(record), record[1:3], None, None)
            if "withdrawn" not in event:
                raised_at = Alert.model_validate(event).raised_at
                new = new._replace(words=version_of(event), raised_at=raised_at)
            if not (old := latest.get(event["review_id"])) or new.version.is_after(old.version):
                # A review that was sent again kept the age of its alert.
                since = old.raised_at if old and old.words == new.words else new.raised_at
                latest[event["review_id"]] = new._replace(raised_at=since)

        for records in self._read(self._settings.topic_alerts):
            for record in records:
                if "zhenping-topic-id" not in dict(record.headers):
                    read_own(record, partial(note, record))
        return latest

    def _prepared(self, record: Record, latest: dict[str, _Latest]) -> Prepared | None:
        found = latest.get((record.key or b"").decode(errors="replace"))
        if not found or found.place != record[1:3] or not found.words:
            return None
        verdict = orjson.loads(record.value or b"") | {"alert": "fake_positive"}
        prepared = prepare(verdict, source_of({}, record, None), self._settings.time_zone)
        return prepared._replace(scored_at=found.raised_at)

    def _read(self, topic: str) -> Iterator[list[Record]]:
        ends = ends_of(self._admin, topic)
        with closing(TopicReader(self._settings, topic, Position())) as reader:
            while not has_reached(reader.position, ends):
                self._check_on()
                yield reader.poll(0.5, _BATCH)

    def _check_on(self) -> None:
        if not self._goes_on():
            raise _Interrupted


def _version(record: Record) -> Version:
    """That release knew a topic by its name."""
    header = dict(record.headers).get("zhenping-source")
    topic, partition, offset, timestamp = orjson.loads(header)[:4] if header else record[:4]
    return Version(Source(topic, partition, offset, timestamp, topic))
