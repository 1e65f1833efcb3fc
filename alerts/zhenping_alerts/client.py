"""The client for programs that act on alerts."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from redis import Redis

from zhenping_alerts import layout
from zhenping_alerts.connection import connect, redis_errors
from zhenping_alerts.following import Follower, Watcher
from zhenping_alerts.known import Namesakes
from zhenping_alerts.settings import RedisSettings
from zhenping_schemas import Alert

MAX_PAGE = 1000


class Page(NamedTuple):
    """Alerts, newest first. `cursor` asks for the next page, and is None on the last."""

    alerts: list[Alert]
    cursor: str | None


class AlertClient:
    """Safe to share between threads. Its calls raise RedisUnavailable when Redis fails."""

    def __init__(self, settings: RedisSettings, redis: Redis | None = None) -> None:
        """`redis` replaces the connection. It must not decode its replies."""
        self._redis = redis or connect(settings)
        self._owns_connection = redis is None
        self._keys = layout.Keys.under(settings.redis_prefix)

    @classmethod
    def from_url(cls, url: str, prefix: str = "zhenping") -> Self:
        return cls(RedisSettings(redis_url=url, redis_prefix=prefix))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._owns_connection:
            self._redis.close()

    @redis_errors()
    def get(self, review_id: str, shop_id: str | None = None) -> Alert | None:
        """None if the review has no alert, or it was withdrawn or has expired.

        `shop_id` is needed only where several shops have an alert with this review id.
        """
        self._check_layout()
        stored: Any = self._redis.hget(self._keys.versions, review_id)
        known = Namesakes.decode(review_id, stored)
        standing = Namesakes(item for item in known.items() if item[1].digest)
        shop = standing.shop_of(shop_id, any_shop=True)
        if shop is None and shop_id is None and standing:
            raise ValueError("several shops have an alert with this review id: pass shop_id")
        body = shop is not None and self._redis.hget(self._keys.alerts, standing[shop].key)
        return Alert.model_validate_json(body) if body else None

    @redis_errors()
    def count(self, product_id: str | None = None) -> int:
        self._check_layout()
        facet = _facet(product_id)
        end = f"({facet}{layout.AFTER_EVERY_TIME}"
        return self._redis.zlexcount(self._keys.facets, f"[{facet}", end)

    @redis_errors()
    def list(
        self, limit: int = 50, *, product_id: str | None = None, cursor: str | None = None
    ) -> Page:
        """One page. Alerts that come or go between pages make no other repeat or go missing."""
        if not 1 <= limit <= MAX_PAGE:
            raise ValueError(f"limit must be from 1 to {MAX_PAGE}; scan() has no limit")
        if cursor is not None and not re.match(r"[0-9]{13}/", cursor):
            raise ValueError("cursor must come from an earlier page")
        self._check_layout()
        facet = _facet(product_id)
        end = f"({facet}{cursor or layout.AFTER_EVERY_TIME}"
        members: Any = self._redis.zrevrangebylex(self._keys.facets, end, f"[{facet}", 0, limit + 1)
        keys = [layout.key_in(member, facet) for member in members[:limit]]
        bodies = self._redis.hmget(self._keys.alerts, keys) if keys else []
        return Page(
            [Alert.model_validate_json(body) for body in bodies if body],
            members[limit - 1].decode().removeprefix(facet) if len(members) > limit else None,
        )

    def scan(self, *, product_id: str | None = None, page_size: int = 200) -> Iterator[Alert]:
        """Every alert, newest first, fetched a page at a time."""
        cursor = None
        while True:
            alerts, cursor = self.list(page_size, product_id=product_id, cursor=cursor)
            yield from alerts
            if cursor is None:
                return

    @redis_errors()
    def follow(
        self, group: str, *, redeliver_after: float = 30, from_start: bool = False
    ) -> Follower:
        """Joins a consumer group. A new group starts now, or with the oldest event that is kept.

        An event that nobody acknowledges comes again after `redeliver_after` seconds.
        """
        self._check_layout()
        return Follower(self._redis, self._keys, group, redeliver_after, from_start)

    @redis_errors()
    def watch(self) -> Watcher:
        """Events from now on, with no group and no acknowledgements."""
        self._check_layout()
        return Watcher(self._redis, self._keys)

    def _check_layout(self) -> None:
        layout.check_layout(self._redis.hget(self._keys.meta, "layout"))


def _facet(product_id: str | None) -> str:
    return layout.ALL if product_id is None else layout.product_facet(product_id)
