"""The service's delay at half load, its start, its idling, and its memory over a long run."""

import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from functools import partial
from statistics import median
from threading import Event

import numpy as np
import orjson

from benchmarks.speed.bench import CLIENTS, JOINED, Bench, Shop, Table
from benchmarks.speed.reviews import Fields
from benchmarks.speed.throughput import full_rate, is_finished
from zhenping_runtime.kafka import open_consumer, open_producer

DELAY_SECONDS, IDLE_SECONDS, STARTS = 10, 10, 3
MEMORY_REVIEWS = 10_000_000
_TICK_SECONDS = 0.01
# Enough to hold some alerts.
_FEWEST = 500
# For the last verdicts and alerts to reach their readers.
_READER_SECONDS = 1

Times = dict[str, float]
"""By review id."""


def delay(bench: Bench) -> Table:
    header = ["Reviews a second", "Verdict: median", "p99", "In Redis: median", "p99"]
    return [["Delay at half load, ms", *header], *(_delay(bench, client) for client in CLIENTS)]


def _delay(bench: Bench, client: str) -> list[str]:
    per_second = full_rate(bench, client) / 2
    count = max(_FEWEST, bench.scaled(round(per_second * DELAY_SECONDS)))
    shop, stop = bench.shop(kafka_client=client), Event()
    with shop.consume() as process, ThreadPoolExecutor(2) as threads:
        readers = [threads.submit(read, shop, stop) for read in (_verdicts, _alerts)]
        try:
            done = is_finished(bench, shop, count)
            process.wait_until(lambda: JOINED in process.output, "a group")
            sent = _send(shop, list(bench.events(count)), per_second)
            process.wait_until(done, "the last verdict")
            time.sleep(_READER_SECONDS)
        finally:
            stop.set()
    verdicts, alerts = (reader.result() for reader in readers)
    if (len(verdicts), len(alerts)) != (count, shop.alerts.count()):
        raise RuntimeError(f"the readers missed verdicts or alerts on {client}")
    delays = *_percentiles(sent, verdicts), *_percentiles(sent, alerts)
    return [client, f"{per_second:,.0f}", *delays]


def _send(shop: Shop, events: list[Fields], per_second: float) -> Times:
    """Each review's time is when it was due, so a sender that falls behind hides no delay."""
    step = max(1, round(per_second * _TICK_SECONDS))
    messages = list(map(shop.message, events))
    due: Times = {}
    with closing(open_producer(shop.settings)) as producer:
        producer.write([(shop.settings.topic_dead, None, b"opens the connection", [])])
        producer.prepare([shop.settings.topic_input])
        started = time.monotonic()
        for at in range(0, len(events), step):
            turn = started + at / per_second
            time.sleep(max(0, turn - time.monotonic()))
            producer.write(messages[at : at + step])
            due |= {event["review_id"]: turn for event in events[at : at + step]}
    return due


def _verdicts(shop: Shop, stop: Event) -> Times:
    seen: Times = {}
    with closing(open_consumer(shop.settings, "reader")) as consumer:
        consumer.assign(shop.admin.start_offsets(shop.settings.topic_scored))
        while not stop.is_set():
            records = consumer.poll(0.1, 5000)
            seen |= _now((record.key or b"").decode() for record in records)
    return seen


def _alerts(shop: Shop, stop: Event) -> Times:
    seen: Times = {}
    watcher = shop.alerts.watch()
    while not stop.is_set():
        seen |= _now(event.review_id for event in watcher.read(0.1))
    return seen


def _now(review_ids: Iterable[str]) -> Times:
    return dict.fromkeys(review_ids, time.monotonic())


def _percentiles(sent: Mapping[str, float], seen: Mapping[str, float]) -> list[str]:
    delays = [1000 * (at - sent[review_id]) for review_id, at in seen.items()]
    return [f"{each:.0f}" for each in np.percentile(delays, [50, 99])]


def start(bench: Bench) -> Table:
    table: Table = [["Start to first verdict, s", "In all", "Joining the group", "Beyond joining"]]
    for client in CLIENTS:
        runs = [_start(bench, client) for _ in range(bench.scaled(STARTS))]
        table.append([client, *(f"{median(each):.2f}" for each in zip(*runs, strict=True))])
    return table


def _start(bench: Bench, client: str) -> tuple[float, float, float]:
    shop = bench.shop(kafka_client=client)
    shop.fill(bench.events(1))
    started = time.monotonic()
    with shop.consume() as process:
        process.wait_until(shop.committed, "a committed verdict")
        seconds = time.monotonic() - started
        lines = [orjson.loads(line) for line in process.output.splitlines()]
    logged = {line["event"]: datetime.fromisoformat(line["timestamp"]) for line in reversed(lines)}
    joining = (logged[JOINED] - logged["consuming"]).total_seconds()
    return seconds, joining, seconds - joining


def idle(bench: Bench) -> Table:
    return [["Idle, after some work", "Of a core", "MB"], *(_idle(bench, each) for each in CLIENTS)]


def _idle(bench: Bench, client: str) -> list[str]:
    shop, seconds = bench.shop(kafka_client=client), IDLE_SECONDS * bench.scale
    shop.fill(bench.events(1000))
    with shop.consume() as process:
        process.wait_until(lambda: shop.committed() == 1000, "no lag")
        time.sleep(seconds / 10)
        before = process.cpu_seconds()
        time.sleep(seconds)
        share = (process.cpu_seconds() - before) / seconds
        return [client, f"{share:.1%}", f"{process.megabytes():.0f}"]


def memory(bench: Bench, client: str) -> Table:
    """All of the reviews are in the topic before the consumer starts."""
    shop, count = bench.shop(kafka_client=client), bench.scaled(MEMORY_REVIEWS)
    shop.fill(bench.events(count))
    table: Table = [[f"Memory on {client}, after", "MB", "Peak MB"]]

    def has_passed(mark: int) -> bool:
        return shop.committed() >= mark

    with shop.consume() as process:
        for mark in (count * percent // 100 for percent in (1, 10, 25, 50, 75, 100)):
            process.wait_until(partial(has_passed, mark), "more verdicts", 7200, interval=1)
            sizes = process.megabytes(), process.megabytes(peak=True)
            table.append([f"{mark:,} reviews", *(f"{size:.0f}" for size in sizes)])
    return table
