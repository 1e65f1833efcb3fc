"""The loop that takes verdicts from the scored topic into the store."""

from collections.abc import Callable
from contextlib import closing
from threading import Event
from typing import Any

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.jobs import LeaderJob
from zhenping_desk.stream.positions import as_facts, stored_position
from zhenping_desk.stream.upgrade import UPGRADE_DUE, Upgrade
from zhenping_runtime.kafka import Position, Record, TopicReader
from zhenping_runtime.own_records import read_own, source_of
from zhenping_schemas import Verdict
from zhenping_schemas.review import MAX_ID_CHARACTERS
from zhenping_store import Store
from zhenping_store.columns import time_of
from zhenping_store.rows import Prepared, is_before_shops, prepare

POLL_SECONDS = 0.5
BATCH = 4000


class SqlSink(LeaderJob):
    """The lease only saves work. Two sinks at once would write the same rows."""

    name = "storing verdicts"

    def __init__(self, settings: AllDeskSettings, store: Store, claimed: Event) -> None:
        super().__init__(store)
        self._settings, self._claimed = settings, claimed

    def once(self, stop: Event) -> None:
        if self._claimed.wait(POLL_SECONDS):
            super().once(stop)

    def lead(self, goes_on: Callable[[], bool]) -> None:
        store, topic = self.store, self._settings.topic_scored
        position = stored_position(store, topic)
        with (
            closing(TopicReader(self._settings, topic, position)) as reader,
            closing(Upgrade(self._settings, store, goes_on)) as upgrade,
        ):
            upgrade.note_whether_due()
            while goes_on():
                records = reader.poll(POLL_SECONDS, BATCH)
                if stored_position(store, topic) != position:
                    return  # A backup was restored, or another replica wrote.
                if reader.position != position:
                    position = reader.position
                    self._store(records, position)
                upgrade.run_if_due(position)
                self.report(None)

    def _store(self, records: list[Record], position: Position) -> None:
        batch = list(filter(None, (self._read(record, position.topic_id) for record in records)))
        facts = as_facts(position, self._settings.topic_scored)
        if any(is_before_shops(review.version) for review in batch):
            facts[UPGRADE_DUE] = True
        self.store.intake.add(batch, facts)

    def _read(self, record: Record, topic_id: str | None) -> Prepared | None:
        def build(verdict: dict[str, Any]) -> Prepared:
            source = source_of(verdict, record, topic_id)
            verdict.pop("source", None)
            _check(Verdict.model_validate_json(record.value or b"", strict=True))
            prepared = prepare(verdict, source, self._settings.time_zone)
            return (
                prepared._replace(scored_at=time_of(record.timestamp))
                if prepared.alerts
                else prepared
            )

        return read_own(record, build)


def _check(verdict: Verdict) -> None:
    """Others can write to the topic, and one row that the tables refuse would stop the sink."""
    ids = verdict.review_id, verdict.shop_id, verdict.product_id, verdict.order_id
    if (
        any(len(each) > MAX_ID_CHARACTERS for each in ids if each)
        or verdict.rating not in (None, 1, 2, 3, 4, 5)
        or (verdict.alert and verdict.text is None)
        or (verdict.created_at and verdict.created_at.year > 9000)
    ):
        raise ValueError("no review gives this verdict")
