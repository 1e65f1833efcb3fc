"""Real connectors on real databases. CAPTURE=1 also saves their records for the quick tests."""

import os
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime

import psycopg
import pytest

from stack import Postgres, connectors, wait_until
from stack.databases import MariaDB, MongoDB
from stack.server import HOST
from tests.connectors import captures, story
from tests.connectors.outcome import check_redis_and_the_store
from tests.consumer.shop import Shop

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

BARE = {
    f"{part}.converter{option}": value
    for part in ("key", "value")
    for option, value in [
        ("", "org.apache.kafka.connect.json.JsonConverter"),
        (".schemas.enable", "false"),
    ]
}
FLAT = {
    "transforms": "flat",
    "transforms.flat.type": "io.debezium.transforms.ExtractNewRecordState",
}
MODES = {
    "default": {},
    "bare": BARE,
    "flat": FLAT,
    "rewritten": FLAT | BARE | {"transforms.flat.delete.tombstone.handling.mode": "rewrite"},
    "connect": {"time.precision.mode": "connect"},
}


@contextmanager
def running(server):
    try:
        server.start()
        yield server
    finally:
        server.stop()


def wait_for_review(settings, topic, number, times=1):
    shop = Shop(settings, topic_input=topic)

    def arrived():
        records = shop.records("input") if shop.admin.partitions(topic) else []
        mark = str(number).encode() if number == story.LAST else story.PRAISE.encode()
        # Canal also passes on each statement that MariaDB notes in its log.
        values = [r.value for r in records if r.value and b'"type":"QUERY"' not in r.value]
        return sum(mark in value for value in values) >= times

    with closing(shop.admin):
        wait_until(arrived, f"review {number} in {topic}", timeout=300, interval=1)


def check(settings, topics):
    for name, topic in topics.items():
        if os.environ.get("CAPTURE"):
            captures.save(name, Shop(settings, topic_input=topic).records("input"))
        check_redis_and_the_store(settings, name, topic, datetime.now(UTC))


def play_through_debezium(settings, folder, pom, own_settings, table, play):
    """`own_settings` are each connector's, by the name of its capture."""
    prefix = settings.topic_input
    topics = {name: f"{prefix}-{name}.{table}" for name in own_settings}
    named = {f"{prefix}-{name}": own for name, own in own_settings.items()}
    with running(connectors.kafka_connect(folder, settings.kafka_bootstrap_servers, pom, named)):
        for topic in topics.values():
            wait_for_review(settings, topic, story.FIRST)
        play()
        for topic in topics.values():
            wait_for_review(settings, topic, story.LAST)
    return topics


def test_debezium_on_postgres(settings, tmp_path):
    with Postgres("wal_level=logical", "fsync=off") as server, ExitStack() as stack:
        database = stack.enter_context(psycopg.connect(server.url, autocommit=True))
        database.execute(story.POSTGRES_TABLE + story.insert("review", story.row(story.FIRST)))
        shared = {
            "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
            "database.hostname": HOST,
            "database.port": server.port,
            "database.user": "zhenping",
            "database.dbname": "postgres",
            "plugin.name": "pgoutput",
        }
        own = {
            f"postgres-{mode}": shared
            | options
            | {"slot.name": f"slot_{mode}", "publication.name": f"all_{mode}"}
            for mode, options in MODES.items()
        }

        def play():
            for statement in story.statements("review", "infinity"):
                database.execute(statement)

        topics = play_through_debezium(settings, tmp_path, "debezium", own, "public.review", play)
    check(settings, topics)


def test_debezium_on_mariadb(settings, tmp_path):
    with MariaDB(tmp_path / "db") as server:
        table = story.MYSQL_TABLE.format("review", "decimal(2, 1)")
        first = story.insert("review", story.row(story.FIRST))
        server.run(f"CREATE DATABASE shop; USE shop; {table} {first}")
        shared = {
            "connector.class": "io.debezium.connector.mariadb.MariaDbConnector",
            "database.hostname": HOST,
            "database.port": server.port,
            "database.user": "root",
            "schema.history.internal.kafka.bootstrap.servers": settings.kafka_bootstrap_servers,
        }
        own = {
            f"mariadb-{mode}": shared
            | options
            | {
                "database.server.id": 100 + number,
                "schema.history.internal.kafka.topic": f"{settings.topic_input}-{mode}-history",
            }
            for number, (mode, options) in enumerate(MODES.items())
        }

        def play():
            server.run("".join(story.statements("shop.review", "0000-00-00 00:00:00")))

        topics = play_through_debezium(settings, tmp_path, "debezium", own, "shop.review", play)
    check(settings, topics)


def test_debezium_on_mongodb(settings, tmp_path):
    import pymongo

    def document(number):
        created = None if number == story.UNDATED else story.CREATED
        return story.row(number) | {"_id": number, "created": created, "changed": datetime.now(UTC)}

    with running(MongoDB(tmp_path / "db")) as server, ExitStack() as stack:
        address = f"{HOST}:{server.port}"
        client = stack.enter_context(pymongo.MongoClient(address, directConnection=True))
        members = [{"_id": 0, "host": address}]
        client.admin.command("replSetInitiate", {"_id": "shop", "members": members})
        wait_until(lambda: client.admin.command("hello")["isWritablePrimary"], "a primary")
        reviews = client.shop.review
        reviews.insert_one(document(story.FIRST))
        shared = {
            "connector.class": "io.debezium.connector.mongodb.MongoDbConnector",
            "mongodb.connection.string": f"mongodb://{address}/?replicaSet=shop",
        }
        flatten = "io.debezium.connector.mongodb.transforms.ExtractNewDocumentState"
        own = {
            "mongodb-default": shared,
            "mongodb-changes": shared | {"capture.mode": "change_streams"},
            "mongodb-flat": shared | FLAT | {"transforms.flat.type": flatten},
        }

        def play():
            reviews.insert_many(map(document, story.TEXTS))
            for number, edit in story.EDITS:
                reviews.update_one({"_id": number}, {"$set": edit})
            reviews.delete_one({"_id": story.DELETED})
            reviews.insert_one(document(story.LAST))

        pom = "debezium-mongodb"
        topics = play_through_debezium(settings, tmp_path, pom, own, "shop.review", play)
    check(settings, topics)


@pytest.mark.parametrize("name", ["maxwell", "canal"])
def test_a_binlog_reader_on_mariadb(settings, tmp_path, name):
    topic = settings.topic_input
    Shop(settings).send()
    with MariaDB(tmp_path / "db") as server:
        tables = "".join(story.MYSQL_TABLE.format(t, "tinyint") for t in ("review", "minimal"))
        server.run(f"CREATE DATABASE shop; USE shop; {tables}")
        start = getattr(connectors, name)
        with running(start(tmp_path, settings.kafka_bootstrap_servers, topic, server.port)):
            for table, image in [("shop.review", "FULL"), ("shop.minimal", "MINIMAL")]:
                first = story.insert(table, story.row(story.FIRST))
                rest = "".join(story.statements(table, "0000-00-00 00:00:00"))
                server.run(f"SET binlog_row_image = {image}; {first} {rest}")
            wait_for_review(settings, topic, story.LAST, times=2)
    check(settings, {each: topic for each in captures.READINGS if each.startswith(name)})
