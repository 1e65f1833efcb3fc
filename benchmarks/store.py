"""How fast the store fills, and the CPU time of each page and query once it is full.

python -m benchmarks.store FILE [--reviews N] [--postgres]

The texts of FILE are scored once and used again and again, over two years and 100,000 products.
Products and themes follow Zipf's law, 15% of the reviews complain, and a third of those alert.
"""

import argparse
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import accumulate, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

from fastapi.testclient import TestClient

from stack import Postgres
from zhenping import Scorer
from zhenping_cli.settings import Settings
from zhenping_desk.app import build_app
from zhenping_desk.desk import Desk
from zhenping_desk.server import collect_seldom
from zhenping_files import read_reviews
from zhenping_schemas.complaints import TOPICS
from zhenping_schemas.versions import Source
from zhenping_store import Selection, Store, rollups
from zhenping_store.cases import raising
from zhenping_store.columns import milliseconds
from zhenping_store.intake import append
from zhenping_store.rows import prepare

PRODUCTS, THEMES, DAYS, BATCH, TEXTS = 100_000, 150, 730, 4000, 10_000
# So many of the latest reviews are timed. On PostgreSQL, only they take the way of the sink.
LAST = 100_000
MONTH = f"from={datetime.now(UTC) - timedelta(30):%Y-%m-%d}"
FILTERS = [
    *("", MONTH, "product_id=p0", "rating=1", "level=urgent&shop_id=s1", "q=o777", "theme=t0"),
    *("theme=t0&product_id=p0", "topic=defect&rating=5", "q=烫", "q=漏水", "q=好", "q=不错"),
    *(f"q=不错&{MONTH}", "q=好&product_id=p0", "q=不好用", "q=不好用&product_id=p500", "q=很不好"),
]
PATHS = [
    *("/", "/?status=all", "/team", "/shop", "/shop?period=all", "/themes", "/theme?name=t0"),
    *("/product?id=p0", "/product?id=p500", "/products", "/products?search=99"),
    *(f"/products?{MONTH}", *(f"/reviews?{each}" for each in FILTERS)),
    *("/api/alerts?sort=call", "/api/alerts?status=all", "/api/alerts?product_id=p0", "/api/stats"),
    *("/api/shop", f"/api/shop?{MONTH}", "/api/products/p0", "/api/products/p500"),
    *("/api/products", "/api/products?search=99", f"/api/products?{MONTH}"),
    *(f"/api/reviews?{each}" for each in (*FILTERS, "q=不错&count_up_to=5000")),
]


def made_up(file: Path, skipped: int, count: int) -> Iterator[list[dict[str, Any]]]:
    chance = Random(1)
    reviews = [row.review for row in islice(read_reviews(file), 10 * TEXTS)]
    scored = Scorer().score_records(chance.sample(reviews, min(TEXTS, len(reviews))))
    pools: dict[bool, list[dict[str, Any]]] = {True: [], False: []}
    for verdict in scored:
        for opinion in verdict["opinions"]:
            [theme] = _zipf(chance, THEMES, 1)
            opinion.update(theme=f"t{theme}", topic=TOPICS[theme % len(TOPICS)])
        faults = [each["topic"] for each in verdict["opinions"] if each["sentiment"] == "negative"]
        verdict.update(topics=list(dict.fromkeys(faults)), alert=None, rating=5)
        pools[verdict["sentiment"] == "negative"].append(verdict)
    start = datetime.now(UTC) - timedelta(DAYS)
    for first in range(skipped, count, BATCH):
        batch = []
        for number, product in enumerate(_zipf(chance, PRODUCTS, min(BATCH, count - first)), first):
            luck = chance.random()
            verdict = chance.choice(pools[luck < 0.15]) | {
                "review_id": f"{10**17 + number}",
                "order_id": f"o{number}",
                "shop_id": f"s{product % 3}",
                "product_id": f"p{product}",
                "product_name": f"家用静音大容量电热水器 {product} 型",
                "created_at": start + timedelta(DAYS * number / count),
            }
            if luck < 0.05:
                level = "urgent" if luck < 0.003 else "complaint"
                verdict |= {"alert": "fake_positive", "flags": ["fake_positive"], "level": level}
            elif luck < 0.15:
                verdict["rating"] = 1 + number % 3
            batch.append(verdict)
        yield batch


_WEIGHTS = list(accumulate(1 / (rank + 10) for rank in range(PRODUCTS)))


