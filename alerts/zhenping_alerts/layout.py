"""The names of keys and index members, as docs/alerts.md gives them for other languages."""

from datetime import datetime
from typing import Final, NamedTuple, Self

from zhenping_schemas.errors import NewerFormat

LAYOUT: Final = 1

# The index is one sorted set, ordered by its members' bytes. Each member is a facet, a time and an
# alert's key, so a query is one range, and a new kind of filter is a new facet and no new key.
ALL: Final = "all/"
WITHDRAWN: Final = "withdrawn/"
AFTER_EVERY_TIME: Final = ":"


class Keys(NamedTuple):
    """Few and fixed, in one hash slot: clusters and proxies ask that of a script's keys."""

    meta: str
    alerts: str
    versions: str
    facets: str
    events: str
    lease: str

    @classmethod
    def under(cls, prefix: str) -> Self:
        return cls(*(f"{prefix}:{{alerts}}:{name}" for name in cls._fields))


def product_facet(product_id: str) -> str:
    # The length keeps product "a" apart from product "a/1".
    return f"product/{len(product_id.encode())}/{product_id}/"


def milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)


def member(facet: str, milliseconds: int, key: str) -> str:
    return f"{facet}{milliseconds:013d}/{key}"


def key_in(index_member: bytes, facet: str) -> str:
    return index_member.decode().removeprefix(facet).partition("/")[2]


def check_layout(stored: bytes | str | None) -> None:
    if stored and int(stored) > LAYOUT:
        raise NewerFormat(
            f"Redis holds alerts in layout {int(stored)}, and this release reads layout {LAYOUT}. "
            "Upgrade zhenping, or set another ZHENPING_REDIS_PREFIX."
        )
