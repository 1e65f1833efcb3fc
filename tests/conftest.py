"""Real servers for the whole session, and names of its own on them for each test.

To reuse a running `scripts/stack`, put its addresses in TEST_KAFKA and TEST_REDIS.
"""

import os
import uuid
from contextlib import contextmanager

import pytest

from stack import Kafka, MissingProgram, Redis


@contextmanager
def skip_if_missing():
    """Skips a test whose server is not installed, or fails it in CI."""
    try:
        yield
    except MissingProgram as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def pytest_collection_modifyitems(items):
    for item in items:
        if {"kafka_servers", "redis_url"} & set(item.fixturenames):
            item.add_marker("servers")


@pytest.fixture(autouse=True)
def _no_settings_from_the_shell(monkeypatch):
    for name in [name for name in os.environ if name.startswith("ZHENPING_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def kafka_servers(tmp_path_factory):
    if servers := os.environ.get("TEST_KAFKA"):
        yield servers
        return
    with skip_if_missing(), Kafka(tmp_path_factory.mktemp("kafka")) as kafka:
        yield kafka.bootstrap_servers


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    if url := os.environ.get("TEST_REDIS"):
        yield url
        return
    with skip_if_missing(), Redis(tmp_path_factory.mktemp("redis")) as redis:
        yield redis.url


def service_environment(kafka_servers, redis_url):
    """The settings of a service whose topics, group and Redis prefix nobody else uses."""
    name = f"t{uuid.uuid4().hex[:10]}"
    return {
        "ZHENPING_KAFKA_BOOTSTRAP_SERVERS": kafka_servers,
        "ZHENPING_KAFKA_GROUP": name,
        "ZHENPING_TOPIC_INPUT": name,
        "ZHENPING_TOPIC_SCORED": f"{name}.scored",
        "ZHENPING_TOPIC_ALERTS": f"{name}.alerts",
        "ZHENPING_TOPIC_DEAD": f"{name}.dead",
        "ZHENPING_REDIS_URL": redis_url,
        "ZHENPING_REDIS_PREFIX": name,
        "ZHENPING_PROBE_PORT": "0",
    }


@pytest.fixture
def service_env(kafka_servers, redis_url, monkeypatch):
    """Puts this test's settings into the environment, where subprocesses inherit them."""
    environment = service_environment(kafka_servers, redis_url)
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    return environment


@pytest.fixture
def settings(service_env):
    from zhenping_cli.settings import load_settings

    return load_settings()
