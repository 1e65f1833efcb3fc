"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

TEXT = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")
NUMBER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SEARCH_INDEX = {
    # It keeps which characters a review has, and neither their order nor the text.
    "sqlite": "CREATE VIRTUAL TABLE review_search USING "
    "fts5(characters, content='', detail=none, columnsize=0, tokenize=ascii)",
    "postgresql": "CREATE INDEX review_search ON reviews USING gin (string_to_array(words, NULL))",
}
# What SQLite's planner is to assume of an index: its rows, and those that share its first columns.
# A full ANALYZE holds up writers for seconds, and a sampled one takes a product to be as common as
# a kind of mention, so that a product's page reads every review. These suit a store of any size.
SQLITE_STATISTICS = {
    "reviews": {
        "reviews_by_id": "1000000 1 1",
        "reviews_by_order": "1000000 1",
        "reviews_by_product": "1000000 100 1 1 1 1 1 1 1 1 1 1 1",
        "reviews_by_time": "1000000 1 1 1 1 1 1",
    },
    "mentions": {
        "mentions": "4000000 4 2 1",
        "mentions_by_name": "4000000 1300000 10000 1 1 1 1 1",
        "mentions_by_product": "4000000 400 130 1 1 1 1 1 1",
    },
    "cases": {
        "cases_by_assignee": "50000 1000 500",
        "cases_by_product": "50000 10",
        "cases_by_review": "50000 1 1",
        "cases_by_status": "50000 10000 5000 1",
        "cases_by_time": "50000 1 1",
        "cases_by_turn": "50000 1",
        "cases_to_call": "50000 25000 12000 4000 1 1",
    },
}


