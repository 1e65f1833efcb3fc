"""The servers that all tests share, by the variable that holds each one's address."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from stack import Kafka, Postgres, Redis


@contextmanager
def _kafka():
    with TemporaryDirectory() as folder, Kafka(Path(folder)) as kafka:
        yield kafka.bootstrap_servers


@contextmanager
def _redis():
    with TemporaryDirectory() as folder, Redis(Path(folder)) as redis:
        yield redis.url


@contextmanager
def _postgres():
    with Postgres("fsync=off") as postgres:
        yield postgres.url


SERVERS = {"TEST_KAFKA": _kafka, "TEST_REDIS": _redis, "TEST_POSTGRES": _postgres}
