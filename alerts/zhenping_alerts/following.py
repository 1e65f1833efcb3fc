"""Reading new alerts and withdrawals from the event stream, alone or in a consumer group."""

import logging
import time
from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import orjson
from redis import Redis
from redis.exceptions import ResponseError

from zhenping_alerts.connection import RedisUnavailable, redis_errors
from zhenping_alerts.layout import Keys, check_layout
from zhenping_schemas import Alert

# Work passes between a group's followers by its age, so they share one name and leave none behind.
CONSUMER = "follower"
# A blocking read must end before the socket's timeout.
BLOCK_SECONDS = 1.0
REMEMBERED_EVENTS = 10_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Event:
    """A change to one review's alert. Its `id` stays the same when it is delivered again."""

    id: str
    kind: Literal["raised", "updated", "withdrawn"]
    review_id: str
    alert: Alert | None
    reason: Literal["deleted", "edited"] | None
    entry_id: bytes = field(repr=False, compare=False)
    shop_id: str | None = None


class _Reader:
    _group: str | None = None
    _prefetch = 100

    def __init__(self, redis: Redis, keys: Keys) -> None:
        self._redis = redis
        self._keys = keys
        # Redis can be lost before Kafka knows of the last acknowledgements. This covers that gap.
        self._done: OrderedDict[str, None] = OrderedDict()

    def __iter__(self) -> Iterator[Event]:
        """Events without end. Waits out Redis's outages."""
        failing = False
        while True:
            try:
                events = self.read(BLOCK_SECONDS, self._prefetch)
            except RedisUnavailable as error:
                if not failing:
                    log.warning("%s Trying again.", error)
                failing = True
                time.sleep(BLOCK_SECONDS)
            else:
                failing = False
                yield from events

    @redis_errors()
    def read(self, timeout: float = 0, limit: int = 100) -> list[Event]:
        """The next events, or none after `timeout` seconds. Raises RedisUnavailable."""
        deadline = time.monotonic() + timeout
        while True:
            wait = min(deadline - time.monotonic(), BLOCK_SECONDS)
            entries = self._next(int(wait * 1000) if wait >= 0.001 else None, limit)
            events = self._events(entries) if entries else []
            self._taken(entries, events)
            if events or (not entries and time.monotonic() >= deadline):
                return events

    def _next(self, block: int | None, limit: int) -> Any:
        raise NotImplementedError

    def _taken(self, entries: Any, events: list[Event]) -> None:
        raise NotImplementedError

    def _events(self, entries: Any) -> list[Event]:
        check_layout(self._redis.hget(self._keys.meta, "layout"))
        wanted = [(entry_id, fields) for entry_id, fields in entries if self._is_news(fields)]
        if not wanted:
            return []
        keys = [fields.get(b"key") or fields[b"review_id"] for _, fields in wanted]
        bodies: Any = self._redis.hmget(self._keys.alerts, keys)
        events = []
        for (entry_id, fields), body in zip(wanted, bodies, strict=True):
            text = {name.decode(): value.decode() for name, value in fields.items()}
            withdrawn = text["kind"] == "withdrawn"
            # Without a body the alert has expired, or its withdrawal is further on.
            if withdrawn or body:
                alert = None if withdrawn else Alert.model_validate_json(body)
                named = text["id"], text["kind"], text["review_id"]
                events.append(
                    Event(*named, alert, text.get("reason"), entry_id, text.get("shop_id"))
                )
        return events

    def _is_news(self, fields: dict[bytes, bytes] | None) -> bool:
        if not fields or fields[b"id"].decode() in self._done:
            return False
        return b"only" not in fields or self._group in orjson.loads(fields[b"only"])

    def _remember(self, event: Event) -> None:
        self._done[event.id] = None
        if len(self._done) > REMEMBERED_EVENTS:
            self._done.popitem(last=False)


