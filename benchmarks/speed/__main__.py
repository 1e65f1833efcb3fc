"""Runs the speed benchmark on real Kafka and Redis, and prints its tables. Linux only."""

import argparse
import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks.speed import commands, formats, service, throughput
from benchmarks.speed.bench import CLIENTS, Bench, Table
from benchmarks.speed.processes import CORES, OTHER_CORES, ROOT, run
from benchmarks.speed.reviews import load_reviews
from zhenping import Scorer
from zhenping_runtime.logs import log_as_json

LIBRARY_REVIEWS = 100_000


def libraries(bench: Bench) -> Table:
    file = bench.file(bench.scaled(LIBRARY_REVIEWS))
    printed = run("-m", "benchmarks.speed.libraries", file, environment=bench.with_peers)
    table: Table = orjson.loads(printed.splitlines()[-1])
    return table


USUAL: dict[str, Callable[[Bench], Table]] = {
    "throughput": throughput.throughput,
    "delay": service.delay,
    "start": service.start,
    "idle": service.idle,
    "group": throughput.group,
    "formats": formats.formats,
    "cold-start": commands.cold_start,
    "files": commands.files,
    "exports": commands.exports,
    "cores": commands.cores,
    "libraries": libraries,
}
PARTS = (
    USUAL
    | {"without-quix": throughput.without_quix}
    | {f"memory-{client}": partial(service.memory, client=client) for client in CLIENTS}
)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("data", nargs="+", type=Path, help="files of reviews, or folders of JSON Lines files")
    only = f"from {', '.join(PARTS)}; by default the first {len(USUAL)}"
    add("--only", nargs="+", choices=PARTS, default=list(USUAL), metavar="PART", help=only)
    add("--scale", type=float, default=1, help="multiplies every count and duration")
    add("--chart", type=Path, default=ROOT / "docs/speed.svg", help="where to draw throughput")
    add("--servers", nargs=2, metavar=("KAFKA", "REDIS"), help="scratch servers, not cleaned up")
    add("--plain-bundle", type=Path, help="for the plain consumer; by default one is trained")
    return parser.parse_args()


def _print(table: Table) -> None:
    header, *rows = table
    for row in header, ["---", *["---:"] * (len(header) - 1)], *rows:
        print("|", " | ".join(row), "|")
    print(flush=True)


def main() -> None:
    given = _arguments()
    log_as_json("error")
    # The servers inherit this.
    os.sched_setaffinity(0, OTHER_CORES)
    if not (reviews := load_reviews(given.data)):
        sys.exit("No Chinese reviews were found.")
    characters = sum(len(review["text"]) for review in reviews) / len(reviews)
    print(f"{len(reviews):,} distinct reviews of {characters:.0f} characters on average.")
    print(f"Model {Scorer().model}, Python {sys.version.split()[0]}, {len(CORES)} cores.\n")
    # A collection that walked through all the reviews would count as delay.
    gc.freeze()
    with TemporaryDirectory() as folder, ExitStack() as resources:
        bench = Bench(
            reviews, given.scale, Path(folder), resources, given.servers, given.plain_bundle
        )
        for name in given.only:
            started = time.monotonic()
            _print(PARTS[name](bench))
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)
        if throughput.PLAIN in bench.full_rates:
            from benchmarks.speed.chart import write_chart

            write_chart(bench.full_rates, given.chart)


if __name__ == "__main__":
    main()
