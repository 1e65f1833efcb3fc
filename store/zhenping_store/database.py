"""Connections, transactions, and the upgrade of the tables to this release."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, column, exc, inspect, select, table

from zhenping_store.dialects import Dialect, PostgreSQL, SQLite
from zhenping_store.errors import StoreUnavailable, WrongDatabase
from zhenping_store.settings import StoreSettings
from zhenping_store.tables import counters, facts

VERSION = 3
MIGRATIONS = Path(__file__).with_name("migrations")
VERSION_TABLE = "zhenping_version"


class Database:
    def __init__(self, settings: StoreSettings) -> None:
        url = settings.database()
        self.settings = settings
        self.name = url.set(query={}).render_as_string(hide_password=True).replace("+psycopg", "")
        self._is_current = False
        try:
            self.dialect: Dialect = SQLite(url) if url.drivername == "sqlite" else PostgreSQL(url)
        except OSError as error:
            raise self._unavailable(error) from None
        self._outages = (
            *(exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError),
            self.dialect.engine.dialect.loaded_dbapi.OperationalError,
        )

    def now(self) -> datetime:
        return datetime.now(UTC)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        self._upgrade_once()
        with self.as_it_is() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, which is durable when the block ends."""
        with self.reading() as connection:
            self.dialect.begin_writing(connection)
            yield connection
            connection.commit()

    @contextmanager
    def writing_alone(self) -> Iterator[Connection]:
        """As `writing`, after every other such transaction in any process."""
        with self.writing() as connection:
            self.dialect.exclude_others(connection)
            yield connection

    def drop_old_pages(self) -> None:
        with self.reading() as connection:
            self.dialect.drop_old_pages(connection)

    def fact(self, connection: Connection, name: str) -> Any:
        return connection.scalar(select(facts.c.value).where(facts.c.name == name))

    def set_fact(self, connection: Connection, name: str, value: object) -> None:
        add = self.dialect.upsert(facts).values(name=name, value=value)
        connection.execute(
            add.on_conflict_do_update(index_elements=["name"], set_={"value": value})
        )

    def take_numbers(self, connection: Connection, name: str, count: int) -> range:
        """Numbers that are never given again. They commit in order, unlike a sequence's."""
        add = self.dialect.upsert(counters).values(name=name, value=count)
        more = {"value": counters.c.value + count}
        last = connection.execute(
            add.on_conflict_do_update(index_elements=["name"], set_=more).returning(
                counters.c.value
            )
        ).scalar_one()
        return range(last - count + 1, last + 1)

    @contextmanager
    def as_it_is(self) -> Iterator[Connection]:
        """A connection to tables that may be those of another release."""
        try:
            with self.dialect.engine.connect() as connection:
                yield connection
        except self._outages as error:
            raise self._unavailable(getattr(error, "orig", error)) from None
        except exc.DatabaseError as error:
            # SQLite has no subclass for a damaged file, or one of another kind.
            if type(error.orig) is sqlite3.DatabaseError or not self._is_current:
                raise WrongDatabase(f"cannot use {self.name}: {_cause(error.orig)}") from None
            raise

    def _unavailable(self, error: object) -> StoreUnavailable:
        return StoreUnavailable(
            f"the database {self.name} (ZHENPING_DATABASE_URL) failed: {_cause(error)}"
        )

    def _upgrade_once(self) -> None:
        """At the first use, so that a desk can start while its database is down."""
        if self._is_current:
            return
        with self.as_it_is() as connection:
            if self._stored_version(connection) != VERSION:
                self.dialect.begin_writing(connection)
                self.dialect.exclude_others(connection)
                migrate(connection)
                connection.commit()
        self._is_current = True

    def _stored_version(self, connection: Connection) -> int:
        names = inspect(connection).get_table_names()
        if VERSION_TABLE not in names:
            if taken := sorted({"reviews", "products", "cases", "labels", "sessions"} & {*names}):
                raise WrongDatabase(
                    f"{self.name} already has another program's table {taken[0]}. "
                    "Name an empty database in ZHENPING_DATABASE_URL"
                )
            return 0
        stored = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
        if int(stored or 0) > VERSION:
            raise WrongDatabase(
                f"{self.name} has version {stored}, from a later release. This one reads {VERSION}"
            )
        return int(stored or 0)


def _cause(error: object) -> str:
    # Later lines can quote a row.
    return str(error).partition("\n")[0]


def migrate(connection: Connection, version: int = VERSION) -> None:
    # Imported late: it takes longer than all the rest of a start.
    from alembic import command, config

    setup = config.Config(attributes={"connection": connection})
    setup.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(setup, str(version))
