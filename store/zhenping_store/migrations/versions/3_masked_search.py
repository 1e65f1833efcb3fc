"""Search reads a review's words with phone numbers, addresses and names masked."""

import orjson
import sqlalchemy as sa
from alembic import op

from zhenping_store.columns import storable
from zhenping_store.rows import words_of

revision = "3"
down_revision = "2"

NEXT = sa.text(
    "SELECT reviews.id, words, json FROM reviews JOIN verdicts ON verdicts.id = reviews.id"
    " WHERE reviews.id > :last AND verdicts.id > :last ORDER BY reviews.id LIMIT 5000"
)
UPDATE = "UPDATE reviews SET words = :new WHERE id = :id"
SQLITE_INDEX = (
    "INSERT INTO review_search (review_search, rowid, characters) VALUES ('delete', :id, :before)",
    "INSERT INTO review_search (rowid, characters) VALUES (:id, :after)",
)


def upgrade() -> None:
    connection, last = op.get_bind(), 0
    statements = UPDATE, *(SQLITE_INDEX if connection.dialect.name == "sqlite" else ())
    while rows := connection.execute(NEXT, {"last": last}).all():
        for last, old, body in rows:
            if (new := storable(words_of(orjson.loads(body)))) != old:
                apart = {"before": " ".join(old), "after": " ".join(new)}
                for statement in statements:
                    connection.execute(sa.text(statement), {"id": last, "new": new} | apart)
