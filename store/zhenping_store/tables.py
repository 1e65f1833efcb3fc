"""The tables. A change here needs a migration, and a test holds the two together.

A column that a roll-up groups by has "" or 0 in place of null, which no key can match.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    text,
)

from zhenping_store.columns import Number, Plain, Time
from zhenping_store.counts import ALL_SUMS, SUMS

metadata = MetaData()
# A roll-up whose `day` is the first of a month.
_MONTHLY = {"monthly": True}


def _key(name: str, kind: Any = Plain) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _needed(name: str, kind: Any = Plain) -> Column[Any]:
    return Column(name, kind, nullable=False)


def _counts(*names: str) -> list[Column[Any]]:
    return [_needed(name, BigInteger) for name in names]


def _version() -> list[Column[Any]]:
    """Which version of a review a row holds, and when it reached the store."""
    return [_needed("version", LargeBinary), _needed("arrived", BigInteger)]


facts = Table("facts", metadata, _key("name"), _needed("value", JSON))
counters = Table("counters", metadata, _key("name"), _needed("value", BigInteger))

# An edit gets a new row, so ids are in the order of arrival.
reviews = Table(
    "reviews",
    metadata,
    _key("id", Number),
    *_version(),
    _needed("shop_id"),
    _needed("review_id"),
    _needed("fingerprint", BigInteger),
    _needed("product_id"),
    _needed("written", BigInteger),
    _needed("day", Integer),
    _needed("rating", SmallInteger),
    _needed("deserved", SmallInteger),
    _needed("sentiment"),
    _needed("level"),
    _needed("fake_positive", SmallInteger),
    _needed("praised", SmallInteger),
    _needed("faulted", SmallInteger),
    Column("order_id", Plain),
    Column("variant", Plain),
    Column("product_name", Plain),
    _needed("words"),
    Index("reviews_by_id", "review_id", "shop_id", unique=True),
    Index("reviews_by_time", "written", "id", "shop_id", "product_id", "rating", "level"),
    # It holds all that a product's figures are counted from.
    Index(
        "reviews_by_product",
        *("product_id", "written", "id", "shop_id", "day", "rating", "deserved", "sentiment"),
        *("level", "fake_positive", "praised", "faulted"),
    ),
    Index(
        "reviews_by_order",
        "order_id",
        sqlite_where=text("order_id IS NOT NULL"),
        postgresql_where=text("order_id IS NOT NULL"),
    ),
)
# Apart from `reviews`, whose narrow rows a search then reads several times as fast.
verdicts = Table("verdicts", metadata, _key("id", Number), _needed("json", LargeBinary))
deletions = Table("deletions", metadata, _key("review_id"), _key("shop_id"), *_version())

# One row for each topic or theme that a review faults, and each theme that it praises.
mentions = Table(
    "mentions",
    metadata,
    _key("id", Number),
    _key("kind"),
    _key("name"),
    _needed("topic"),
    _needed("shop_id"),
    _needed("product_id"),
    _needed("written", BigInteger),
    _needed("day", Integer),
    _needed("rating", SmallInteger),
    Index("mentions_by_name", "kind", "name", "written", "id", "shop_id", "product_id", "rating"),
    Index(
        "mentions_by_product",
        *("product_id", "kind", "written", "name", "topic", "shop_id", "day", "rating"),
    ),
    sqlite_with_rowid=False,
)

review_days = Table(
    "review_days",
    metadata,
    _key("day", Integer),
    _key("shop_id"),
    _key("rating", SmallInteger),
    _key("deserved", SmallInteger),
    _key("sentiment"),
    _key("level"),
    _key("fake_positive", SmallInteger),
    *_counts("reviews"),
    sqlite_with_rowid=False,
)
shop_days = Table(
    "shop_days",
    metadata,
    _key("day", Integer),
    _key("shop_id"),
    *_counts(*ALL_SUMS),
    sqlite_with_rowid=False,
)


def _mention_sums(name: str, **options: Any) -> Table:
    keys = _key("kind"), _key("day", Integer), _key("name"), _key("topic"), _key("shop_id")
    sums = _counts("reviews", "rated", "stars")
    return Table(name, metadata, *keys, *sums, sqlite_with_rowid=False, **options)


mention_days = _mention_sums("mention_days")
mention_months = _mention_sums("mention_months", info=_MONTHLY)
products = Table(
    "products",
    metadata,
    _key("product_id"),
    _key("shop_id"),
    Column("product_name", Plain),
    *_counts(*SUMS),
    # How often its reviews have changed, and how often they had when its spikes were found.
    _needed("changes", BigInteger),
    _needed("checked", BigInteger),
    Column("last_written", BigInteger, nullable=False, server_default="0"),
    sqlite_with_rowid=False,
)
product_months = Table(
    "product_months",
    metadata,
    _key("product_id"),
    _key("day", Integer),
    _key("shop_id"),
    _key("variant"),
    *_counts(*SUMS),
    sqlite_with_rowid=False,
    info=_MONTHLY,
)
# Only the topics and themes that its reviews fault.
product_mentions = Table(
    "product_mentions",
    metadata,
    _key("product_id"),
    _key("kind"),
    _key("name"),
    _key("shop_id"),
    *_counts("reviews"),
    Index("product_mentions_by_count", "kind", "name", "reviews"),
    sqlite_with_rowid=False,
)
spikes = Table(
    "spikes",
    metadata,
    _key("product_id"),
    _key("shop_id"),
    _key("topic"),
    _key("first_day", Integer),
    _needed("last_day", Integer),
    _needed("at", Time),
    *_counts("complaints", "reviews"),
    _needed("usual_rate", Double),
)

# A case and its steps hold none of the buyer's words, so they can outlast the review.
cases = Table(
    "cases",
    metadata,
    _key("number", Number),
    _needed("shop_id"),
    _needed("review_id"),
    _needed("version"),
    _needed("revision", Integer),
    _needed("turn", BigInteger),
    _needed("status"),
    _needed("finished", SmallInteger),
    _needed("backlog", SmallInteger),
    _needed("severity_rank", SmallInteger),
    _needed("place", BigInteger),
    _needed("raised_at", Time),
    _needed("aspects", SmallInteger),
    Column("product_id", Plain),
    Column("order_id", Plain),
    Column("rating", SmallInteger),
    Column("assignee", Plain),
    Column("buyer", Plain),
    Column("outcome", Plain),
    Column("first_step_at", Time),
    Index("cases_by_review", "review_id", "shop_id", unique=True),
    Index("cases_to_call", "finished", "backlog", "severity_rank", "place", "number"),
    Index("cases_by_status", "status", "backlog", "raised_at"),
    Index("cases_by_time", "raised_at", "number"),
    Index("cases_by_turn", "turn"),
    Index("cases_by_product", "product_id"),
    Index("cases_by_assignee", "assignee", "finished"),
)
steps = Table(
    "steps",
    metadata,
    Column("id", Number, primary_key=True),
    _needed("case_number", BigInteger),
    _needed("action_id"),
    _needed("step"),
    _needed("at", Time),
    _needed("note"),
    _needed("version"),
    _needed("raised_at", Time),
    _needed("undone", Boolean),
    Column("person", Plain),
    Column("assignee", Plain),
    Column("outcome", Plain),
    Column("first_step_at", Time),
    Column("before", JSON),
    Index("steps_by_case", "case_number", "id"),
    Index("steps_by_time", "at"),
)

labels = Table(
    "labels",
    metadata,
    _key("review_id"),
    _key("shop_id"),
    _key("source"),
    _needed("at", Time),
    _needed("text"),
    Column("follow_up", Plain),
    Column("rating", SmallInteger),
    Column("product_id", Plain),
    Column("person", Plain),
    Column("level", Plain),
    _needed("topics", JSON),
    Column("theme", Plain),
    Index("labels_by_source", "source", "level", "at"),
)
sessions = Table(
    "sessions",
    metadata,
    _key("digest"),
    _needed("person"),
    _needed("credential"),
    _needed("ends_at", Time),
)
marks = Table("marks", metadata, _key("name"), _needed("value"), Column("ends_at", Time))
