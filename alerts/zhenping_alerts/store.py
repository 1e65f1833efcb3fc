"""The writing side: applies the records of the alerts topic to Redis, each once."""

import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import orjson
from redis import Redis

from zhenping_alerts import layout, scripts
from zhenping_alerts.changes import Changes
from zhenping_alerts.connection import redis_errors
from zhenping_alerts.following import create_group, first_unacknowledged
from zhenping_alerts.known import Known, Namesakes, digest_of, review_ids_behind
from zhenping_alerts.owner import Owner, require_owner
from zhenping_alerts.progress import Offsets, Progress, furthest, reached
from zhenping_alerts.settings import RedisSettings
from zhenping_alerts.upgrade import drop_the_desks_data
from zhenping_schemas import Alert, Withdrawal
from zhenping_schemas.errors import ZhenpingError
from zhenping_schemas.versions import Version

# Redis serves nobody else during a script, and Lua unpacks at most 8,000 values.
MAX_BATCH = 500
MAX_LOOKUP = 4000


class StoreChanged(ZhenpingError):
    """Redis lost data, or another replica wrote to it. Open the store again."""


class Entry(NamedTuple):
    """One record of the alerts topic."""

    partition: int
    offset: int
    event: Alert | Withdrawal
    json: bytes
    version: Version
    shop_unread: bool = False


class AlertStore:
    """Redis holds the offsets that its content reflects, and each write moves both together.

    A write succeeds only if Redis is as this object left it. So a second writer, a flush, an
    eviction and a stale replica all end in StoreChanged, and `open` says where to go on.
    Every method may raise RedisUnavailable.
    """

    def __init__(
        self, redis: Redis, settings: RedisSettings, clock: Callable[[], float] = time.time
    ) -> None:
        self.offsets: Offsets = []
        self.topic_id: str | None = None
        """Of the topic that `offsets` point into."""
        self._redis, self._prefix = redis, settings.redis_prefix
        self._keys = layout.Keys.under(settings.redis_prefix)
        self._retention = settings.alert_retention_days * 86_400
        self._clock = clock
        self._revision = ""
        self._position = redis.register_script(scripts.POSITION)
        self._versions = redis.register_script(scripts.VERSIONS)
        self._open = redis.register_script(scripts.OPEN)
        self._write = redis.register_script(scripts.WRITE)

    @redis_errors()
    def open(self, owner: Owner, progress: Progress) -> bool:
        """Reads `offsets`, and restores the groups that Redis lost. Raises PrefixTaken.

        It empties a damaged store, and returns whether it begins with an empty one.
        """
        layout.check_layout(self._redis.hget(self._keys.meta, "layout"))
        require_owner(self._redis, self._prefix, owner)
        drop_the_desks_data(self._redis, self._prefix)
        self._revision = secrets.token_hex(8)
        arguments: Any = self._revision, layout.LAYOUT, owner.topic, orjson.dumps(owner[1:])
        afresh, position = self._open(self._keys, arguments)
        self.offsets, self.topic_id = _position(position)
        if afresh or not reached(self.offsets, progress.announced):
            for group in progress.groups:
                create_group(self._redis, self._keys, group, "$")
        return bool(afresh)

    @redis_errors()
    def stored_position(self) -> tuple[Offsets, str | None]:
        """How far any writer has come, and in which topic. It needs no `open`."""
        return _position(self._position(self._keys))

    @redis_errors()
    def start_at(self, offsets: Offsets, topic_id: str | None) -> None:
        """The alerts stay, even if the topic is another."""
        self.topic_id = topic_id
        self._commit(Changes(), offsets)

    @redis_errors()
    def apply(self, entries: Sequence[Entry], offsets: Offsets, progress: Progress) -> None:
        """Writes up to MAX_BATCH entries, tells followers what is news, and moves to `offsets`."""
        before = self.known([entry.event.review_id for entry in entries])
        after = {review_id: Namesakes(namesakes) for review_id, namesakes in before.items()}
        bodies: dict[str, bytes] = {}
        changes = Changes()
        oldest = self._oldest_kept()
        resume = furthest(self.offsets, [0] * len(offsets))
        for entry in entries:
            namesakes = after.setdefault(entry.event.review_id, Namesakes())
            if not (change := _take(entry, namesakes, oldest)):
                continue
            kind, new = change
            if new.digest:
                bodies[new.key] = entry.json
            else:
                bodies.pop(new.key, None)
            if (audience := progress.audience(entry.partition, entry.offset)) != []:
                changes.events.append(self._event(entry, kind, new, resume, audience))
            if entry.offset < offsets[entry.partition]:
                resume[entry.partition] = entry.offset + 1
        for review_id, namesakes in after.items():
            changes.replace(review_id, before.get(review_id, Namesakes()), namesakes)
        for key, body in bodies.items():
            changes.set_alerts += (key, body.decode())
        self._commit(changes, offsets)

    @redis_errors()
    def expire(self) -> int:
        """Removes the oldest of what is past its retention, and returns how many reviews it was."""
        oldest = self._oldest_kept()
        keys = self._older_than(oldest, (layout.ALL, layout.WITHDRAWN))
        changes = Changes()
        review_ids = {review_id for key in keys for review_id in review_ids_behind(key)}
        for review_id, namesakes in self.known(list(review_ids)).items():
            kept = Namesakes(item for item in namesakes.items() if item[1].key not in keys)
            changes.replace(review_id, namesakes, kept)
        self._commit(changes, self.offsets)
        return len(keys)

    @redis_errors()
    def known(self, review_ids: Sequence[str]) -> dict[str, Namesakes]:
        """For those of the ids that have an alert, or a withdrawn one."""
        known = {}
        for start in range(0, len(review_ids), MAX_LOOKUP):
            asked = orjson.dumps(review_ids[start : start + MAX_LOOKUP])
            found = self._versions(self._keys, [self._revision, asked])
            if found is None:
                raise StoreChanged
            for review_id, stored in zip(map(bytes.decode, found[::2]), found[1::2], strict=True):
                known[review_id] = Namesakes.decode(review_id, stored)
        return known

    @redis_errors()
    def acknowledged(self) -> dict[str, Offsets]:
        """For each group of followers, the offsets before which it has acknowledged everything."""
        waiting = first_unacknowledged(self._redis, self._keys)
        # An empty write, since a Redis that was flushed just now would have shown no groups.
        self._commit(Changes(), self.offsets)
        return {group: self._offsets_before(fields) for group, fields in waiting.items()}

    def _offsets_before(self, event: dict[bytes, bytes] | None) -> Offsets:
        if event is None:
            return self.offsets
        resume: Offsets = orjson.loads(event[b"resume"])
        same_topic = event.get(b"topic_id", b"").decode() in ("", self.topic_id)
        return resume if same_topic and reached(self.offsets, resume) else []

    def _event(
        self, entry: Entry, kind: str, new: Known, resume: Offsets, audience: list[str] | None
    ) -> list[str]:
        """The fields of a stream entry. It holds no text, so a delete has none to erase there."""
        event = entry.event
        fields = {
            "kind": kind,
            "reason": event.withdrawn if isinstance(event, Withdrawal) else None,
            "id": f"{new.milliseconds}-{entry.partition}-{entry.offset}",
            "review_id": event.review_id,
            "shop_id": event.shop_id,
            "key": None if new.key == event.review_id else new.key,
            "resume": orjson.dumps(resume).decode(),
            "topic_id": self.topic_id,
            "only": orjson.dumps(audience).decode() if audience else None,
        }
        return [part for name, value in fields.items() if value for part in (name, value)]

    def _oldest_kept(self) -> int:
        return max(0, int((self._clock() - self._retention) * 1000))

    def _older_than(self, milliseconds: int, facets: Iterable[str]) -> set[str]:
        keys = set()
        for facet in facets:
            start, end = f"[{facet}", f"({layout.member(facet, milliseconds, '')}"
            members: Any = self._redis.zrangebylex(self._keys.facets, start, end, 0, MAX_BATCH)
            keys |= {layout.key_in(member, facet) for member in members}
        return keys

    def _commit(self, changes: Changes, offsets: Offsets) -> None:
        revision = secrets.token_hex(8)
        values = map(orjson.dumps, (offsets, self._oldest_kept(), changes))
        if not self._write(self._keys, [self._revision, revision, *values, self.topic_id or ""]):
            raise StoreChanged
        self._revision, self.offsets = revision, offsets


