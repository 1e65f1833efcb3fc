"""The store's parts, on one database."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

from zhenping_store.cases.queue import Cases
from zhenping_store.cases.steps import Steps
from zhenping_store.cases.team import Team
from zhenping_store.database import Database
from zhenping_store.figures import Figures
from zhenping_store.imports import Import
from zhenping_store.intake import Added, Intake
from zhenping_store.labels import Labels
from zhenping_store.marks import Marks
from zhenping_store.mentions import Mentions
from zhenping_store.products import Products
from zhenping_store.reviews import Reviews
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
        """Stores verdicts as a file of this moment, in one transaction."""
        importing = self.importing()
        importing.add(verdicts)
        return importing.finish()

    def importing(self, digest: str | None = None) -> Import:
        return Import(self.database, digest)

    def fact(self, name: str) -> Any:
        """What `intake.add` stored under that name, such as a sink's position, or None."""
        with self.database.reading() as connection:
            return self.database.fact(connection, name)

    def identity(self) -> str:
        """The same for every process on this database, by whatever address, and for no other."""
        database = self.database
        with database.writing_alone() as connection:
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
