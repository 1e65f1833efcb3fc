"""The memory, CPU and shutdown time behind the chart's values, with the desk on SQLite. Linux only.

python -m benchmarks.resources
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import count, cycle, islice
from pathlib import Path
from urllib.request import Request, urlopen

import orjson

from stack import Kafka, Redis, free_port, wait_until
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle, write_bundle
from zhenping_cli.settings import load_settings
from zhenping_runtime.kafka import Admin, open_producer
from zhenping_runtime.settings import variable

SAMPLES = Path(__file__).parents[1] / "cli/zhenping_cli/sample_reviews.jsonl"
ROWS = [orjson.loads(line) for line in SAMPLES.read_bytes().splitlines()]
REVIEWS = (row | {"review_id": number} for number, row in zip(count(), cycle(ROWS)))


class Role:
    def __init__(self, command: str, folder: Path) -> None:
        self.log = folder / f"{command}.log"
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "zhenping_cli", command], stderr=log
            )
        self._proc = Path(f"/proc/{self.process.pid}")

    def wait_for(self, words: str, times: int = 1) -> None:
        wait_until(lambda: self.log.read_text().count(words) >= times, words)

    def cpu_seconds(self) -> float:
        user, system = (self._proc / "stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def take_peak_mib(self) -> int:
        peak = re.findall(r"VmHWM:\s*(\d+)", (self._proc / "status").read_text())[0]
        (self._proc / "clear_refs").write_text("5")
        return int(peak) >> 10


@contextmanager
def phase(name: str, roles: list[Role]) -> Iterator[None]:
    started, before = time.monotonic(), [role.cpu_seconds() for role in roles]
    yield
    seconds = time.monotonic() - started
    cells = [
        f"{role.take_peak_mib()} MiB | {(role.cpu_seconds() - cpu) / seconds:.2f}"
        for role, cpu in zip(roles, before, strict=True)
    ]
    print("|", " | ".join([name, *cells]), "|", flush=True)


def write_model(folder: Path, number: int) -> None:
    shipped = load_bundle(DEFAULT_BUNDLE)
    renamed = shipped.spec.settings.model_copy(update={"recipe": f"copy{number}"})
    write_bundle(folder, shipped.spec.model_copy(update={"settings": renamed}), shipped.graph)


def measure(folder: Path, stack: ExitStack) -> None:
    kafka, redis = stack.enter_context(Kafka(folder)), stack.enter_context(Redis(folder))
    write_model(folder / "model", 0)
    for name in [name for name in os.environ if name.startswith(variable(""))]:
        del os.environ[name]
    chosen = {"kafka_bootstrap_servers": kafka.bootstrap_servers, "redis_url": redis.url}
    chosen |= {"model": f"{folder}/model", "probe_port": "0", "desk_listen_port": str(free_port())}
    chosen["database_url"] = f"sqlite:///{folder}/desk.db"
    os.environ.update({variable(name): value for name, value in chosen.items()})
    settings = load_settings().model_copy(update={"kafka_client": "librdkafka"})
    consumer, desk = roles = [Role("consume", folder), Role("desk", folder)]
    for role in roles:
        stack.callback(role.process.kill)
    consumer.wait_for("partitions assigned")
    desk.wait_for("the desk is open")
    admin, producer = Admin(settings), stack.enter_context(closing(open_producer(settings)))

    def send(reviews: int, **fields: str) -> None:
        values = (orjson.dumps(each | fields) for each in islice(REVIEWS, reviews))
        producer.write([(settings.topic_input, None, value, []) for value in values])

    def drain() -> None:
        for reader in (
            (settings.kafka_group, settings.topic_input),
            (settings.kafka_desk_group, settings.topic_scored),
        ):
            wait_until(lambda reader=reader: not admin.unread(*reader), "no lag", 600, 0.5)

    print("| | Consumer: memory | Cores | Desk: memory | Cores |\n| --- | --- | --- | --- | --- |")
    with phase("Idle", roles):
        time.sleep(10)
    with phase("1,000 reviews a second", roles):
        started = time.monotonic()
        for tick in range(1, 151):
            send(100)
            time.sleep(max(0, started + tick / 10 - time.monotonic()))
    with phase("A backlog of 100,000", roles):
        for _ in range(5):
            send(20_000)
        drain()
    with phase("100 reviews of 100,000 characters", roles):
        send(100, text="".join(row["text"] for row in ROWS * 50)[:100_000])
        drain()
    with phase("`/api/score`, 1,000 at a time", roles):
        url = f"http://127.0.0.1:{settings.desk_listen_port}/api/score"
        for _ in range(20):
            body = orjson.dumps(list(islice(REVIEWS, 1000)))
            urlopen(Request(url, body, {"Content-Type": "application/json"})).read()
    with phase("20 model swaps", roles):
        for number in range(1, 21):
            write_model(folder / "model", number)
            send(2000)
            consumer.wait_for("model swapped", number)

    send(20_000)
    kafka.brokers[0].freeze()
    started = time.monotonic()
    for role in roles:
        role.process.terminate()
    for role in roles:
        role.process.wait(300)
    print(f"\nWith the broker frozen, both ended {time.monotonic() - started:.0f} s after SIGTERM.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as resources:
        measure(Path(scratch), resources)
