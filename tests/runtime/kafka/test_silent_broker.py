"""A broker that keeps its connections and answers nothing must not keep a process from ending."""

import subprocess
import sys
from contextlib import closing
from signal import SIGCONT

import pytest

from stack import wait_until
from stack.server import freeze
from zhenping_runtime.kafka import Admin, KafkaError, KafkaSettings, Offset, limit, open_consumer

BROKER = """
import confluent_kafka
owner = confluent_kafka.Producer({"test.mock.num.brokers": 1, "log_level": 0})
[only] = owner.list_topics("reviews", 60).brokers.values()
print(f"{only.host}:{only.port}", flush=True)
input()
"""
FIRST = "reviews", 0


@pytest.fixture
def broker():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", BROKER], text=True, **pipes) as process:
        servers = process.stdout.readline().strip()
        yield process, KafkaSettings(kafka_bootstrap_servers=servers, kafka_client="librdkafka")
        process.kill()


def assert_ends_in_an_error(call):
    assert isinstance(limit.in_background(call).exception(8), KafkaError)


def test_a_commit_from_outside_the_group_gives_up_and_the_admin_goes_on(broker, monkeypatch):
    process, settings = broker
    with closing(Admin(settings)) as admin:
        admin.commit("group", {FIRST: Offset(1)})
        freeze(process)
        monkeypatch.setattr(limit, "TIMEOUT", 0)
        assert_ends_in_an_error(lambda: admin.commit("group", {FIRST: Offset(2)}))
        process.send_signal(SIGCONT)
        assert FIRST in admin.committed("group", "reviews")


def test_a_consumer_whose_commit_hangs_fails_at_once_until_it_is_answered(broker, monkeypatch):
    process, settings = broker
    with closing(open_consumer(settings, "group")) as consumer:
        consumer.commit({FIRST: Offset(1)})
        freeze(process)
        monkeypatch.setattr(limit, "TIMEOUT", 0)
        assert_ends_in_an_error(lambda: consumer.commit({FIRST: Offset(2)}))
        assert_ends_in_an_error(lambda: consumer.poll(0))
        limit.in_background(consumer.close).result(8)  # It leaves the client alone.
        process.send_signal(SIGCONT)
        wait_until(lambda: not limit.in_background(lambda: consumer.poll(0)).exception(), "a poll")
