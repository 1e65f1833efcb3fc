"""The store's parts, on one database."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from itertools import count
from typing import Any, Self

from zhenping_schemas.versions import Source
from zhenping_store.cases.queue import Cases
from zhenping_store.cases.steps import Steps
from zhenping_store.cases.team import Team
from zhenping_store.columns import milliseconds
from zhenping_store.database import Database
from zhenping_store.figures import Figures
from zhenping_store.intake import Added, Intake
from zhenping_store.labels import Labels
from zhenping_store.marks import Marks
from zhenping_store.mentions import Mentions
from zhenping_store.products import Products
from zhenping_store.reviews import Reviews
from zhenping_store.rows import prepare
from zhenping_store.sessions import Sessions
from zhenping_store.settings import StoreSettings
from zhenping_store.spikes import Spikes
from zhenping_store.upkeep import keep_up


class Store:
    """Threads and processes may share one database. The first use makes or upgrades its tables.

    Any call may raise StoreUnavailable or WrongDatabase.
    """

    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self.database = database = Database(settings)
        self.intake = Intake(database)
        self.reviews = Reviews(database)
        self.figures = Figures(database)
        self.mentions = Mentions(database)
        self.products = Products(database)
        self.spikes = Spikes(database)
        self.cases = Cases(database)
        self.steps = Steps(database)
        self.team = Team(database)
        self.labels = Labels(database)
        self.sessions = Sessions(database)
        self.marks = Marks(database)

    def add(self, verdicts: Iterable[Mapping[str, Any]]) -> Added:
        """Stores verdicts as those of this moment, in one transaction, and finds the spikes."""
        added = self.adder()(verdicts)
        self.spikes.refresh()
        return added

    def adder(self, digest: str | None = None) -> Callable[[Iterable[Mapping[str, Any]]], Added]:
        """Takes a file's verdicts in turn. Call `spikes.refresh` at the end.

        A file with a known `digest` keeps the moment of its first import, so to import it again
        undoes no later edit or deletion.
        """
        database = self.database
        with database.writing() as connection:
            database.dialect.exclude_others(connection)
            if not (digest and (stamp := database.fact(connection, f"file {digest}"))):
                # Later than the last, even within one millisecond or on a slower clock.
                last = database.fact(connection, "last file") or 0
                stamp = max(milliseconds(database.now()), last + 1)
                database.set_fact(connection, "last file", stamp)
                if digest:
                    database.set_fact(connection, f"file {digest}", stamp)
        rows, zone = count(), self.settings.time_zone
        return lambda verdicts: self.intake.add(
            [prepare(each, Source("", 0, next(rows), stamp), zone) for each in verdicts]
        )

    def fact(self, name: str) -> Any:
        """What `intake.add` stored under that name, such as a sink's position, or None."""
        with self.database.reading() as connection:
            return self.database.fact(connection, name)

    def identity(self) -> str:
        """The same for every process on this database, by whatever address, and for no other."""
        database = self.database
        with database.writing() as connection:
            database.dialect.exclude_others(connection)
            if not (name := database.fact(connection, "identity")):
                database.set_fact(connection, "identity", name := secrets.token_hex(8))
        return f"{name}{database.dialect.copy_mark()}"

    def keep_up(self, goes_on: Callable[[], bool] = lambda: True) -> int:
        """Removes the reviews that are past their retention, and says how many. Call it hourly."""
        expired = keep_up(self.database, goes_on)
        self.marks.drop_ended()
        return expired

    def close(self) -> None:
        self.database.dialect.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
