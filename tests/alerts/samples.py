"""Model-written alerts, and a stand-in for the sink that applies them to a store."""

import time
from datetime import UTC, datetime

from zhenping_alerts import AlertClient
from zhenping_alerts.owner import Owner
from zhenping_alerts.progress import Progress
from zhenping_alerts.store import AlertStore, Entry
from zhenping_schemas import Alert, Withdrawal
from zhenping_schemas.versions import Source, Version

DAY = 86_400
OWNER = Owner("reviews.alerts", "cluster", ("a", "b"))


def alert(review_id, text="用了三天就开不了机", **fields):
    usual = {
        "product_id": "p9",
        "order_id": "o3",
        "rating": 5,
        "sentiment": "negative",
        "p_negative": 0.98,
        "flags": ["fake_positive"],
        "category": "phone",
        "model": "default-1",
        "created_at": None,
        "opinions": [],
        "follow_up": None,
        "evidence": [text],
        "aspects": ["product"],
    }
    return Alert(review_id=review_id, text=text, **usual | fields)


def withdrawal(review_id, reason="deleted", **fields):
    return Withdrawal(
        review_id=review_id, withdrawn=reason, withdrawn_at=datetime.now(UTC), **fields
    )


def summary(events):
    return [(event.kind, event.review_id) for event in events]


class Shop:
    """An alerts topic of one partition, its store, and a client."""

    def __init__(self, redis, settings):
        self.redis, self.settings = redis, settings
        self.days_later = 0
        self.store = AlertStore(redis, settings, lambda: time.time() + self.days_later * DAY)
        self.client = AlertClient(settings, redis)
        self.progress = Progress()
        self.topic = []
        self.copy()

    def send(self, *events, source_offset=None):
        for event in events:
            offset = len(self.topic)
            source = Source("reviews", 0, offset if source_offset is None else source_offset, 0)
            version = Version.of(source, event.updated_at)
            self.topic.append(Entry(0, offset, event, event.model_dump_json().encode(), version))
        self.copy()

    def copy(self):
        self.store.open(OWNER, self.progress)
        for start in range(sum(self.store.offsets), len(self.topic), 500):
            entries = self.topic[start : start + 500]
            self.store.apply(entries, [start + len(entries)], self.progress)
        self.progress = self.progress.advanced(self.store.offsets, self.store.acknowledged())

    def ids(self, **filters):
        return [found.review_id for found in self.client.scan(**filters)]

    def key(self, name):
        return f"{self.settings.redis_prefix}:{{alerts}}:{name}"

    def flush(self):
        self.redis.delete(*self.redis.keys(self.key("*")))

    def everything_stored(self):
        hashes = [self.redis.hgetall(self.key(name)) for name in ("alerts", "versions")]
        index = self.redis.zrange(self.key("facets"), 0, -1)
        return [*hashes, index, self.redis.xrange(self.key("events"))]