class Watcher(_Reader):
    """Sees each event from now on, and leaves no trace in Redis."""

    def __init__(self, redis: Redis, keys: Keys) -> None:
        super().__init__(redis, keys)
        self._after = _last_entry_id(redis, keys)

    def _next(self, block: int | None, limit: int) -> Any:
        reply: Any = self._redis.xread({self._keys.events: self._after}, limit, block)
        return reply[0][1] if reply else []

    def _taken(self, entries: Any, events: list[Event]) -> None:
        if entries:
            self._after = entries[-1][0]
        for event in events:
            self._remember(event)


class Follower(_Reader):
    """Shares a group's events with the group's other followers. Use it from one thread."""

    _group: str
    # An event that waits in this process ages as if its follower were dead.
    _prefetch = 1

    def __init__(
        self, redis: Redis, keys: Keys, group: str, redeliver_after: float, from_start: bool
    ) -> None:
        super().__init__(redis, keys)
        self._group = group
        self._redeliver_after = redeliver_after
        self._claim_from = b"0-0"
        self._after = b"0-0" if from_start else _last_entry_id(redis, keys)
        create_group(redis, keys, group, self._after)

    def ack(self, event: Event) -> None:
        """Marks an event as handled. If Redis is away, that is done when the event comes again."""
        self._remember(event)
        try:
            with redis_errors():
                self._redis.xack(self._keys.events, self._group, event.entry_id)
        except RedisUnavailable as error:
            log.warning("%s The acknowledgement has to wait.", error)

    def _next(self, block: int | None, limit: int) -> Any:
        stream, group = self._keys.events, self._group
        idle = int(self._redeliver_after * 1000)
        try:
            reply: Any = self._redis.xautoclaim(
                stream, group, CONSUMER, idle, self._claim_from, limit
            )
            self._claim_from = reply[0]
            if reply[1]:
                return reply[1]
            reply = self._redis.xreadgroup(group, CONSUMER, {stream: ">"}, limit, block)
        except ResponseError as error:
            if not str(error).startswith(("NOGROUP", "UNBLOCKED")):
                raise
            # Entry ids are times, so a rebuilt stream has none this old, and is read whole.
            after = _last_entry_id(self._redis, self._keys, self._after)
            create_group(self._redis, self._keys, group, after)
            return self._next(block, limit)
        if not reply:
            return []
        self._after = reply[0][1][-1][0]
        return reply[0][1]

    def _taken(self, entries: Any, events: list[Event]) -> None:
        passed_over = {entry_id for entry_id, _ in entries if entry_id}
        if passed_over := passed_over - {event.entry_id for event in events}:
            self._redis.xack(self._keys.events, self._group, *passed_over)


def create_group(redis: Redis, keys: Keys, group: str, after: bytes | str) -> None:
    """Leaves a group that exists as it is."""
    # A full Redis refuses the command before it looks for the group.
    if any(found["name"].decode() == group for found in _groups(redis, keys)):
        return
    try:
        redis.xgroup_create(keys.events, group, after, mkstream=True)
    except ResponseError as error:
        if not str(error).startswith("BUSYGROUP"):
            raise


def first_unacknowledged(redis: Redis, keys: Keys) -> dict[str, dict[bytes, bytes] | None]:
    """For each group, the fields of the oldest entry that it has not acknowledged."""
    waiting = {}
    for group in _groups(redis, keys):
        pending: Any = redis.xpending(keys.events, group["name"]) if group["pending"] else {}
        start = pending.get("min") or b"(" + group["last-delivered-id"]
        entries: Any = redis.xrange(keys.events, start, count=1)
        waiting[group["name"].decode()] = entries[0][1] if entries else None
    return waiting


def _groups(redis: Redis, keys: Keys) -> Any:
    return redis.xinfo_groups(keys.events) if redis.exists(keys.events) else []


def _last_entry_id(redis: Redis, keys: Keys, up_to: bytes = b"+") -> bytes:
    entries: Any = redis.xrevrange(keys.events, up_to, count=1)
    return entries[0][0] if entries else b"0-0"