def upgrade() -> None:
    op.create_table(
        "cases",
        sa.Column("number", NUMBER, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, nullable=False),
        sa.Column("review_id", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("turn", sa.BigInteger(), nullable=False),
        sa.Column("status", TEXT, nullable=False),
        sa.Column("finished", sa.SmallInteger(), nullable=False),
        sa.Column("backlog", sa.SmallInteger(), nullable=False),
        sa.Column("severity_rank", sa.SmallInteger(), nullable=False),
        sa.Column("place", sa.BigInteger(), nullable=False),
        sa.Column("raised_at", sa.BigInteger(), nullable=False),
        sa.Column("aspects", sa.SmallInteger(), nullable=False),
        sa.Column("product_id", TEXT, nullable=True),
        sa.Column("order_id", TEXT, nullable=True),
        sa.Column("rating", sa.SmallInteger(), nullable=True),
        sa.Column("assignee", TEXT, nullable=True),
        sa.Column("buyer", TEXT, nullable=True),
        sa.Column("outcome", TEXT, nullable=True),
        sa.Column("first_step_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("cases_by_assignee", "cases", ["assignee", "finished"])
    op.create_index("cases_by_product", "cases", ["product_id"])
    op.create_index("cases_by_review", "cases", ["review_id", "shop_id"], unique=True)
    op.create_index("cases_by_status", "cases", ["status", "backlog", "raised_at"])
    op.create_index("cases_by_time", "cases", ["raised_at", "number"])
    op.create_index("cases_by_turn", "cases", ["turn"])
    op.create_index(
        "cases_to_call", "cases", ["finished", "backlog", "severity_rank", "place", "number"]
    )
    op.create_table(
        "counters",
        sa.Column("name", TEXT, autoincrement=False, nullable=False),
        sa.Column("value", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "deletions",
        sa.Column("review_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("version", sa.LargeBinary(), nullable=False),
        sa.Column("arrived", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("review_id", "shop_id"),
    )
    op.create_table(
        "facts",
        sa.Column("name", TEXT, autoincrement=False, nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "labels",
        sa.Column("review_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("source", TEXT, autoincrement=False, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("text", TEXT, nullable=False),
        sa.Column("follow_up", TEXT, nullable=True),
        sa.Column("rating", sa.SmallInteger(), nullable=True),
        sa.Column("product_id", TEXT, nullable=True),
        sa.Column("person", TEXT, nullable=True),
        sa.Column("level", TEXT, nullable=True),
        sa.Column("topics", sa.JSON(), nullable=False),
        sa.Column("theme", TEXT, nullable=True),
        sa.PrimaryKeyConstraint("review_id", "shop_id", "source"),
    )
    op.create_index("labels_by_source", "labels", ["source", "level", "at"])
    op.create_table(
        "marks",
        sa.Column("name", TEXT, autoincrement=False, nullable=False),
        sa.Column("value", TEXT, nullable=False),
        sa.Column("ends_at", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "mention_days",
        sa.Column("kind", TEXT, autoincrement=False, nullable=False),
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", TEXT, autoincrement=False, nullable=False),
        sa.Column("topic", TEXT, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("reviews", sa.BigInteger(), nullable=False),
        sa.Column("rated", sa.BigInteger(), nullable=False),
        sa.Column("stars", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("kind", "day", "name", "topic", "shop_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "mentions",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("kind", TEXT, autoincrement=False, nullable=False),
        sa.Column("name", TEXT, autoincrement=False, nullable=False),
        sa.Column("topic", TEXT, nullable=False),
        sa.Column("shop_id", TEXT, nullable=False),
        sa.Column("product_id", TEXT, nullable=False),
        sa.Column("written", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("rating", sa.SmallInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", "kind", "name"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "mentions_by_name",
        "mentions",
        ["kind", "name", "written", "id", "shop_id", "product_id", "rating"],
    )
    op.create_index(
        "mentions_by_product",
        "mentions",
        ["product_id", "kind", "written", "name", "topic", "shop_id", "day", "rating"],
    )
    op.create_table(
        "products",
        sa.Column("product_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("product_name", TEXT, nullable=True),
        sa.Column("reviews", sa.BigInteger(), nullable=False),
        sa.Column("rated", sa.BigInteger(), nullable=False),
        sa.Column("stars", sa.BigInteger(), nullable=False),
        sa.Column("deserved_stars", sa.BigInteger(), nullable=False),
        sa.Column("positive", sa.BigInteger(), nullable=False),
        sa.Column("neutral", sa.BigInteger(), nullable=False),
        sa.Column("negative", sa.BigInteger(), nullable=False),
        sa.Column("remarks", sa.BigInteger(), nullable=False),
        sa.Column("complaining", sa.BigInteger(), nullable=False),
        sa.Column("urgent", sa.BigInteger(), nullable=False),
        sa.Column("fake_positives", sa.BigInteger(), nullable=False),
        sa.Column("changes", sa.BigInteger(), nullable=False),
        sa.Column("checked", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("product_id", "shop_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "review_aspects",
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("praised", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("faulted", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("reviews", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("shop_id", "praised", "faulted"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "review_days",
        sa.Column("day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("rating", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("deserved", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("sentiment", TEXT, autoincrement=False, nullable=False),
        sa.Column("level", TEXT, autoincrement=False, nullable=False),
        sa.Column("fake_positive", sa.SmallInteger(), autoincrement=False, nullable=False),
        sa.Column("reviews", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint(
            "day", "shop_id", "rating", "deserved", "sentiment", "level", "fake_positive"
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "reviews",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("version", sa.LargeBinary(), nullable=False),
        sa.Column("arrived", sa.BigInteger(), nullable=False),
        sa.Column("shop_id", TEXT, nullable=False),
        sa.Column("review_id", TEXT, nullable=False),
        sa.Column("fingerprint", sa.BigInteger(), nullable=False),
        sa.Column("product_id", TEXT, nullable=False),
        sa.Column("written", sa.BigInteger(), nullable=False),
        sa.Column("day", sa.Integer(), nullable=False),
        sa.Column("rating", sa.SmallInteger(), nullable=False),
        sa.Column("deserved", sa.SmallInteger(), nullable=False),
        sa.Column("sentiment", TEXT, nullable=False),
        sa.Column("level", TEXT, nullable=False),
        sa.Column("fake_positive", sa.SmallInteger(), nullable=False),
        sa.Column("praised", sa.SmallInteger(), nullable=False),
        sa.Column("faulted", sa.SmallInteger(), nullable=False),
        sa.Column("order_id", TEXT, nullable=True),
        sa.Column("variant", TEXT, nullable=True),
        sa.Column("product_name", TEXT, nullable=True),
        sa.Column("words", TEXT, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("reviews_by_id", "reviews", ["review_id", "shop_id"], unique=True)
    op.create_index(
        "reviews_by_order",
        "reviews",
        ["order_id"],
        sqlite_where=sa.text("order_id IS NOT NULL"),
        postgresql_where=sa.text("order_id IS NOT NULL"),
    )
    op.create_index(
        "reviews_by_product",
        "reviews",
        [
            "product_id",
            "written",
            "id",
            "shop_id",
            "day",
            "rating",
            "deserved",
            "sentiment",
            "level",
            "fake_positive",
            "praised",
            "faulted",
        ],
    )
    op.create_index(
        "reviews_by_time", "reviews", ["written", "id", "shop_id", "product_id", "rating", "level"]
    )
    op.create_table(
        "sessions",
        sa.Column("digest", TEXT, autoincrement=False, nullable=False),
        sa.Column("person", TEXT, nullable=False),
        sa.Column("credential", TEXT, nullable=False),
        sa.Column("ends_at", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "spikes",
        sa.Column("product_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("shop_id", TEXT, autoincrement=False, nullable=False),
        sa.Column("topic", TEXT, autoincrement=False, nullable=False),
        sa.Column("first_day", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("last_day", sa.Integer(), nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("complaints", sa.BigInteger(), nullable=False),
        sa.Column("reviews", sa.BigInteger(), nullable=False),
        sa.Column("usual_rate", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("product_id", "shop_id", "topic", "first_day"),
    )
    op.create_table(
        "steps",
        sa.Column("id", NUMBER, nullable=False),
        sa.Column("case_number", sa.BigInteger(), nullable=False),
        sa.Column("action_id", TEXT, nullable=False),
        sa.Column("step", TEXT, nullable=False),
        sa.Column("at", sa.BigInteger(), nullable=False),
        sa.Column("note", TEXT, nullable=False),
        sa.Column("version", TEXT, nullable=False),
        sa.Column("raised_at", sa.BigInteger(), nullable=False),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("person", TEXT, nullable=True),
        sa.Column("assignee", TEXT, nullable=True),
        sa.Column("outcome", TEXT, nullable=True),
        sa.Column("first_step_at", sa.BigInteger(), nullable=True),
        sa.Column("before", sa.JSON(), nullable=True),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("steps_by_case", "steps", ["case_number", "id"])
    op.create_index("steps_by_time", "steps", ["at"])
    op.create_table(
        "verdicts",
        sa.Column("id", NUMBER, autoincrement=False, nullable=False),
        sa.Column("json", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.execute(SEARCH_INDEX[op.get_bind().dialect.name])
    if op.get_bind().dialect.name == "sqlite":
        _fix_statistics()


def _fix_statistics() -> None:
    op.execute("ANALYZE sqlite_master")  # Makes the table.
    for table, indexes in SQLITE_STATISTICS.items():
        for index, rows in indexes.items():
            values = f"'{table}', '{index}', '{rows} noskipscan'"
            op.execute(f"INSERT INTO sqlite_stat1 VALUES ({values})")
    op.execute("ANALYZE sqlite_master")  # Has this connection read it.
