"""The one way in for verdicts, from the stream and from files alike."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, bindparam, null, select, tuple_

from zhenping_schemas.versions import Version
from zhenping_store.cases import raising
from zhenping_store.columns import milliseconds
from zhenping_store.database import Database
from zhenping_store.rollups import find_last_reviews, roll_up
from zhenping_store.rows import FOLLOW_UP_MARK, Key, Prepared, decoded, encoded, is_before_shops
from zhenping_store.tables import cases, deletions, labels, mentions, reviews, verdicts

Stored = Row[*tuple[Any, ...]]
_OF_A_REVIEW = "id", "fingerprint", "words"


class Added(NamedTuple):
    new: int = 0
    changed: int = 0
    deleted: int = 0
    unchanged: int = 0
    """The store already had this version or a later one."""
    raised: int = 0
    replaced: int = 0
    """An earlier import of the same file had read them with other columns."""

    def plus(self, other: "Added") -> "Added":
        return Added(*(a + b for a, b in zip(self, other, strict=True)))


class Intake:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, batch: Sequence[Prepared], facts: Mapping[str, object] = {}) -> Added:
        """Commits the reviews, their cases, the roll-ups and `facts` together, or none of them.

        Only the latest version of a review counts, so a batch may come twice or out of order.
        """
        database = self._database
        with database.writing_alone() as connection:
            added = self.add_in(connection, batch) if batch else Added()
            for name, value in facts.items():
                database.set_fact(connection, name, value)
        if added.deleted:
            database.drop_old_pages()
        return added

    def add_in(self, connection: Connection, batch: Sequence[Prepared]) -> Added:
        """In a transaction that has excluded the other writers."""
        database, now = self._database, self._database.now()
        stored = self._stored(connection, [review.key for review in batch])
        latest: dict[Key, Prepared] = {}
        for review in _with_shops(batch, stored):
            if review.key not in latest or not latest[review.key].version.is_after(review.version):
                latest[review.key] = review
        self._move_to_shops(connection, latest, stored)
        taken, repeated = [], []
        for key, review in latest.items():
            if not (old := stored.get(key)):
                taken.append(review)
            elif _gives_way(old, version := decoded(old.version), review):
                if old.fingerprint != review.fingerprint:
                    taken.append(review)
                elif version != review.version:
                    repeated.append({"that": old.id, "version": encoded(review.version)})
        if repeated:
            connection.execute(reviews.update().where(reviews.c.id == bindparam("that")), repeated)

        replaced = [old for review in taken if (old := stored.get(review.key))]
        remove(database, connection, [old.id for old in replaced if old.id])
        for old in replaced:
            if not old.id:
                key_is = tuple_(*deletions.primary_key) == (old.review_id, old.shop_id)
                connection.execute(deletions.delete().where(key_is))
        kept = [review for review in taken if review.cells]
        deleted = [review for review in taken if not review.cells]
        if kept:
            ids = append(database, connection, kept, milliseconds(now))
            roll_up(connection, database.dialect, ids, 1)
        # Cases before labels, as a step locks them, or the two could wait for each other.
        raised = raising.follow(database, connection, taken, now)
        self._note_deletions(connection, deleted, milliseconds(now))
        changed = sum(review.key in stored for review in kept)
        return Added(len(kept) - changed, changed, len(deleted), len(latest) - len(taken), raised)

    def _stored(self, connection: Connection, keys: Sequence[Key]) -> dict[Key, Stored]:
        """A deletion has no `id`."""
        ids, among = [review_id for _, review_id in keys], self._database.dialect.among
        found = {}
        for table in reviews, deletions:
            own = (table.c.get(name, null().label(name)) for name in _OF_A_REVIEW)
            query = select(table.c.shop_id, table.c.review_id, table.c.version, *own)
            for row in connection.execute(query.where(among(table.c.review_id, ids))):
                found[row[0], row[1]] = row
        return found

    def _move_to_shops(
        self, connection: Connection, latest: dict[Key, Prepared], stored: dict[Key, Stored]
    ) -> None:
        """Release 0.1 named no shops. Its review gives way to one of the same id that has one."""
        for shop, review_id in [key for key in latest if key[0] and key not in stored]:
            key = "", review_id
            if key in latest and is_before_shops(latest[key].version):
                del latest[key]
            if (old := stored.get(key)) and old.id and is_before_shops(decoded(old.version)):
                stored[shop, review_id] = stored.pop(key)
                for table in cases, labels:
                    its = table.c.review_id == review_id, table.c.shop_id == ""
                    connection.execute(table.update().where(*its), {"shop_id": shop})

    def _note_deletions(
        self, connection: Connection, deleted: Sequence[Prepared], arrived: int
    ) -> None:
        """Remembered, so that an older version which comes late does not bring the text back."""
        if not deleted:
            return
        rows = [(*review.key[::-1], encoded(review.version), arrived) for review in deleted]
        self._database.dialect.append(connection, deletions, rows)
        its = labels.c.shop_id == bindparam("shop"), labels.c.review_id == bindparam("review")
        keys = [{"shop": review.key[0], "review": review.key[1]} for review in deleted]
        connection.execute(labels.delete().where(*its), keys)


def _gives_way(old: Stored, version: Version, review: Prepared) -> bool:
    """As on the stream, but for a file's row, which has no topic and may be from an old export."""
    held, new = version.source, review.version.source
    if not new.topic and review.cells:
        is_same_file = (held.topic, held.timestamp) == ("", new.timestamp)
        if is_same_file and held.partition != new.partition:
            return new.partition > held.partition  # The later reading of it.
        # Buyers neither undo a deletion nor take a follow-up back.
        looks_older = not old.id or old.words.startswith(review.cells[-1] + FOLLOW_UP_MARK)
        is_dated = None not in (version.updated_at, review.version.updated_at)
        if looks_older and not (is_same_file or is_dated):
            return False
    return not version.is_after(review.version)


