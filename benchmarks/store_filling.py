"""CPU time and peak memory of the ways in for a file, small and at ten times the size.

python -m benchmarks.store_filling FILE [--rows 50000] [--stream]

The reviews of FILE are used again and again, each time under a new id. A command's figures include
the start of its process, and an upload's and a search's are those of a desk that is running.

--stream compares the sink with `consume` instead. It uses the Kafka and Redis of your settings,
such as those of scripts/stack, under topics that must be new.
"""

import argparse
import os
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from stack import wait_until
from zhenping_cli.settings import Settings, load_settings
from zhenping_desk.loading import progress_of
from zhenping_desk.server import running_desk
from zhenping_files import read_reviews
from zhenping_files.spreadsheet import csv_header, csv_rows

COLUMNS = "text", "follow_up", "rating", "created_at", "product_id", "product_name"
SEARCHES = "烫", "漏水", "不错"


def write_export(source: Path, rows: int, path: Path) -> None:
    reviews = islice(cycle(row.review for row in read_reviews(source)), rows)
    cells = (
        [f"r{n}", *(getattr(each, name) for name in COLUMNS)] for n, each in enumerate(reviews)
    )
    with path.open("wb") as out:
        out.write(csv_header(["review_id", *COLUMNS]))
        out.writelines(csv_rows([row]) for row in cells)


def run(*arguments: object) -> None:
    command = [sys.executable, "-m", "zhenping_cli", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, failed, used = os.wait4(process.pid, 0)
    if failed:
        sys.exit(f"zhenping {arguments[0]} failed")
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss // 1024
    print(f"  {arguments[0]}: {seconds:.1f} s, {megabytes} MB in its largest process", flush=True)


def upload_and_search(export: Path, database: Path) -> None:
    settings = Settings(database_url=f"sqlite:///{database}", desk_listen_port=0)
    with (
        running_desk(settings, kafka=False) as running,
        httpx2.Client(base_url=running.address, timeout=600, trust_env=False) as client,
        export.open("rb") as file,
    ):
        began = time.process_time()
        answer = client.post("/upload", files={"file": file}, data={"step": "load"})
        key = answer.headers["location"].partition("=")[2]

        def has_ended() -> bool:
            progress = progress_of(running.desk.store, key)
            if not progress or progress.state not in ("loading", "done"):
                sys.exit("the upload failed")
            return progress.state == "done"

        wait_until(has_ended, "the upload", 3600, interval=1)
        print(f"  upload: {time.process_time() - began:.1f} s")
        client.get("/reviews")  # Compiles the templates.
        for words in SEARCHES:
            began = time.process_time()
            client.get("/reviews", params={"q": words}).raise_for_status()
            print(f"  search {words}: {(time.process_time() - began) * 1000:.0f} ms", flush=True)


def stream(export: Path) -> None:
    run("publish", export)
    run("consume", "--until-idle")
    with running_desk(load_settings().model_copy(update={"desk_listen_port": 0})) as running:
        began = time.process_time()
        wait_until(lambda: not running.desk.is_filling(), "the sink", 3600, interval=1)
        print(f"  the sink: {time.process_time() - began:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--stream", action="store_true")
    asked = parser.parse_args()
    sizes = [asked.rows] if asked.stream else [asked.rows // 10, asked.rows]
    with TemporaryDirectory() as name:
        folder = Path(name)
        # The commands come first, as a child's peak memory starts from its parent's.
        for rows in sizes:
            print(f"{rows:,} reviews")
            write_export(asked.file, rows, export := folder / f"{rows}.csv")
            os.environ["ZHENPING_DATABASE_URL"] = f"sqlite:///{folder}/{rows}.db"
            if asked.stream:
                stream(export)
                return
            run("score", export, "-o", folder / "verdicts.jsonl")
            run("import", export)
            run("report", export, "-o", folder / "report.html")
            run("themes", export)
        for rows in sizes:
            print(f"{rows:,} reviews")
            upload_and_search(folder / f"{rows}.csv", folder / f"{rows}-uploaded.db")


if __name__ == "__main__":
    main()
