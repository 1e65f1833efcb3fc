"""The names of keys and index members, as docs/alerts.md gives them for other languages."""

from collections.abc import Iterable
from datetime import datetime
from typing import Final, NamedTuple, Self

from zhenping_schemas.errors import NewerFormat

LAYOUT: Final = 1

# The index is one sorted set, ordered by its members' bytes. Each member is a facet, a time and a
# review id, so a query is one range, and a new kind of filter is a new facet and no new key.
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
    cases: str

    @classmethod
    def under(cls, prefix: str) -> Self:
        return cls(*(f"{prefix}:{{alerts}}:{name}" for name in cls._fields))


def product_facet(product_id: str) -> str:
    return f"product/{_sized(product_id)}/"


def case_facet(last_step: str) -> str:
    return f"case/{last_step}/"


def queue_facet(
    product_id: str | None, assignee: str | None, aspect: str | None, status: str, severity: str
) -> str:
    """None stands for any. Initials save memory, and no two statuses or severities share one."""
    return f"q/{_sized(product_id)}/{_sized(assignee)}/{aspect or ''}/{status[0]}{severity[0]}/"


def queue_facets(
    product_id: str | None,
    aspects: Iterable[str],
    severity: str,
    status: str,
    assignee: str | None = None,
) -> list[str]:
    """One for each combination of filters that finds such an alert."""
    return [
        queue_facet(product, person, aspect, status, severity)
        for product in {None, product_id}
        for person in {None, assignee}
        for aspect in {None, *aspects}
    ]


def _sized(name: str | None) -> str:
    # The length keeps product "a" apart from product "a/1".
    return "" if name is None else f"{len(name.encode())}/{name}"


def milliseconds(time: datetime) -> int:
    return int(time.timestamp() * 1000)


def member(facet: str, milliseconds: int, review_id: str) -> str:
    return f"{facet}{milliseconds:013d}/{review_id}"


def review_id_in(index_member: bytes, facet: str) -> str:
    return index_member.decode().removeprefix(facet).partition("/")[2]


def check_layout(stored: bytes | str | None, what: str = "alerts", known: int = LAYOUT) -> None:
    if stored and int(stored) > known:
        raise NewerFormat(
            f"Redis holds {what} in layout {int(stored)}, and this release reads layout {known}. "
            "Upgrade zhenping, or set another ZHENPING_REDIS_PREFIX."
        )
