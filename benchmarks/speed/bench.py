"""What the parts of one run share: the reviews, the servers, and the peers."""

import os
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.speed.processes import CORES, MEASURED_CORE, ROOT, ZHENPING, Process, run
from benchmarks.speed.reviews import Fields, stream
from stack import Kafka, Redis
from zhenping_alerts import AlertClient
from zhenping_cli.settings import Settings
from zhenping_consumer.reading import read
from zhenping_consumer.topics import create_missing, needed_topics
from zhenping_runtime.kafka import Admin, Message, open_producer
from zhenping_runtime.settings import variable

CLIENTS = ("kafka-python", "librdkafka")
JOINED = "partitions assigned"
"""What `consume` logs once it is in its group."""
Table = list[Sequence[str]]
"""A header, and then the rows."""

_PEERS = Path(__file__).with_name("peers.txt")
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zhenping"
_TRAINING_REVIEWS = 8000


@dataclass
class Bench:
    reviews: list[Fields]
    scale: float
    """Multiplies every count and duration."""
    folder: Path
    resources: ExitStack
    servers: Sequence[str] | None = None
    """The addresses of Kafka and Redis. Without them, the run starts its own."""
    plain_bundle: Path | None = None
    full_rates: dict[str, float] = field(default_factory=dict)
    """Reviews a second by contender, as far as this run has measured them."""

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def events(self, count: int) -> Iterator[Fields]:
        return islice(stream(self.reviews), count)

    def file(self, count: int) -> Path:
        path = self.folder / f"{count}.jsonl"
        if not path.exists():
            path.write_bytes(b"".join(orjson.dumps(event) + b"\n" for event in self.events(count)))
        return path

    def shop(self, **settings: str) -> "Shop":
        if not self.servers:
            kafka = self.resources.enter_context(Kafka(self.folder))
            redis = self.resources.enter_context(Redis(self.folder))
            self.servers = kafka.bootstrap_servers, redis.url
        return Shop(self.servers[0], self.servers[1], settings)

    @cached_property
    def stacked_lstm(self) -> Path:
        """A brief training does: the weights change what the model says, but not its cost."""
        bundle = self.plain_bundle or _CACHE / "stacked-lstm"
        if not bundle.exists():
            print(f"Training the plain consumer's model into {bundle}", file=sys.stderr)
            data, trained = self.file(_TRAINING_REVIEWS), self.folder / "trained"
            train = "train", "--recipe", "stacked-lstm", "--data", data, "-o", trained
            run(*ZHENPING, *train, cores=CORES)
            run(*ZHENPING, "export", trained, "-o", bundle, cores=CORES)
        return bundle.resolve()

    @cached_property
    def with_peers(self) -> dict[str, str]:
        """The environment in which a process can import them."""
        folder = _CACHE / f"peers-{sys.implementation.cache_tag}"
        install = "pip", "install", "-q", "--python", sys.executable, "--target", str(folder)
        subprocess.run([ROOT / "scripts/uv", *install, "-r", _PEERS], cwd=ROOT, check=True)
        return {"PYTHONPATH": str(folder)}


class Shop:
    """Topics, a group and a Redis prefix that nothing else uses. All else is as by default."""

    def __init__(self, kafka: str, redis: str, chosen: Mapping[str, str]) -> None:
        name = f"speed-{uuid.uuid4().hex[:8]}"
        own = {"kafka_bootstrap_servers": kafka, "redis_url": redis, "probe_port": "0"}
        own |= dict.fromkeys(["kafka_group", "topic_input", "redis_prefix"], name)
        own |= {f"topic_{role}": f"{name}.{role}" for role in ("scored", "alerts", "dead")}
        self.environment = {variable(key): value for key, value in (own | dict(chosen)).items()}
        self.settings = Settings.model_validate(own | {"kafka_client": "librdkafka"})
        """For the benchmark's own reading and writing."""
        self.admin = Admin(self.settings)
        self.alerts = AlertClient(self.settings)
        create_missing(self.admin, needed_topics(self.settings))

    def message(self, event: Fields, encode: Callable[[Fields], bytes] = orjson.dumps) -> Message:
        return self.settings.topic_input, event["review_id"].encode(), encode(event), []

    def fill(
        self, events: Iterable[Fields], encode: Callable[[Fields], bytes] = orjson.dumps
    ) -> None:
        messages = (self.message(event, encode) for event in events)
        with closing(open_producer(self.settings)) as producer:
            while some := list(islice(messages, 5000)):
                producer.write(some)

    def consume(self, cores: Sequence[int] = MEASURED_CORE) -> Process:
        return Process(*ZHENPING, "consume", environment=self.environment, cores=cores)

    def written(self) -> int:
        """Verdicts, committed or not, and a marker for each partition of each transaction."""
        return sum(self.admin.end_offsets(self.settings.topic_scored).values())

    def committed(self) -> int:
        offsets = self.admin.committed(self.settings.kafka_group, self.settings.topic_input)
        return sum(each.offset for each in offsets.values())

    def count_verdicts(self) -> int:
        """As a reader of committed records sees them."""
        stretches = self.admin.unread("nobody", self.settings.topic_scored)
        return sum(map(len, read(self.settings, stretches)))
