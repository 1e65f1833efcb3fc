"""Tries the Redis settings, and changes nothing."""

from contextlib import closing
from typing import Any

from redis import Redis
from redis.exceptions import ResponseError

from zhenping_alerts.client import AlertClient
from zhenping_alerts.connection import connect, redis_errors
from zhenping_alerts.layout import Keys
from zhenping_alerts.settings import RedisSettings
from zhenping_schemas.errors import ZhenpingError

# It needs the right to run scripts and to write, and a master. No such field is ever stored.
_EMPTY_WRITE = "return redis.call('HDEL', KEYS[1], 'check')"
OLDEST_VERSION = (6, 2)
STOP_EVICTING = "Set its maxmemory-policy to noeviction, and its maxmemory to hold the alerts."


@redis_errors()
def check_redis(settings: RedisSettings) -> str:
    """Says what it found, or raises a ZhenpingError that says what to set."""
    keys = Keys.under(settings.redis_prefix)
    with closing(connect(settings)) as redis:
        found = f"{AlertClient(settings, redis).count():,} alerts under {settings.redis_prefix}"
        redis.eval(_EMPTY_WRITE, len(keys), *keys)
        server = server_info(redis)
    version = str(server.get("redis_version", ""))
    if version and tuple(map(int, version.split(".")[:2])) < OLDEST_VERSION:
        raise ZhenpingError(f"Redis is version {version}, and 6.2 or later is needed.")
    if policy := evicting_policy(server):
        raise ZhenpingError(f"Under {policy}, a full Redis evicts the alerts. {STOP_EVICTING}")
    if 0 < server.get("maxmemory", 0) <= server.get("used_memory", 0):
        raise ZhenpingError("Redis is full. Raise its maxmemory.")
    return found if server else f"{found}; INFO is refused, so its eviction policy is unknown"


@redis_errors()
def server_info(redis: Redis) -> dict[str, Any]:
    """Empty where a proxy or a narrow ACL refuses INFO."""
    try:
        return dict(redis.info())
    except ResponseError:
        return {}


def evicting_policy(server: dict[str, Any]) -> str | None:
    """The server's policy, if that lets it evict keys that never expire."""
    policy = str(server.get("maxmemory_policy", ""))
    return policy if server.get("maxmemory") and policy.startswith("allkeys") else None
