"""The summaries' cost a verdict, their Redis memory, and query times with few and many products.

Run from the repository root: python -m benchmarks.product_summaries REVIEWS_FILE [COUNT]
The file's reviews are scored once, and dealt evenly over a tenth as many products as COUNT.
"""

import gc
import random
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from zoneinfo import ZoneInfo

import orjson

from stack import Redis
from zhenping import Scorer
from zhenping_alerts import RedisSettings
from zhenping_alerts.connection import connect
from zhenping_alerts.products.client import ProductClient
from zhenping_alerts.products.entries import entry_of
from zhenping_alerts.products.settings import SummarySettings
from zhenping_alerts.products.store import MAX_BATCH, ProductStore
from zhenping_files import read_reviews

FIRST_ID = 900_000_000_000_000_000
FIRST_PRODUCT = 100_000_000_000
REVIEWS_PER_PRODUCT = 10
ZONE = ZoneInfo("Asia/Shanghai")


class Shop:
    def __init__(self, url: str, samples: list[dict[str, Any]], count: int) -> None:
        settings = RedisSettings(redis_url=url, redis_prefix=f"shop{count}")
        self.redis: Any = connect(settings)
        self.client = ProductClient(settings)
        self._products = count // REVIEWS_PER_PRODUCT
        self._samples, self._random, self._sent = samples, random.Random(1), 0
        limit = SummarySettings(summary_max_reviews=count)
        self._store = ProductStore(self.redis, settings.redis_prefix, limit)
        self._store.open("benchmark")

    def send(self, count: int) -> str:
        """Returns the CPU time a verdict, from its JSON on."""
        ours, theirs = 0.0, -self._redis_seconds()
        for _ in range(count // MAX_BATCH):
            values = [self._verdict() for _ in range(MAX_BATCH)]
            started, now = time.process_time(), int(time.time() * 1000)
            verdicts = map(orjson.loads, values)
            self._store.apply([(v["review_id"], entry_of(v, now, 0, ZONE)) for v in verdicts], [])
            self._store.expire()
            ours += time.process_time() - started
        theirs += self._redis_seconds()
        return f"{ours / count * 1e6:.0f} µs in Python and {theirs / count * 1e6:.0f} µs in Redis"

    def queries(self) -> dict[str, Callable[[], object]]:
        last_page = max(0, self._products - 50)
        return {
            "the shop": self.client.summary,
            "a product": lambda: self.client.summary(self._product()),
            "first page": self.client.list,
            "last page": lambda: self.client.list(order="negative", offset=last_page),
            "search": lambda: self.client.list(str(FIRST_PRODUCT)[:6]),
        }

    def _verdict(self) -> bytes:
        self._sent += 1
        own = {
            "review_id": str(FIRST_ID + self._sent),
            "product_id": self._product(),
            "created_at": datetime.now(UTC) - timedelta(self._random.uniform(0, 30)),
        }
        return orjson.dumps(self._samples[self._sent % len(self._samples)] | own)

    def _product(self) -> str:
        return str(FIRST_PRODUCT + self._random.randrange(self._products))

    def _redis_seconds(self) -> float:
        info = self.redis.info("cpu")
        return float(info["used_cpu_sys"] + info["used_cpu_user"])


def _seconds(query: Callable[[], object]) -> float:
    started = time.perf_counter()
    query()
    return time.perf_counter() - started


def main(path: str, count: int = 1_000_000) -> None:
    samples = Scorer().score_records([row.review for row in read_reviews(Path(path))])
    gc.freeze()  # As the desk does.
    gc.set_threshold(20_000, 2, 2)
    with ExitStack() as stack:
        queries = []
        for size in 1000, count:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            shop = Shop(stack.enter_context(Redis(folder)).url, samples, size)
            empty = shop.redis.info("memory")["used_memory"]
            print(f"{size} reviews, while filling: {shop.send(size)}")
            print(f"  {(shop.redis.info('memory')['used_memory'] - empty) / size:.0f} bytes each")
            print(f"  when each pushes another out: {shop.send(min(size, 20_000))}")
            queries.append(shop.queries())
        for name in queries[0]:
            # In turns, so that both meet the same noise.
            times = [[_seconds(each[name]) * 1000 for each in queries] for _ in range(100)]
            few, many = map(median, zip(*times, strict=True))
            print(f"{name}: {few:.2f} ms, then {many:.2f} ms ({many / few:.1f} times)")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
