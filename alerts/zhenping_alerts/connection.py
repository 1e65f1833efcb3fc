"""Connections to a single Redis, to Sentinel's master or to a cluster, and their failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from pydantic import SecretStr
from redis import Redis, RedisCluster, Sentinel
from redis.backoff import NoBackoff
from redis.cluster import ClusterNode
from redis.connection import parse_url
from redis.exceptions import (
    AuthenticationError,
    OutOfMemoryError,
    RedisClusterException,
    RedisError,
)
from redis.retry import Retry

from zhenping_alerts.settings import RedisSettings, split_hosts
from zhenping_schemas.errors import ZhenpingError

TIMEOUT_SECONDS = 5


class RedisUnavailable(ZhenpingError):
    """Redis is down, full or refusing. The same call may succeed later."""


@contextmanager
def redis_errors() -> Iterator[None]:
    """Turns redis-py's failures into one error that says what to look at."""
    try:
        yield
    except AuthenticationError as error:
        raise RedisUnavailable(
            f"Redis refused the sign-in ({error}). "
            "Check ZHENPING_REDIS_USERNAME and ZHENPING_REDIS_PASSWORD."
        ) from error
    except OutOfMemoryError as error:
        raise RedisUnavailable(
            "Redis is full. Raise its maxmemory, or lower ZHENPING_ALERT_RETENTION_DAYS."
        ) from error
    except (RedisError, RedisClusterException) as error:
        raise RedisUnavailable(
            f"Redis is unavailable ({error}). Check ZHENPING_REDIS_URL and ZHENPING_REDIS_MODE."
        ) from error


def connect(settings: RedisSettings) -> Redis:
    """A client for these settings. Only a cluster's connects at once, and so may raise."""
    servers = _servers(settings.redis_url)
    in_url = {key: value for key, value in servers[0].items() if key != "connection_class"}
    transport = _transport(settings) | {k: v for k, v in in_url.items() if k.startswith("ssl_")}
    options: dict[str, Any] = {
        "username": settings.redis_username,
        "password": _secret(settings.redis_password),
        **transport,
        **in_url,
    }
    if settings.redis_mode == "single":
        options["unix_socket_path"] = options.pop("path", None)
        return Redis(**options)

    del options["host"]
    options.pop("port", None)
    if settings.redis_mode == "sentinel":
        password = _secret(settings.redis_sentinel_password)
        sentinel = Sentinel(
            [(server["host"], server.get("port", 26379)) for server in servers],
            sentinel_kwargs={**transport, "password": password},
        )
        return cast(Redis, sentinel.master_for(settings.redis_sentinel_master, **options))

    options.pop("db", None)
    nodes = [ClusterNode(one["host"], one.get("port", 6379)) for one in servers]  # type: ignore[no-untyped-call]
    with redis_errors():
        # It has every command that this package sends.
        return cast(Redis, RedisCluster(startup_nodes=nodes, **options))


def _servers(url: str) -> list[dict[str, Any]]:
    # urllib would put unix:///path back together with one slash.
    urls = [url] if url.startswith("unix:") else [one.geturl() for one in split_hosts(url)]
    return list(map(parse_url, urls))


def _transport(settings: RedisSettings) -> dict[str, Any]:
    options: dict[str, Any] = {
        # Some proxies lack HELLO, and RESP3 would gain nothing here.
        "protocol": 2,
        "socket_timeout": TIMEOUT_SECONDS,
        "socket_connect_timeout": TIMEOUT_SECONDS,
        # Callers wait out failures themselves, where they can be stopped and can say why.
        "retry": Retry(NoBackoff(), 0),
    }
    files = {
        "ssl_ca_certs": settings.redis_ca_file,
        "ssl_certfile": settings.redis_cert_file,
        "ssl_keyfile": settings.redis_key_file,
    }
    if settings.redis_url.startswith("rediss://"):
        # CLIENT SETINFO stays, whose refusal is ignored. With no first reply to read, redis-py
        # takes TLS 1.3's session tickets for stray data, and at times drops the connection.
        return options | {"ssl": True} | {name: str(file) for name, file in files.items() if file}
    return options | {"driver_info": None}


def _secret(value: SecretStr | None) -> str | None:
    return value.get_secret_value() if value else None
