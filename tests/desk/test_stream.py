"""From the scored topic into the store, on real Kafka."""

import os
from contextlib import closing

import orjson
import pytest

from stack import free_port, wait_until
from tests.desk.rig import Rig, act, complaint, ids, wait_for_alerts
from tests.runtime.kafka.threads import no_client_left
from tests.runtime.kafka.topics import Topics
from tests.store.verdicts import deletion, verdict
from zhenping_desk.stream import claim
from zhenping_desk.stream.claim import QueueWouldSplit
from zhenping_runtime.kafka import Admin, open_producer
from zhenping_store.tables import metadata


class Streamed(Rig):
    def __init__(self, environment):
        values = {name.removeprefix("ZHENPING_").lower(): v for name, v in environment.items()}
        super().__init__(os.environ["ZHENPING_DATABASE_URL"], **values)
        self.topic, self.offset = self.settings.topic_scored, 0
        with closing(Admin(self.settings)) as admin:
            admin.create(self.topic, 2, {})

    def write(self, *values):
        with closing(open_producer(self.settings)) as producer:
            producer.write([(self.topic, None, value, []) for value in values])

    def send(self, *said):
        sources = [["reviews", 0, self.offset + n, 1, "id"] for n in range(len(said))]
        self.offset += len(said)
        self.write(*(orjson.dumps(v | {"source": s}) for v, s in zip(said, sources, strict=True)))


@pytest.fixture
def rig(service_env, monkeypatch):
    monkeypatch.setattr(claim, "STALE_SECONDS", 3)
    monkeypatch.setattr(claim.Claim, "pause_seconds", 0.3)
    with Streamed(service_env) as rig:
        yield rig


def total(desk):
    return desk.get("/api/reviews").json()["total"]


def test_replicas_store_each_review_once_and_take_over_from_each_other(database_url, rig):
    with no_client_left():
        first, second = rig.open(kafka=True), rig.open(kafka=True)
        rig.send(*(complaint(f"r{n}") for n in range(50)))
        wait_until(lambda: total(second) == 50, "the reviews")
        first.stop()
        rig.send(*map(verdict, ("r0", "r1")), *(deletion(f"r{n}") for n in range(3, 50)))
        wait_until(lambda: total(second) == 3, "the deletions")
        wait_for_alerts(second, 1)
        assert "zhenping_store_lag" in second.get("/metrics").text
        second.stop()


def test_a_record_that_zhenping_did_not_write_stops_nothing(rig):
    odd = [{"rating": 10**12}, {"rating": "5"}, {"text": None}, {"created_at": "2026-05-01T10:00"}]
    odd += [{"review_id": "x" * 9000}, {"p_negative": None}, {"source": 7}]
    rig.write(b"[]", b"\xff", None, *(orjson.dumps(complaint("odd") | each) for each in odd))
    rig.send(complaint("fine"))
    desk = rig.open(kafka=True)
    wait_until(lambda: not desk.desk.is_filling(), "the end of the topic")
    assert (ids(desk), total(desk)) == (["fine"], 1)


def test_a_topic_made_anew_is_read_from_its_start(rig):
    rig.send(*(verdict(f"old{n}") for n in range(20)))
    desk = rig.open(kafka=True)
    wait_until(lambda: total(desk) == 20, "the old reviews")
    Topics(rig.settings).recreate(rig.topic, 2)
    rig.send(*(verdict(f"new{n}") for n in range(30)))
    wait_until(lambda: total(desk) == 50, "the new ones too")


def test_a_store_that_loses_its_rows_under_a_running_desk_fills_again(rig):
    rig.send(complaint("r1"))
    desk = rig.open(kafka=True)
    wait_for_alerts(desk, 1)
    with rig.store.database.writing() as connection:
        for table in metadata.sorted_tables:
            connection.execute(table.delete())
    wait_for_alerts(desk, 1)


def test_a_second_database_is_refused_until_the_first_desk_has_stopped(rig, tmp_path):
    rig.send(complaint("r1"))
    first, other = rig.open(kafka=True), f"sqlite:///{tmp_path}/other.db"
    wait_for_alerts(first, 1)
    with pytest.raises(QueueWouldSplit, match="same ZHENPING_DATABASE_URL"):
        rig.open(kafka=True, database_url=other)
    assert not any(thread.done() and thread.exception() for thread in first.threads)
    first.stop()
    wait_for_alerts(rig.open(kafka=True, database_url=other), 1)


def test_without_kafka_staff_work_on_and_an_empty_export_is_refused(rig):
    desk = rig.open(kafka=True, kafka_bootstrap_servers=f"127.0.0.1:{free_port()}")
    assert desk.get("/api/alerts.csv").json()["code"] == "filling"
    assert "no answer from Kafka" in desk.desk.held_up
    rig.store.add([complaint("r1")])
    assert act(desk, "r1", "claim").status_code == desk.get("/readyz").status_code == 200
