"""Roll-ups by month and by product, filled from the reviews that are there.

`review_aspects` goes. That also stops an earlier release from adding reviews that these would miss.
"""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
ASPECTS = "product", "logistics", "price", "service", "packaging", "authenticity"
DAY_OF_MONTH = {
    "sqlite": "strftime('%d', day + 1721425)",
    "postgresql": "CAST(date_part('day', DATE '0001-01-01' + (day - 1)) AS INTEGER)",
}
# As in the first migration.
SQLITE_STATISTICS = {
    ("product_mentions", "product_mentions"): "500000 10 5 1 1",
    ("product_mentions", "product_mentions_by_count"): "500000 250000 3000 100",
    ("product_months", "product_months"): "500000 10 1 1 1",
}


def _count(condition: str) -> str:
    return f"count(*) FILTER (WHERE {condition})"


SUMS = {
    "reviews": "count(*)",
    "rated": _count("rating > 0"),
    "stars": "sum(rating)",
    "deserved_stars": "sum(deserved)",
    **{name: _count(f"sentiment = '{name}'") for name in ("positive", "neutral", "negative")},
    "remarks": _count("level = 'remark'"),
    "complaining": _count("level IN ('complaint', 'urgent')"),
    "urgent": _count("level = 'urgent'"),
    "fake_positives": _count("fake_positive = 1"),
}
STARS_AND_ASPECTS = {
    f"{column}_{stars}": _count(f"{column} = {stars}")
    for column in ("rating", "deserved")
    for stars in range(1, 6)
} | {
    f"{column}_{aspect}": _count(f"({column} & {1 << place}) > 0")
    for column in ("praised", "faulted")
    for place, aspect in enumerate(ASPECTS)
}


def upgrade() -> None:
    dialect = op.get_bind().dialect.name
    month = {"day": f"CASE WHEN day > 0 THEN day + 1 - {DAY_OF_MONTH[dialect]} ELSE 0 END"}
    variant = {"variant": "substr(coalesce(variant, ''), 1, 257)"}
    op.drop_table("review_aspects")
    _roll_up("shop_days", _same("day", "shop_id"), SUMS | STARS_AND_ASPECTS, "reviews")
    _roll_up(
        "mention_months",
        _same("kind") | month | _same("name", "topic", "shop_id"),
        {name: f"sum({name})" for name in ("reviews", "rated", "stars")},
        "mention_days",
    )
    _roll_up(
        "product_months",
        _same("product_id") | month | _same("shop_id") | variant,
        SUMS,
        "reviews WHERE product_id != ''",
    )
    _roll_up(
        "product_mentions",
        _same("product_id", "kind", "name", "shop_id"),
        {"reviews": "count(*)"},
        "mentions WHERE product_id != '' AND kind != 'praise'",
    )
    op.create_index("product_mentions_by_count", "product_mentions", ["kind", "name", "reviews"])
    last = sa.Column("last_written", sa.BigInteger(), nullable=False, server_default="0")
    op.add_column("products", last)
    op.execute(
        "UPDATE products SET last_written = coalesce((SELECT written FROM reviews"
        " WHERE product_id = products.product_id AND shop_id = products.shop_id"
        " ORDER BY written DESC LIMIT 1), 0)"
    )
    if dialect == "sqlite":
        for (table, index), rows in SQLITE_STATISTICS.items():
            values = f"'{table}', '{index}', '{rows} noskipscan'"
            op.execute(f"INSERT INTO sqlite_stat1 VALUES ({values})")
        op.execute("ANALYZE sqlite_master")


def _same(*columns: str) -> dict[str, str]:
    return {name: name for name in columns}


def _roll_up(table: str, keys: dict[str, str], sums: dict[str, str], source: str) -> None:
    """`keys` and `sums` give the SQL of each column."""
    op.create_table(
        table,
        *(sa.Column(n, sa.Integer() if n == "day" else TEXT, nullable=False) for n in keys),
        *(sa.Column(name, sa.BigInteger(), nullable=False) for name in sums),
        sa.PrimaryKeyConstraint(*keys),
        sqlite_with_rowid=False,
    )
    places = ", ".join(str(place + 1) for place in range(len(keys)))
    columns = ", ".join((keys | sums).values())
    op.execute(
        f"INSERT INTO {table} SELECT {columns} FROM {source} GROUP BY {places} ORDER BY {places}"
    )
