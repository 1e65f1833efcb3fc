"""Compares what a fleet committed with what it was sent, as a downstream program would see it."""

import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import orjson
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition

from stack import wait_until
from zhenping_alerts import AlertClient
from zhenping_desk.server import running_desk
from zhenping_desk.stream.positions import stored_position
from zhenping_store import CaseSelection, Selection, Store, StoreSettings

SINKS = "Redis", "store", "queue"


@dataclass
class Tally:
    expected: int
    lost: int
    doubled: int
    stray: int

    @classmethod
    def of(cls, expected, found):
        found = Counter(found)
        return cls(
            expected=len(expected),
            lost=sum(item not in found for item in expected),
            doubled=found.total() - len(found),
            stray=sum(item not in expected for item in found),
        )


def audit(rig, fleet):
    verdicts, complaints = [], set()
    for number, value in _committed(rig, fleet.scored):
        verdict = orjson.loads(value)
        verdicts.append((number, (verdict["shop_id"], verdict["review_id"])))
        if verdict["alert"]:
            complaints.add(number)
    assert complaints, "with no alert, the run proves nothing about them"
    latest = {review: number for number, review in rig.workload.reviews.items()}
    standing = {(review, number) for review, number in latest.items() if number in complaints}
    with AlertClient.from_url(rig.redis.url, fleet.name) as client:
        stored = list(map(_version, client.scan()))
    tallies = {}
    if fleet.database_url:
        with Store(StoreSettings(database_url=fleet.database_url)) as store:
            rig.wait(lambda: has_every_verdict(store, rig.admin, fleet.scored), "the store")
            rows = [row for page in store.reviews.scan(Selection()) for row in page]
            reviews = [_version(SimpleNamespace(**row)) for row in rows]
            tallies["store"] = Tally.of(latest.items(), reviews)
            tallies["queue"] = Tally.of(standing, [_version(c.verdict) for c in open_cases(store)])
    return {
        "verdicts": Tally.of(rig.workload.reviews.items(), verdicts),
        "dead letters": Tally.of(rig.workload.bad, [n for n, _ in _committed(rig, fleet.dead)]),
        "alerts": Tally.of(complaints, [n for n, _ in _committed(rig, fleet.alerts)]),
        "Redis": Tally.of(standing, stored),
    } | tallies


@contextmanager
def filled_store(shop):
    """The store, once a desk has read all of a shop's verdicts into it."""
    settings = shop.settings.model_copy(update={"desk_listen_port": 0})
    with running_desk(settings), Store(settings) as store:
        topic = settings.topic_scored
        wait_until(lambda: has_every_verdict(store, shop.admin, topic), "the store to fill")
        yield store


def has_every_verdict(store, admin, topic):
    read = stored_position(store, topic).offsets
    return all(read.get(number, 0) >= end for (_, number), end in admin.end_offsets(topic).items())


def open_cases(store):
    pages = store.cases.scan(CaseSelection(("open", "claimed")), "oldest")
    return [case for page in pages for case in page]


def _version(event):
    return (event.shop_id, event.review_id), int(event.order_id)


def breaches(tallies, exactly_once):
    return [
        f"{name}: {tally}"
        for name, tally in tallies.items()
        if tally.lost or tally.stray or (tally.doubled and (exactly_once or name in SINKS))
    ]


def _committed(rig, topic):
    """The event number and the value of each record. Withdrawals have no number."""
    ends = {number: end for (_, number), end in rig.admin.end_offsets(topic).items() if end}
    options = {"bootstrap.servers": rig.servers, "group.id": "audit", "enable.auto.commit": False}
    options |= {"isolation.level": "read_committed", "enable.partition.eof": True}
    deadline = time.monotonic() + 300
    with closing(Consumer(options | {"fetch.queue.backoff.ms": 10})) as consumer:
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in ends])
        while ends:
            assert time.monotonic() < deadline, f"a transaction on {topic} never ended"
            for message in consumer.consume(10_000, 0.1):
                if message.error():
                    if message.offset() >= ends.get(message.partition(), 0):
                        ends.pop(message.partition(), None)
                elif number := dict(message.headers() or []).get("event"):
                    yield int(number), message.value()
