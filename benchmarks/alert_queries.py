"""The client's and the desk's query times with a thousand alerts stored, and with a million.

Run from the repository root: python -m benchmarks.alert_queries [ALERTS]
There is a product for every ten alerts, and staff have taken a step on every seventh alert.
"""

import socket
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from importlib.resources import files
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient

from stack import Redis
from zhenping import Alert, Review, Scorer, build_alert
from zhenping_alerts import AlertClient
from zhenping_alerts.cases import subject_of
from zhenping_alerts.connection import connect
from zhenping_alerts.products.entries import entry_of
from zhenping_alerts.products.store import ProductStore
from zhenping_alerts.progress import Progress
from zhenping_alerts.store import MAX_BATCH, AlertStore, Entry
from zhenping_alerts.versions import Source
from zhenping_cli.settings import Settings
from zhenping_desk.app import build_app
from zhenping_desk.desk import Desk
from zhenping_schemas.action import Action

FIRST_ID = 900_000_000_000_000_000
ALERTS_PER_PRODUCT = 10


def sample_alerts() -> list[Alert]:
    lines = (files("zhenping_cli") / "sample_reviews.jsonl").read_bytes().splitlines()
    reviews = [Review.model_validate_json(line) for line in lines]
    scored = zip(reviews, Scorer().score_records(reviews), strict=True)
    return [build_alert(*each) for each in scored if "fake_positive" in each[1]["flags"]]


def fill(settings: Settings, samples: list[Alert], count: int) -> None:
    store = AlertStore(connect(settings), settings)
    store.open("reviews.alerts", Progress())
    for start in range(0, count, MAX_BATCH):
        entries = []
        for number in range(start, min(count, start + MAX_BATCH)):
            alert = samples[number % len(samples)].model_copy(
                update={
                    "review_id": str(FIRST_ID + number),
                    "product_id": f"p{number // ALERTS_PER_PRODUCT}",
                    "raised_at": datetime.now(UTC),
                }
            )
            source = Source("reviews", 0, number, int(time.time() * 1000))
            entries.append(Entry(0, number, alert, alert.model_dump_json().encode(), source))
        store.apply(entries, [start + len(entries)], Progress())
        store.apply_actions([action(entry) for entry in entries if entry.offset % 7 == 0], [])


def action(entry: Entry) -> Action:
    assert isinstance(entry.event, Alert)
    return Action(
        action_id="1",
        review_id=entry.event.review_id,
        step="resolve" if entry.offset % 3 else "claim",
        by=f"person{entry.offset % 2}",
        at=entry.event.raised_at,
        alert=subject_of(entry.event),
    )


def fill_products(settings: Settings, samples: list[Alert], count: int) -> None:
    store = ProductStore(connect(settings), settings.redis_prefix, settings)
    store.open("benchmark")
    verdicts, now = [each.model_dump(mode="json") for each in samples], int(time.time() * 1000)
    products = range(count // ALERTS_PER_PRODUCT)
    for start in products[::MAX_BATCH]:
        own = {
            str(n): verdicts[n % len(verdicts)] | {"product_id": f"p{n}", "created_at": None}
            for n in products[start : start + MAX_BATCH]
        }
        store.apply([(n, entry_of(v, now, 0, settings.time_zone)) for n, v in own.items()], [])


def queries(settings: Settings, count: int) -> dict[str, Callable[[], object]]:
    client = AlertClient(settings)
    desk = TestClient(build_app(Desk(settings, connect(settings))), "http://localhost")

    def get(path: str) -> None:
        desk.get(path).raise_for_status()

    middle = client.get(str(FIRST_ID + count // 2))
    assert middle
    cursor = f"{int(middle.raised_at.timestamp() * 1000)}/{middle.review_id}"
    pages = {
        "queue": "/",
        "from the middle": f"/?cursor=0:{cursor}",
        "by severity": "/?sort=severity&status=all",
        "three filters": "/?aspect=product&assignee=person0&status=resolved",
        "one product": f"/?product_id={middle.product_id}&aspect=product",
        "no match": "/?aspect=price&assignee=nobody",
        "one alert": f"/alert?id={middle.review_id}",
        "shop": "/shop",
        "products": "/products?order=negative",
        "product": f"/product?id={middle.product_id}",
    }
    return {f"desk: {name}": partial(get, path) for name, path in pages.items()} | {
        "first page of 50": lambda: client.list(50),
        "page from the middle": lambda: client.list(50, cursor=cursor),
        "one product": lambda: client.list(50, product_id=middle.product_id),
        "one alert": lambda: client.get(middle.review_id),
        "count": client.count,
    }


def milliseconds(query: Callable[[], object]) -> float:
    start = time.perf_counter()
    query()
    return (time.perf_counter() - start) * 1000


def main(many: int) -> None:
    samples = sample_alerts()
    with (
        TemporaryDirectory() as folder,
        Redis(Path(folder)) as server,
        # Reading needs no Kafka, so the desk gets a port where nobody answers.
        socket.create_server(("127.0.0.1", 0)) as no_kafka,
    ):
        stores = []
        for count in 1000, many:
            settings = Settings(
                redis_url=server.url,
                redis_prefix=f"with-{count}",
                kafka_bootstrap_servers=f"127.0.0.1:{no_kafka.getsockname()[1]}",
            )
            before = connect(settings).info()["used_memory"]
            fill(settings, samples, count)
            used = connect(settings).info()["used_memory"] - before
            fill_products(settings, samples, count)
            stores.append(queries(settings, count))
        print(f"{'median ms':22}{1000:>10,}{many:>12,}{'ratio':>8}")
        for name in stores[0]:
            # In turns, so that the machine's other work weighs on both alike.
            pairs = [[milliseconds(store[name]) for store in stores] for _ in range(50)]
            small, large = map(median, zip(*pairs, strict=True))
            print(f"{name:22}{small:10.2f}{large:12.2f}{large / small:8.2f}")
    size = sum(len(alert.model_dump_json().encode()) for alert in samples) / len(samples)
    print(
        f"{used / many:,.0f} bytes of Redis memory for an alert of about {size:,.0f} bytes of JSON"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
