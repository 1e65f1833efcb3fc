"""One day in a shop's table of reviews, and what must be left of it, whatever the connector."""

from datetime import UTC, datetime, timedelta

from tests.consumer.shop import COMPLAINT, PRAISE

# Over 2 kB, so PostgreSQL stores it apart from its row and logs it only when it changes.
LONG_PRAISE = f"{PRAISE}。" * 40
CREATED = datetime(2026, 5, 1, 1, 5, tzinfo=UTC)
FIELDS = {
    "review_id": "id",
    "shop_id": "shop",
    "product_id": "sku",
    "product_name": "title",
    "variant": "colour",
    "rating": "star",
    "text": "content",
    "follow_up": "added",
    "created_at": "created",
    "updated_at": "changed",
}
FIRST, LAST = 1, 900000000000000099
TEXTS = {2: COMPLAINT, 3: COMPLAINT, 4: COMPLAINT, 5: COMPLAINT, 6: PRAISE, 7: LONG_PRAISE}
TEXTS |= {8: COMPLAINT, 9: COMPLAINT, 10: COMPLAINT}
HIDDEN_AT_FIRST = 9
EDITS = [
    (2, {"likes": 3}),
    (3, {"content": PRAISE}),
    (4, {"hidden": 1}),
    (6, {"content": COMPLAINT}),
    (7, {"likes": 1}),
    (7, {"star": 4}),
    (7, {"added": COMPLAINT}),
    (9, {"hidden": 0}),
    (10, {"star": 1}),
]
DELETED, UNDATED = 5, 8
# Each review's stars, text and follow-up in the end.
LEFT = {
    "1": (5, PRAISE, None),
    "2": (5, COMPLAINT, None),
    "3": (5, PRAISE, None),
    "6": (5, COMPLAINT, None),
    "7": (4, LONG_PRAISE, COMPLAINT),
    "8": (5, COMPLAINT, None),
    "9": (5, COMPLAINT, None),
    "10": (1, COMPLAINT, None),
    "900000000000000099": (5, PRAISE, None),
}
ALERTS = {"2", "6", "7", "8", "9"}

POSTGRES_TABLE = """
CREATE TABLE review (
    id bigint PRIMARY KEY, shop int NOT NULL DEFAULT 1, sku text NOT NULL, title text, colour text,
    star numeric NOT NULL DEFAULT 3, content text NOT NULL DEFAULT '系统默认好评', added text,
    created timestamp, changed timestamptz NOT NULL DEFAULT now(), day date DEFAULT '2026-05-01',
    likes int NOT NULL DEFAULT 0, hidden int NOT NULL DEFAULT 1);
ALTER TABLE review ALTER content SET STORAGE EXTERNAL;
"""
MYSQL_TABLE = """
CREATE TABLE {} (
    id bigint PRIMARY KEY, shop int NOT NULL DEFAULT 1, sku varchar(20) NOT NULL,
    title varchar(99), colour varchar(20), star {} NOT NULL DEFAULT 3, content text NOT NULL,
    added text, created datetime NOT NULL,
    changed timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP ON UPDATE CURRENT_TIMESTAMP,
    day date DEFAULT '2026-05-01', likes int NOT NULL DEFAULT 0, hidden tinyint NOT NULL DEFAULT 0);
"""


def row(number):
    return {
        "id": number,
        "shop": 7,
        "sku": "p1",
        "title": "无线耳机",
        "colour": "白色",
        "star": 5,
        "content": TEXTS.get(number, PRAISE),
        "created": "2026-05-01 09:05:00",
        "hidden": int(number == HIDDEN_AT_FIRST),
    }


def insert(table, *rows):
    values = ", ".join(f"({', '.join(map(repr, each.values()))})" for each in rows)
    return f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES {values};"


def statements(table, no_time):
    """Everything after the first review. `no_time` is the database's odd value for a time."""
    rows = [row(number) | ({"created": no_time} if number == UNDATED else {}) for number in TEXTS]
    yield insert(table, *rows)
    for number, edit in EDITS:
        [(column, value)] = edit.items()
        yield f"UPDATE {table} SET {column} = {value!r} WHERE id = {number};"
    yield f"DELETE FROM {table} WHERE id = {DELETED};"
    yield insert(table, row(LAST))


def check_reviews(reviews, when):
    """`when` is about the time at which the story was played."""
    assert {r.review_id: (r.rating, r.text, r.follow_up) for r in reviews} == LEFT
    for review in reviews:
        product = (review.shop_id, review.product_id, review.product_name, review.variant)
        assert product == ("7", "p1", "无线耳机", "白色")
        assert review.created_at == (None if review.review_id == "8" else CREATED)
        assert abs(review.updated_at - when) < timedelta(minutes=30)
