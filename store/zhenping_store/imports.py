"""The reviews of a file, which seldom says when it was exported."""

from collections.abc import Iterable, Mapping
from itertools import count
from typing import Any

from sqlalchemy import select

from zhenping_schemas.versions import Source
from zhenping_store.cases import raising
from zhenping_store.columns import milliseconds
from zhenping_store.database import Database
from zhenping_store.intake import Added, Intake, remove
from zhenping_store.rows import decoded, prepare
from zhenping_store.spikes import Spikes
from zhenping_store.tables import reviews

_BATCH = 2000


class Import:
    """Call `add` with the file's verdicts in turn, and then `finish`.

    A file with a known `digest` keeps the moment of its first import, so to import it again undoes
    no later edit or deletion. A row's source has that moment, and the reading as its partition.
    """

    def __init__(self, database: Database, digest: str | None = None) -> None:
        self._database, self._rows, self.total = database, count(), Added()
        with database.writing_alone() as connection:
            if digest and (known := database.fact(connection, f"file {digest}")):
                self._moment, self._reading = known[0], known[1] + 1
            else:
                # Later than the last, even within one millisecond or on a slower clock.
                last = database.fact(connection, "last file") or 0
                self._moment, self._reading = max(milliseconds(database.now()), last + 1), 0
                database.set_fact(connection, "last file", self._moment)
            if digest:
                database.set_fact(connection, f"file {digest}", [self._moment, self._reading])

    def add(self, verdicts: Iterable[Mapping[str, Any]]) -> Added:
        """One transaction. Returns the totals so far."""
        zone = self._database.settings.time_zone
        batch = [
            prepare(each, Source("", self._reading, next(self._rows), self._moment), zone)
            for each in verdicts
        ]
        self.total = self.total.plus(Intake(self._database).add(batch))
        return self.total

    def finish(self) -> Added:
        if self._reading and self.total.new:
            self.total = self.total.plus(Added(replaced=self._remove_earlier_readings()))
        Spikes(self._database).refresh()
        return self.total

    def _remove_earlier_readings(self) -> int:
        """Under other columns, a review with no id of its own gets another, and would be double."""
        database, row, removed, last = self._database, reviews.c, 0, 0
        query = select(row.id, row.version, row.shop_id, row.review_id).order_by(row.id)
        # The moment may be a little ahead of the clock.
        query = query.where(row.arrived > self._moment - 60_000).limit(_BATCH)
        while True:
            with database.writing_alone() as connection:
                if not (rows := connection.execute(query.where(row.id > last)).all()):
                    return removed
                earlier = [each for each in rows if self._is_earlier(decoded(each.version).source)]
                remove(database, connection, [each.id for each in earlier])
                keys = [(each.shop_id, each.review_id) for each in earlier]
                raising.withdraw(database, connection, keys, database.now())
            removed, last = removed + len(earlier), rows[-1].id

    def _is_earlier(self, source: Source) -> bool:
        is_ours = (source.topic, source.timestamp) == ("", self._moment)
        return is_ours and source.partition < self._reading
