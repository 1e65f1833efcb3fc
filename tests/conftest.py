"""Real servers for the whole session, and names of its own on them for each test.

To reuse a running `scripts/stack`, put its addresses in TEST_KAFKA, TEST_REDIS and TEST_POSTGRES.
"""

import os
import uuid
from contextlib import contextmanager

import pytest
import structlog

from stack import MissingProgram
from tests.servers import SERVERS


@contextmanager
def skip_if_missing():
    """Skips a test whose server is not installed, or fails it in CI."""
    try:
        yield
    except MissingProgram as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def pytest_collection_modifyitems(items):
    for item in items:
        if {"kafka_servers", "redis_url", "postgres_server"} & set(item.fixturenames):
            item.add_marker("servers")


@pytest.fixture(autouse=True)
def _no_settings_from_the_shell(monkeypatch, tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("ZHENPING_")]:
        monkeypatch.delenv(name)
    # Nor the developer's own database, which is the default.
    own = tmp_path_factory.getbasetemp() / f"{uuid.uuid4().hex}.db"
    monkeypatch.setenv("ZHENPING_DATABASE_URL", f"sqlite:///{own}")


@pytest.fixture(autouse=True)
def _no_log_level_from_an_earlier_command():
    structlog.reset_defaults()


def _server(variable):
    if address := os.environ.get(variable):
        yield address
        return
    with skip_if_missing(), SERVERS[variable]() as address:
        yield address


@pytest.fixture(scope="session")
def kafka_servers():
    yield from _server("TEST_KAFKA")


@pytest.fixture(scope="session")
def redis_url():
    yield from _server("TEST_REDIS")


@pytest.fixture(scope="session")
def postgres_server():
    yield from _server("TEST_POSTGRES")


@pytest.fixture
def postgres_url(postgres_server):
    """An empty schema of this test's own, which is much quicker to make than a database."""
    import psycopg

    name = f"t{uuid.uuid4().hex[:10]}"
    with psycopg.connect(postgres_server, autocommit=True) as admin:
        admin.execute(f"CREATE SCHEMA {name}")
        yield f"{postgres_server}?options=-csearch_path%3D{name}"
        admin.execute(f"DROP SCHEMA {name} CASCADE")


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.servers)])
def database_url(request, monkeypatch):
    """Runs a test on both databases, and puts the address into the environment."""
    if request.param == "postgresql":
        monkeypatch.setenv("ZHENPING_DATABASE_URL", request.getfixturevalue("postgres_url"))
    return os.environ["ZHENPING_DATABASE_URL"]


@pytest.fixture
def store(database_url):
    from zhenping_store import Store, StoreSettings

    with Store(StoreSettings(database_url=database_url)) as opened:
        yield opened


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
