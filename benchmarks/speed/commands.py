"""The commands, from a cold start to their exit, on small and large files."""

import csv
import gzip
import re
import resource
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

import httpx2
import orjson
import xlsxwriter

from benchmarks.speed.bench import CLIENTS, Bench, Table
from benchmarks.speed.processes import CORES, MEASURED_CORE, ZHENPING, Process, run

SMALL, LARGE, LARGEST = 100, 30_000, 200_000
USUAL_EXPORT = 2_000
REPEATS = 5


def _seconds(
    *arguments: object, environment: Mapping[str, str] = {}, cores: Sequence[int] = MEASURED_CORE
) -> float:
    started = time.perf_counter()
    run(*ZHENPING, *arguments, environment=environment, cores=cores)
    return time.perf_counter() - started


def cold_start(bench: Bench) -> Table:
    commands = {"--help": ["--help"], "score --text": ["score", "--text", bench.reviews[0]["text"]]}
    table: Table = [["From a cold start", "Seconds"]]
    for name, arguments in commands.items():
        seconds = median(_seconds(*arguments) for _ in range(bench.scaled(REPEATS)))
        table.append([f"`{name}`", f"{seconds:.2f}"])
    return table


def _as(bench: Bench, count: int, suffix: str) -> Path:
    path = bench.file(count).with_suffix(f".{suffix}")
    events = list(bench.events(count))
    rows = [list(events[0]), *(list(event.values()) for event in events)]
    match suffix:
        case "jsonl.gz":
            path.write_bytes(gzip.compress(bench.file(count).read_bytes(), 1))
        case "json":
            path.write_bytes(orjson.dumps(events))
        case "csv":
            with path.open("w", newline="", encoding="utf-8") as out:
                csv.writer(out).writerows(rows)
        case "xlsx":
            as_text = {"strings_to_formulas": False, "strings_to_urls": False}
            with xlsxwriter.Workbook(path, as_text) as book:
                sheet = book.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
    return path


def files(bench: Bench) -> Table:
    small, large = bench.scaled(SMALL), bench.scaled(LARGE)
    table: Table = [["One core", f"{small:,} reviews, s", f"{large:,}, s", "Reviews a second"]]

    def add(name: str, seconds: list[float]) -> None:
        table.append([name, *(f"{each:.2f}" for each in seconds), f"{large / seconds[1]:,.0f}"])

    pairs = [(each, "jsonl") for each in ("jsonl", "jsonl.gz", "json", "csv", "xlsx")]
    for source, target in [*pairs, ("csv", "csv"), ("xlsx", "xlsx")]:
        inputs = [_as(bench, count, source) for count in (small, large)]
        out = bench.folder / f"out.{target}"
        add(f"`score`, {source} to {target}", [_seconds("score", it, "-o", out) for it in inputs])
    for client in CLIENTS:
        shop, inputs = bench.shop(kafka_client=client), [bench.file(small), bench.file(large)]
        seconds = [_seconds("publish", it, environment=shop.environment) for it in inputs]
        add(f"`publish` on {client}", seconds)
    return table


def _label_seconds(bench: Bench, count: int) -> float:
    """It picks a tenth of the reviews to teach and a tenth to test, so its job grows with them."""
    picks = "--teach", count // 10 + 1, "--test", count // 10
    file, folder = _as(bench, count, "xlsx"), bench.folder / f"labels-{count}"
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*ZHENPING, "label", file, *picks, "-o", folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _upload_seconds(bench: Bench, count: int) -> list[float]:
    """Those of a new desk to show a workbook's columns, and then to load it."""
    files = {"file": ("export.xlsx", _as(bench, count, "xlsx").read_bytes())}
    database = {"ZHENPING_DATABASE_URL": f"sqlite:///{bench.folder}/upload-{count}.db"}
    with Process(*ZHENPING, "desk", "--no-kafka", "--port", 0, environment=database) as desk:
        address = desk.wait_until(lambda: re.search(r"http://[\d.:]+", desk.output), "its start")
        with httpx2.Client(base_url=address[0], timeout=300, trust_env=False) as browser:
            browser.get("/upload").raise_for_status()
            started = desk.cpu_seconds()
            browser.post("/upload", files=files, data={"step": "check"}).raise_for_status()
            shown = desk.cpu_seconds()
            page = browser.post("/upload", files=files, data={"step": "load"}).headers["location"]
            desk.wait_until(
                lambda: 'data-state="done"' in browser.get(page).text, "the load", interval=0.7
            )
        return [shown - started, desk.cpu_seconds() - shown]


def exports(bench: Bench) -> Table:
    counts = bench.scaled(USUAL_EXPORT), bench.scaled(10 * USUAL_EXPORT)
    names = "`label`, with the start", "Upload: show the columns", "Upload: load"
    columns = [[_label_seconds(bench, count), *_upload_seconds(bench, count)] for count in counts]
    table: Table = [["A workbook, CPU seconds", *(f"{count:,} reviews" for count in counts)]]
    for name, *seconds in zip(names, *columns, strict=True):
        table.append([name, *(f"{each:.2f}" for each in seconds)])
    return table


def cores(bench: Bench) -> Table:
    count = bench.scaled(LARGEST)
    arguments = "score", bench.file(count), "-o", bench.folder / "out.jsonl"
    numbers = sorted({1, min(2, len(CORES)), len(CORES)})
    rates = [count / _seconds(*arguments, cores=CORES[:number]) for number in numbers]
    table: Table = [[f"`score` on {count:,} reviews: cores", "Reviews a second", "× one core"]]
    for number, rate in zip(numbers, rates, strict=True):
        table.append([str(number), f"{rate:,.0f}", f"{rate / rates[0]:.2f}"])
    return table
