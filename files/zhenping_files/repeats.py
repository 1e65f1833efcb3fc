"""Gives each review an id that is the same in any export, and knows a repeated row."""

import sqlite3
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple, Self

import orjson

from zhenping_files.column_names import meanings
from zhenping_files.layout import Layout
from zhenping_files.rows import Counts, FileError, ReviewRow

# Two buyers do not write this much alike on the same day.
_TELLING_CHARACTERS = 25


class Fingerprint(NamedTuple):
    own_id: str | None
    review: bytes
    """The same for the rows of one review."""
    row: bytes
    """The same for rows that repeat each other."""
    earlier_row: bytes | None
    """What `row` was before the follow-up. None if two reviews could share `review`."""


class Fingerprints:
    """Pure, so that a worker can take them."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._row_numbers = {
            *layout.sources.get("row_number", []),
            *(name for name in layout.columns if name == "column 1" or meanings(name) == {"row"}),
        }

    def of(self, row: ReviewRow) -> Fingerprint:
        review, fields = row.review, row.fields
        time = review.created_at
        author = self._layout.author(fields)
        # Ids that were stored depend on these parts and their order.
        text = "".join(review.text.split())
        parts = [review.shop_id, review.product_id, review.variant, review.order_id, author]
        content = [*parts, time and time.timestamp(), review.rating, text]
        is_telling = len(text) >= _TELLING_CHARACTERS
        is_signed = author and "*" not in author and "匿名" not in author
        if row.has_id:
            identity = _digest([review.shop_id, review.review_id])
        elif (time and (is_signed or time.second)) or ((time or author) and is_telling):
            identity = _digest(content)
        else:
            # Many buyers write 好评 on one day, so only a row that is alike in every cell repeats.
            # With a time and an author too, it does so under another row number.
            ignored = self._row_numbers if time and author else ()
            cells = [cell for name, cell in fields.items() if name not in ignored]
            identity = _digest([*content, review.follow_up])
            return Fingerprint(None, identity, _digest([identity.hex(), cells]), None)
        earlier = _digest([identity.hex(), review.rating, text])
        version = _digest([earlier.hex(), review.follow_up]) if review.follow_up else earlier
        return Fingerprint(review.review_id if row.has_id else None, identity, version, earlier)


def _digest(parts: Sequence[object]) -> bytes:
    return blake2b(orjson.dumps(parts, str), digest_size=10).digest()


class Repeats:
    """Remembers the rows of one file in a temporary database, so that memory stays flat."""

    def __init__(self, counts: Counts) -> None:
        self._counts = counts
        # SQLite unlinks the file of a nameless database as it opens it, so none is ever left.
        self._seen = sqlite3.connect("", check_same_thread=False)
        self._seen.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000;"
            "CREATE TABLE seen (digest BLOB PRIMARY KEY, times INTEGER) WITHOUT ROWID"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._seen.close()

    def review_id(self, row: Fingerprint) -> str | None:
        """None for a row that adds nothing. A changed repeat gets its id again."""
        if self._times_seen(row.row):
            self._counts.merged += 1
            return None
        earlier_rows = self._times_seen(row.review)
        if row.earlier_row is None:
            self._counts.reviews += 1
            return row.review.hex() + (f"-{earlier_rows + 1}" if earlier_rows else "")
        if row.earlier_row != row.row:
            # A copy from before the follow-up must not take it away again.
            self._times_seen(row.earlier_row)
        self._counts.merged += bool(earlier_rows)
        self._counts.reviews += not earlier_rows
        return row.own_id or row.review.hex()

    def is_first_alert(self, row: Fingerprint) -> bool:
        """Whether no other version of this review was counted as an alert."""
        return row.earlier_row is None or not self._times_seen(row.review + b"!")

    def _times_seen(self, digest: bytes) -> int:
        """Before this time."""
        try:
            if self._seen.execute("INSERT OR IGNORE INTO seen VALUES (?, 0)", (digest,)).rowcount:
                return 0
            self._seen.execute("UPDATE seen SET times = times + 1 WHERE digest = ?", (digest,))
            [[times]] = self._seen.execute("SELECT times FROM seen WHERE digest = ?", (digest,))
        except sqlite3.OperationalError as error:
            raise FileError(f"cannot write to the temporary folder: {error}") from None
        return int(times)
