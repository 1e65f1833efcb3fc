"""An Apache Kafka cluster in KRaft mode, from the jars on Maven Central."""

import hashlib
import os
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from stack.server import HOST, Server, find_program, free_port

POM = Path(__file__).with_name("pom.xml")
CLUSTER_ID = "emhlbnBpbmctc3RhY2stMQ"
# The quick compiler and the serial collector halve the CPU that a short-lived broker takes.
JVM_OPTIONS = ["-Xmx768m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
LOG_OPTIONS = [
    "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
    "-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info",
]


def fetch_jars(pom: Path = POM) -> Path:
    """The folder with a POM's jars. The first call downloads them into the user's cache."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zhenping"
    jars = cache / f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:12]}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as partial:
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            target = f"-DoutputDirectory={partial}/jars"
            _run([find_program("mvn"), "--batch-mode", "-q", "-f", str(pom), goal, target])
            with suppress(OSError):  # Another process was quicker.
                Path(partial, "jars").rename(jars)
    return jars


def _run(command: list[str]) -> None:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout[-3000:]}{result.stderr[-3000:]}")


class Kafka:
    """A cluster whose nodes are each a broker and a controller.

    `settings` adds to each node's properties, and `format_options` to the storage tool's.
    `listeners` names further listeners, each by its security protocol; `addresses` then has them.
    `route` maps a broker's plain port to the one that it advertises, such as a proxy's.
    """

    def __init__(
        self,
        folder: Path,
        brokers: int = 1,
        *,
        settings: Mapping[str, object] | None = None,
        listeners: Mapping[str, str] | None = None,
        format_options: Sequence[str] = (),
        route: Callable[[int], int] = lambda port: port,
    ) -> None:
        self._java = [find_program("java"), *JVM_OPTIONS, *LOG_OPTIONS, "-cp", f"{fetch_jars()}/*"]
        self._format_options = format_options
        protocols = dict.fromkeys(["CLIENT", "INTERNAL", "CONTROLLER"], "PLAINTEXT")
        protocols.update(listeners or {})
        ports = [{name: free_port() for name in protocols} for _ in range(brokers)]
        advertised = [node | {"CLIENT": route(node["CLIENT"])} for node in ports]
        self.addresses = {
            name: ",".join(f"{HOST}:{node[name]}" for node in advertised) for name in protocols
        }
        self.bootstrap_servers = self.addresses["CLIENT"]
        shared = {
            "process.roles": "broker,controller",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "INTERNAL",
            "listener.security.protocol.map": ",".join(map(":".join, protocols.items())),
            "controller.quorum.voters": ",".join(
                f"{number}@{HOST}:{node['CONTROLLER']}" for number, node in enumerate(ports)
            ),
            "auto.create.topics.enable": "false",
            "default.replication.factor": brokers,
            "min.insync.replicas": min(brokers, 2),
            "offsets.topic.replication.factor": brokers,
            "offsets.topic.num.partitions": 3,
            "transaction.state.log.replication.factor": brokers,
            "transaction.state.log.min.isr": min(brokers, 2),
            "transaction.state.log.num.partitions": 3,
            "group.initial.rebalance.delay.ms": 0,
            "log.cleaner.dedupe.buffer.size": 8 << 20,
            "log.index.size.max.bytes": 1 << 20,
        }
        self.brokers: list[Server] = []
        self._properties: list[Path] = []
        for number in range(brokers):
            home = folder / f"broker-{number}"
            home.mkdir(parents=True)
            own = {
                "node.id": number,
                "log.dirs": home / "data",
                "listeners": _listeners(ports[number]),
                "advertised.listeners": _listeners(advertised[number]),
            }
            lines = {**shared, **own, **(settings or {})}.items()
            properties = home / "server.properties"
            properties.write_text("".join(f"{name}={value}\n" for name, value in lines))
            command = [*self._java, "kafka.Kafka", str(properties)]
            self.brokers.append(Server(command, home / "kafka.log", "Kafka Server started"))
            self._properties.append(properties)

    def __enter__(self) -> Self:
        try:
            for properties in self._properties:
                tool = [*self._java, "kafka.tools.StorageTool", "format", "-t", CLUSTER_ID]
                _run([*tool, "-c", str(properties), *self._format_options])
            for broker in self.brokers:
                broker.launch()
            for broker in self.brokers:
                broker.wait()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for broker in self.brokers:
            broker.stop()


def _listeners(ports: Mapping[str, int]) -> str:
    return ",".join(f"{name}://{HOST}:{port}" for name, port in ports.items())
