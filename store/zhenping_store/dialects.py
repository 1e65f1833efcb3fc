"""All that differs between SQLite and PostgreSQL."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Table,
    Text,
    any_,
    column,
    create_engine,
    event,
    func,
    literal,
    null,
    select,
    table,
    true,
)
from sqlalchemy.dialects import postgresql, sqlite

from zhenping_store.errors import WrongDatabase
from zhenping_store.tables import reviews

Condition = ColumnElement[bool]
Rows = Sequence[Sequence[Any]]

_WAIT_FOR_WRITER_SECONDS = 30
_CONNECT_SECONDS = 5
# As many as the web server has threads.
_POOL = {"pool_size": 5, "max_overflow": 40, "hide_parameters": True}


class Dialect(ABC):
    engine: Engine

    @abstractmethod
    def begin_writing(self, connection: Connection) -> None: ...

    @abstractmethod
    def exclude_others(self, connection: Connection) -> None:
        """Waits for every other transaction that has called this, in any process."""

    @abstractmethod
    def upsert(self, into: Table) -> postgresql.Insert | sqlite.Insert: ...

    @abstractmethod
    def append(self, connection: Connection, into: Table, rows: Rows) -> None:
        """The quickest insert. Rows have every column in order, as the driver takes them."""

    @abstractmethod
    def among(self, column: ColumnElement[Any], values: Collection[Any]) -> Condition:
        """IN, for a list of any length."""

    @abstractmethod
    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition: ...

    @abstractmethod
    def has_characters(self, part: str) -> Condition:
        """Reviews with each of these characters, from the search index.

        Chinese has no spaces and many words of one or two characters, so the index is of single
        characters. `contains` then checks their order.
        """

    @abstractmethod
    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None: ...

    @abstractmethod
    def unindex_words(self, connection: Connection, which: Condition) -> None: ...

    @abstractmethod
    def drop_old_pages(self) -> None:
        """After a deletion, so that its text is in none of the database's own files."""

    @abstractmethod
    def copy_mark(self) -> str:
        """Tells a database from a copy of it, where a copy is as easy to make as a file's."""


class SQLite(Dialect):
    _search = table("review_search", column("rowid"), column("review_search"))

    def __init__(self, url: URL) -> None:
        path = Path(url.database or "")
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(0o600)  # It holds buyers' orders.
        options = {"timeout": _WAIT_FOR_WRITER_SECONDS, "isolation_level": None}
        self.engine = create_engine(url, connect_args=options, **_POOL)
        event.listen(self.engine, "connect", self._set_up)

    @staticmethod
    def _set_up(connection: sqlite3.Connection, _: object) -> None:
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            "PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 10000;"
        )

    def begin_writing(self, connection: Connection) -> None:
        # A transaction that began by reading would fail, not wait, when it met another writer.
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def exclude_others(self, connection: Connection) -> None:
        """SQLite has one writer at a time."""

    def upsert(self, into: Table) -> sqlite.Insert:
        return sqlite.insert(into)

    def append(self, connection: Connection, into: Table, rows: Rows) -> None:
        if rows:
            connection.exec_driver_sql(str(into.insert().compile(connection)), list(rows))

    def among(self, column: ColumnElement[Any], values: Collection[Any]) -> Condition:
        each = func.json_each(orjson.dumps(list(values)).decode()).table_valued("value")
        return column.in_(select(each.c.value))

    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition:
        return func.instr(whole, part) > 0

    def has_characters(self, part: str) -> Condition:
        # The index leaves out ASCII signs and spaces.
        wanted = " ".join(f'"{each}"' for each in set(part) if each.isalnum() or not each.isascii())
        # A join stops at a limit, where IN would first list every match. The sum keeps the planner
        # from asking the index about one review at a time.
        index = self._search.c
        found = index.review_search.match(wanted) & (reviews.c.id == index.rowid + 0)
        return found if wanted else true()

    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None:
        if rows := [(number, " ".join(text)) for number, text in words if text]:
            add = "INSERT INTO review_search (rowid, characters) VALUES (?, ?)"
            connection.exec_driver_sql(add, rows)

    def unindex_words(self, connection: Connection, which: Condition) -> None:
        words = connection.execute(select(reviews.c.id, reviews.c.words).where(which))
        if rows := [("delete", number, " ".join(text)) for number, text in words if text]:
            remove = "INSERT INTO review_search (review_search, rowid, characters) VALUES (?, ?, ?)"
            connection.exec_driver_sql(remove, rows)

    def drop_old_pages(self) -> None:
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_mark(self) -> str:
        return f"-{Path(self.engine.url.database or '').stat().st_ino}"


class PostgreSQL(Dialect):
    _LOCK = int.from_bytes(b"zhenping")

    def __init__(self, url: URL) -> None:
        # A prepared statement gets one plan for a product with five reviews and one with a million.
        options = {"connect_timeout": _CONNECT_SECONDS, "prepare_threshold": None}
        self.engine = create_engine(url, connect_args=options, pool_pre_ping=True, **_POOL)
        event.listen(self.engine, "connect", self._set_up, insert=True)

    @staticmethod
    def _set_up(connection: Any, _: object) -> None:
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise WrongDatabase(f"the database's encoding is {encoding}, and Chinese needs UTF8")
        # Compiling a query takes longer than a page may.
        connection.execute("SET jit = off")
        connection.commit()

    def begin_writing(self, connection: Connection) -> None:
        """The driver begins a transaction by itself."""

    def exclude_others(self, connection: Connection) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(self._LOCK)))

    def upsert(self, into: Table) -> postgresql.Insert:
        return postgresql.insert(into)

    def append(self, connection: Connection, into: Table, rows: Rows) -> None:
        driver: Any = connection.connection.driver_connection
        load = f"COPY {into.name} FROM STDIN (FORMAT BINARY)"
        with driver.cursor() as cursor, cursor.copy(load) as copy:
            kinds = (each.type.compile(connection.dialect).split()[0] for each in into.c)
            copy.set_types([kind.lower() for kind in kinds])
            for row in rows:
                copy.write_row(row)

    def among(self, column: ColumnElement[Any], values: Collection[Any]) -> Condition:
        kind = Text() if column.type.python_type is str else column.type
        return column == any_(literal(list(values), postgresql.ARRAY(kind)))

    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition:
        return func.strpos(whole, part) > 0

    def has_characters(self, part: str) -> Condition:
        characters = func.string_to_array(reviews.c.words, null(), type_=postgresql.ARRAY(Text))
        return characters.contains(sorted(set(part)))

    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None:
        """The index is on the table."""

    def unindex_words(self, connection: Connection, which: Condition) -> None:
        """The index is on the table."""

    def drop_old_pages(self) -> None:
        """Autovacuum does."""

    def copy_mark(self) -> str:
        return ""
