"""The loop that keeps the product summaries a view of the scored topic."""

import secrets
from collections.abc import Callable
from contextlib import closing
from functools import cached_property
from time import monotonic
from typing import Any

import structlog
from redis import Redis

from zhenping_alerts.products.entries import Entry, entry_of
from zhenping_alerts.products.layout import Keys
from zhenping_alerts.products.store import MAX_BATCH, ProductStore
from zhenping_alerts.progress import Offsets, furthest, reached
from zhenping_consumer.copier.bookmarks import as_offsets, by_partition
from zhenping_consumer.copier.turn import copier_group
from zhenping_consumer.turns import TakingTurns
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_runtime.kafka import Consumer, KafkaError, Record
from zhenping_runtime.kafka.librdkafka import LibrdkafkaConsumer
from zhenping_runtime.own_records import read_own
from zhenping_schemas.errors import ZhenpingError

POLL_SECONDS = 0.5
REVIEW_PARTITIONS_SECONDS = 10

log = structlog.get_logger()


class Summariser(TakingTurns):
    """It commits nothing to Kafka: its offsets are in Redis, and are lost with what they built."""

    job = "summarising products"

    def __init__(self, settings: AllDeskSettings, redis: Redis | None = None) -> None:
        super().__init__(settings, redis, Keys.under(settings.redis_prefix).lease)
        self._topic = settings.topic_scored

    def caught_up(self) -> bool:
        """Whether Redis reflects every verdict so far. Blocks; any thread may call it."""
        try:
            ends = self._ends()
            return reached(self._store.stored_offsets(), ends)
        except ZhenpingError:
            return False

    @cached_property
    def _store(self) -> ProductStore:
        return ProductStore(self._redis, self._settings.redis_prefix, self._settings)

    def _work(self, goes_on: Callable[[], bool]) -> None:
        settings, store = self._settings, self._store
        partitions = len(self._ends())
        source = (
            f"{self._topic} {settings.time_zone} "
            f"{settings.summary_days:g} {settings.summary_max_reviews}"
        )
        store.open(source)
        if not reached(self._ends(), store.offsets):
            log.warning("the scored topic was made anew; summarising it from its start")
            store.open(secrets.token_hex(8))
            store.open(source)
        # As for Admin, librdkafka serves both clients: it reads for a fraction of the CPU.
        # The group is never joined or committed to. The copier's needs no further right.
        with closing(LibrdkafkaConsumer(settings, copier_group(settings))) as consumer:
            consumer.assign(by_partition(furthest(store.offsets, [0] * partitions), self._topic))
            review_at = monotonic() + REVIEW_PARTITIONS_SECONDS
            while goes_on() and self._take_a_batch(consumer):
                if monotonic() >= review_at:
                    if len(self._ends()) != partitions:
                        return
                    review_at = monotonic() + REVIEW_PARTITIONS_SECONDS

    def _take_a_batch(self, consumer: Consumer) -> bool:
        store = self._store
        # It writes even when nothing expires, which is how a quiet topic notices a flush.
        expiring = store.expire() == MAX_BATCH
        records = consumer.poll(0 if expiring else POLL_SECONDS, MAX_BATCH)
        offsets = as_offsets(consumer.positions(), self._topic)
        if not reached(offsets, store.offsets):
            return False
        if offsets != store.offsets:
            oldest = store.oldest_kept()
            entries = (self._read(record) for record in records if record.timestamp >= oldest)
            store.apply(list(filter(None, entries)), offsets)
        self._report(None)
        return True

    def _read(self, record: Record) -> tuple[str, Entry] | None:
        def entry(verdict: dict[str, Any]) -> tuple[str, Entry]:
            made = entry_of(verdict, record.timestamp, record.partition, self._settings.time_zone)
            return str(verdict["review_id"]), made

        return read_own(record, entry)

    def _ends(self) -> Offsets:
        if not (ends := self._admin.end_offsets(self._topic)):
            raise KafkaError(f"there is no topic {self._topic}")
        return as_offsets(ends, self._topic)
