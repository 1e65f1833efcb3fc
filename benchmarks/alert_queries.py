"""The client's query times with a thousand alerts stored, and with many, and their memory.

Run from the repository root: python -m benchmarks.alert_queries [ALERTS]
There is a product for every ten alerts.
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from stack import Redis
from zhenping import Alert, Review, Scorer
from zhenping.evidence import alert_of
from zhenping_alerts import AlertClient, RedisSettings
from zhenping_alerts.connection import connect
from zhenping_alerts.owner import Owner
from zhenping_alerts.progress import Progress
from zhenping_alerts.store import MAX_BATCH, AlertStore, Entry
from zhenping_schemas.versions import Source, Version

FIRST_ID = 900_000_000_000_000_000
ALERTS_PER_PRODUCT = 10
TOPIC_ID = "x" * 22


def sample_alerts() -> list[Alert]:
    lines = (files("zhenping_cli") / "sample_reviews.jsonl").read_bytes().splitlines()
    verdicts = Scorer().score_records([Review.model_validate_json(line) for line in lines])
    return [alert_of(verdict) for verdict in verdicts if verdict["alert"]]


def fill(settings: RedisSettings, samples: list[Alert], count: int) -> None:
    store = AlertStore(connect(settings), settings)
    store.open(Owner("reviews.alerts"), Progress())
    store.start_at([0], TOPIC_ID)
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
            version = Version(Source("reviews", 0, number, int(time.time() * 1000), TOPIC_ID))
            entries.append(Entry(0, number, alert, alert.model_dump_json().encode(), version))
        store.apply(entries, [start + len(entries)], Progress())


def queries(settings: RedisSettings, count: int) -> dict[str, Callable[[], object]]:
    client = AlertClient(settings)
    middle = client.get(str(FIRST_ID + count // 2))
    assert middle
    cursor = f"{int(middle.raised_at.timestamp() * 1000)}/{middle.review_id}"
    return {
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
    with TemporaryDirectory() as folder, Redis(Path(folder)) as server:
        stores = []
        for count in 1000, many:
            settings = RedisSettings(redis_url=server.url, redis_prefix=f"with-{count}")
            before = connect(settings).info()["used_memory"]
            fill(settings, samples, count)
            used = connect(settings).info()["used_memory"] - before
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
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
