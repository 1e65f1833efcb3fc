"""A verdict as table rows. It needs no database, so it is done outside the write lock."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson

from zhenping_schemas import Level
from zhenping_schemas.review import MAX_ID_CHARACTERS
from zhenping_schemas.versions import Source, Version
from zhenping_store.columns import ASPECT_BIT, milliseconds, storable
from zhenping_store.masking import masked

Key = tuple[str, str]
"""A shop id, or "", and a review id."""

# Between a text and its follow-up, so that no search finds a word across the two.
FOLLOW_UP_MARK = "\x1e"
# Every time zone is a whole number of these from UTC.
_QUARTER_HOUR = 900_000


class Prepared(NamedTuple):
    key: Key
    version: Version
    body: bytes
    fingerprint: int
    alerts: bool = False
    cells: tuple[Any, ...] = ()
    """Its row of `reviews` from `product_id` on. A deletion has none."""
    mentions: tuple[tuple[Any, ...], ...] = ()
    """Its rows of `mentions` from `kind` on."""
    scored_at: datetime | None = None
    """A case's age counts from here. None is now."""


def prepare(verdict: Mapping[str, Any], source: Source, zone: tzinfo) -> Prepared:
    """Takes the scorer's dict or parsed JSON: a pydantic model would cost more than the rest."""
    body = orjson.dumps(verdict, default=str)
    if b"\\u0000" in body:
        verdict = {name: storable(v) if type(v) is str else v for name, v in verdict.items()}
    get = verdict.get
    shop = get("shop_id") or ""
    key = shop, verdict["review_id"]
    version = Version.of(source, time_in(get("updated_at")))
    fingerprint = int.from_bytes(blake2b(body, digest_size=7).digest())
    flags = verdict["flags"]
    if "deleted" in flags:
        return Prepared(key, version, body, fingerprint)

    written = day = 0
    if created_at := time_in(verdict["created_at"]):
        written = max(0, milliseconds(created_at))
        day = written and day_of(written // _QUARTER_HOUR, zone)
    product, rating = verdict["product_id"] or "", verdict["rating"] or 0
    sentiment = verdict["sentiment"] or ""
    deserved = rating
    if rating and sentiment:
        deserved = 3 if sentiment == "neutral" else round(5 - 4 * verdict["p_negative"])

    praised = faulted = 0
    topics = {("topic", topic): topic for topic in get("topics", ())}
    for opinion in verdict["opinions"]:
        if opinion["sentiment"] == "negative":
            faulted, kind = faulted | ASPECT_BIT[opinion["aspect"]], "theme"
        elif opinion["sentiment"] == "positive":
            praised, kind = praised | ASPECT_BIT[opinion["aspect"]], "praise"
        else:
            continue
        if theme := opinion.get("theme"):
            topics[kind, theme[:MAX_ID_CHARACTERS]] = opinion.get("topic") or ""

    place = shop, product, written, day, rating
    cells = (
        *(product, written, day, rating, deserved, sentiment, level_of(verdict) or ""),
        *(int("fake_positive" in flags), praised, faulted),
        *(get("order_id"), get("variant"), get("product_name"), words_of(verdict)),
    )
    mentions = tuple([(*said, topic, *place) for said, topic in topics.items()])
    return Prepared(key, version, body, fingerprint, bool(get("alert")), cells, mentions)


def words_of(verdict: Mapping[str, Any]) -> str:
    """What a search reads. It is masked, or anyone could confirm a phone number with one."""
    words = masked(verdict.get("text") or "")
    if follow_up := verdict.get("follow_up"):
        words = words + FOLLOW_UP_MARK + masked(follow_up)
    return words.lower()


def level_of(verdict: Mapping[str, Any]) -> Level | None:
    """A verdict from before there were levels goes by its sentiment."""
    level: Level | None = verdict.get("level")
    if level or not verdict["sentiment"]:
        return level
    return "complaint" if verdict["sentiment"] == "negative" else "none"


def time_in(value: datetime | str | None) -> datetime | None:
    return datetime.fromisoformat(value) if isinstance(value, str) else value


@lru_cache(maxsize=1 << 16)
def day_of(quarter_hour: int, zone: tzinfo) -> int:
    return datetime.fromtimestamp(quarter_hour * _QUARTER_HOUR / 1000, zone).toordinal()


def is_before_shops(version: Version) -> bool:
    """The sink gives release 0.1's verdicts a time before every real one."""
    return version.source.timestamp < -1


def encoded(version: Version) -> bytes:
    return orjson.dumps((*version.source, version.updated_at))


def decoded(stored: bytes) -> Version:
    *source, updated_at = orjson.loads(stored)
    return Version(Source(*source), updated_at)