def _with_shops(batch: Sequence[Prepared], stored: Mapping[Key, Stored]) -> Iterator[Prepared]:
    """A tombstone knows only its key. It is for the review with no shop, or for the only one."""
    shops: dict[str, set[str]] = {r.key[1]: set() for r in batch if not r.cells and not r.key[0]}
    for shop, review_id in (*stored, *(review.key for review in batch if review.cells)):
        if review_id in shops:
            shops[review_id].add(shop)
    for review in batch:
        if not review.cells and not review.key[0] and len(only := shops[review.key[1]]) == 1:
            review = review._replace(key=(min(only), review.key[1]))
        yield review


def append(
    database: Database, connection: Connection, kept: Sequence[Prepared], arrived: int
) -> range:
    """Writes reviews that the store lacks, and returns the ids that are yet to be rolled up."""
    dialect, ids = database.dialect, database.take_numbers(connection, "review", len(kept))
    numbered = list(zip(ids, kept, strict=True))
    rows = [(n, encoded(r.version), arrived, *r.key, r.fingerprint, *r.cells) for n, r in numbered]
    dialect.append(connection, reviews, rows)
    dialect.append(connection, verdicts, [(n, r.body) for n, r in numbered])
    dialect.append(connection, mentions, [(n, *m) for n, r in numbered for m in r.mentions])
    dialect.index_words(connection, ((n, r.cells[-1]) for n, r in numbered))
    return ids


def remove(database: Database, connection: Connection, ids: Sequence[int]) -> None:
    """Takes reviews out of every table and index but those of cases and labels."""
    if not ids:
        return
    dialect = database.dialect
    those = dialect.among(reviews.c.id, ids)
    dialect.unindex_words(connection, those)
    roll_up(connection, dialect, ids, -1)
    for table in mentions, verdicts:
        connection.execute(table.delete().where(dialect.among(table.c.id, ids)))
    of_products = connection.scalars(reviews.delete().where(those).returning(reviews.c.product_id))
    find_last_reviews(connection, dialect, set(of_products))
