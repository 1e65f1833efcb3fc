"""Debezium, Maxwell and Canal, from the jars on Maven Central, each writing to a Kafka."""

from collections.abc import Mapping
from pathlib import Path

from stack.kafka import JVM_OPTIONS, fetch_jars
from stack.programs import from_conda_forge
from stack.server import HOST, Server, find_program, free_port

POMS = Path(__file__).with_name("poms")
Properties = Mapping[str, object]


def _java(pom: str, *first: Path) -> list[str]:
    class_path = ":".join(map(str, [*first, fetch_jars(POMS / f"{pom}.xml") / "*"]))
    zone = "-Duser.timezone=GMT+08:00"
    # Maven Central has only old releases of Maxwell and Canal, which need an old Java.
    is_old = pom in ("maxwell", "canal")
    java = from_conda_forge("java", "openjdk=11") if is_old else find_program("java")
    return [java, *JVM_OPTIONS, zone, "-Dfile.encoding=UTF-8", "-cp", class_path]


def _written(path: Path, properties: Properties) -> str:
    path.write_text("".join(f"{name}={value}\n" for name, value in properties.items()))
    return str(path)


def kafka_connect(
    folder: Path, kafka: str, pom: str, connectors: Mapping[str, Properties]
) -> Server:
    """A standalone worker. A connector's name is the prefix of its topics, which it creates."""
    worker = {
        "bootstrap.servers": kafka,
        "listeners": f"http://{HOST}:{free_port()}",
        "key.converter": "org.apache.kafka.connect.json.JsonConverter",
        "value.converter": "org.apache.kafka.connect.json.JsonConverter",
        "offset.storage.file.filename": folder / "offsets",
        "plugin.discovery": "service_load",
    }
    files = [_written(folder / "worker.properties", worker)]
    for name, own in connectors.items():
        shared = {
            "name": name,
            "topic.prefix": name,
            "topic.creation.default.partitions": 1,
            "topic.creation.default.replication.factor": 1,
        }
        files.append(_written(folder / f"{name}.properties", {**shared, **own}))
    command = [*_java(pom), "org.apache.kafka.connect.cli.ConnectStandalone", *files]
    return Server(command, folder / "connect.log", f"Created connector {list(connectors)[-1]}")


def maxwell(folder: Path, kafka: str, topic: str, mysql_port: int) -> Server:
    options = {
        "host": HOST,
        "port": mysql_port,
        "user": "root",
        "password": "",
        "producer": "kafka",
        "kafka.bootstrap.servers": kafka,
        "kafka_topic": topic,
    }
    config = _written(folder / "maxwell.properties", options)
    command = [*_java("maxwell"), "com.zendesk.maxwell.Maxwell", f"--config={config}"]
    return Server(command, folder / "maxwell.log", "Binlog connected")


def canal(folder: Path, kafka: str, topic: str, mysql_port: int) -> Server:
    (folder / "shop").mkdir()
    instance = {
        "canal.instance.master.address": f"{HOST}:{mysql_port}",
        "canal.instance.dbUsername": "root",
        "canal.instance.dbPassword": "",
        "canal.mq.topic": topic,
        "canal.mq.partition": 0,
    }
    _written(folder / "shop/instance.properties", instance)
    server = {
        "canal.ip": HOST,
        "canal.serverMode": "kafka",
        "canal.destinations": "shop",
        "canal.instance.global.mode": "spring",
        "canal.instance.global.lazy": "false",
        "canal.instance.global.spring.xml": "classpath:spring/memory-instance.xml",
        "canal.mq.servers": kafka,
        "canal.mq.flatMessage": "true",
    }
    _written(folder / "canal.properties", server)
    # Its own configuration logs to files beside the working folder, not to the output.
    (folder / "logback.xml").write_text(
        '<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender">'
        "<encoder><pattern>%level %msg%n</pattern></encoder></appender>"
        '<root level="WARN"><appender-ref ref="out"/></root></configuration>'
    )
    command = [*_java("canal", folder), "com.alibaba.otter.canal.deployer.CanalLauncher"]
    return Server(command, folder / "canal.log", "find start position successfully")