def _position(stored: Sequence[bytes | None]) -> tuple[Offsets, str | None]:
    offsets, topic_id = stored
    return orjson.loads(offsets or b"[]"), topic_id.decode() if topic_id else None


def _take(entry: Entry, namesakes: Namesakes, oldest: int) -> tuple[str, Known] | None:
    """Updates `namesakes`. Returns the kind of news and the new state, unless there is no news."""
    event = entry.event
    shop = namesakes.shop_of(event.shop_id, any_shop=entry.shop_unread)
    old = None if shop is None else namesakes[shop]
    key = old.key if old else namesakes.free_key(event.review_id, event.shop_id)
    if isinstance(event, Withdrawal):
        kind, at, digest, product_id = "withdrawn", event.withdrawn_at, None, None
    else:
        kind = "updated" if old and old.digest else "raised"
        at, digest, product_id = event.raised_at, digest_of(event), event.product_id
    new = Known(key, entry.version, layout.milliseconds(at), digest, product_id, entry.shop_unread)
    if new.milliseconds < oldest or (old and not new.version.is_after(old.version)):
        return None
    repeated = old and new.digest and old.digest == new.digest
    if old and repeated:
        new = new._replace(milliseconds=old.milliseconds)
    if shop is not None:
        del namesakes[shop]
    namesakes[event.shop_id or shop or ""] = new
    return None if repeated else (kind, new)