def _zipf(chance: Random, kinds: int, count: int) -> list[int]:
    return chance.choices(range(kinds), cum_weights=_WEIGHTS[:kinds], k=count)


def cpu_seconds(store: Store) -> Callable[[], float]:
    """A clock of this process and of the PostgreSQL backend that serves it, which is local."""
    if store.settings.database().drivername == "sqlite":
        return time.process_time
    with store.database.writing() as connection:
        # Other processes' time could not be counted.
        connection.exec_driver_sql("SET max_parallel_workers_per_gather = 0")
        backend = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    spent = Path(f"/proc/{backend}/schedstat")
    return lambda: time.process_time() + int(spent.read_text().split()[0]) / 1e9


def load_in_bulk(store: Store, batches: Iterable[list[dict[str, Any]]]) -> None:
    """The sink's own rows, but PostgreSQL's large indexes and the roll-ups are built once."""
    database, zone, now = store.database, store.settings.time_zone, store.database.now()
    sources = (Source("bulk", 0, offset, 0) for offset in range(2**62))
    with database.writing_alone() as connection:
        run = connection.exec_driver_sql
        large = "tablename IN ('reviews', 'mentions') AND NOT indexname ~ '_pkey$'"
        indexes = run(f"SELECT indexname, indexdef FROM pg_indexes WHERE {large}").all()
        for name, _ in indexes:
            run(f"DROP INDEX {name}")
        for batch in batches:
            rows = [prepare(verdict, next(sources), zone) for verdict in batch]
            append(database, connection, rows, milliseconds(now))
            raising.follow(database, connection, [row for row in rows if row.alerts], now)
        run("SET LOCAL maintenance_work_mem = '2GB'; SET LOCAL work_mem = '1GB'")
        for _, definition in indexes:
            run(definition)
        run("ANALYZE")
        rollups.rebuild(connection, database.dialect)
        run("ANALYZE")


def fill(store: Store, file: Path, held: int, count: int) -> None:
    clock, add, own, whole = cpu_seconds(store), store.importing().add, 0.0, 0.0
    batches, untimed = made_up(file, held, count), max(0, count - held - LAST) // BATCH
    if store.settings.database().drivername == "sqlite":
        for batch in islice(batches, untimed):
            add(batch)
    elif untimed:
        load_in_bulk(store, islice(batches, untimed))
    count -= held + untimed * BATCH
    for batch in batches:
        began, began_here = clock(), time.process_time()
        add(batch)
        whole, own = whole + clock() - began, own + time.process_time() - began_here
    print(
        f"a review: {whole / count * 1e6:.0f} µs, {own / count * 1e6:.0f} of them in this process"
    )
    began = clock()
    store.spikes.refresh()
    print(f"the spikes of all products: {clock() - began:.1f} s")
    store.keep_up()
    if store.settings.database().drivername != "sqlite":
        with store.database.reading() as connection:
            connection.execution_options(isolation_level="AUTOCOMMIT")
            connection.exec_driver_sql("VACUUM ANALYZE")  # As autovacuum would have.


def measure(store: Store, settings: Settings, paths: list[str]) -> None:
    clock = cpu_seconds(store)
    with TestClient(build_app(Desk(settings, store, None)), "http://localhost") as client:
        collect_seldom()
        for path in paths:
            # The first answer also compiles templates and queries, and reads from the disk.
            took = min(_timed(clock, partial(client.get, path)) for _ in range(3))
            print(f"{took * 1000:6.0f} ms  {path}", flush=True)


def _timed(clock: Callable[[], float], ask: Callable[[], Any]) -> float:
    began = clock()
    ask().raise_for_status()
    return clock() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--reviews", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true", help="start one, with its defaults")
    parser.add_argument("--database", metavar="URL", help="use this, and fill it up to --reviews")
    parser.add_argument("--path", action="append", help="measure only these")
    asked = parser.parse_args()
    with ExitStack() as resources:
        folder = resources.enter_context(TemporaryDirectory())
        url = asked.database or f"sqlite:///{folder}{os.sep}store.db"
        if asked.postgres:
            url = resources.enter_context(Postgres()).url
        settings = Settings(database_url=url)
        store = resources.enter_context(Store(settings))
        if (held := store.figures.total(Selection())) < asked.reviews:
            fill(store, asked.file, held, asked.reviews)
        measure(store, settings, asked.path or PATHS)


if __name__ == "__main__":
    main()
