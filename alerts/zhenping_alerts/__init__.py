"""Alerts in Redis, and the client for programs that act on them."""

from importlib import import_module
from typing import TYPE_CHECKING

from zhenping_alerts.settings import RedisSettings
from zhenping_schemas.errors import NewerFormat

if TYPE_CHECKING:
    from zhenping_alerts.check import check_redis
    from zhenping_alerts.client import AlertClient, Page
    from zhenping_alerts.connection import RedisUnavailable
    from zhenping_alerts.following import Event, Follower, Watcher
else:
    # Every command reads the settings, and most have no use for redis-py, which is slow to import.
    _MODULES = {
        "check_redis": "check",
        "AlertClient": "client",
        "Page": "client",
        "RedisUnavailable": "connection",
        "Event": "following",
        "Follower": "following",
        "Watcher": "following",
    }

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


__all__ = [
    "AlertClient",
    "Event",
    "Follower",
    "NewerFormat",
    "Page",
    "RedisSettings",
    "RedisUnavailable",
    "Watcher",
    "check_redis",
]
