"""All that differs between SQLite and PostgreSQL."""

import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import (
    URL,
    Column,
    ColumnElement,
    Connection,
    Engine,
    FromClause,
    Integer,
    MetaData,
    Select,
    Table,
    Text,
    any_,
    cast,
    column,
    create_engine,
    event,
    func,
    literal,
    literal_column,
    null,
    select,
    table,
    true,
)
from sqlalchemy.dialects import postgresql, sqlite

from zhenping_store.errors import WrongDatabase
from zhenping_store.tables import reviews

Condition = ColumnElement[bool]
Query = Select[*tuple[Any, ...]]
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
    def reused(self, connection: Connection, query: Query) -> AbstractContextManager[FromClause]:
        """A query's rows, for several statements of one transaction to read."""

    @abstractmethod
    def first_of_month(self, day: ColumnElement[int]) -> ColumnElement[int]:
        """Both are ordinals."""

    @abstractmethod
    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition: ...

    @abstractmethod
    def has_characters(self, part: str) -> Condition:
        """Reviews with each of these characters, from the search index.

        Chinese has no spaces and many words of one or two characters, so the index is of single
        characters. `contains` then checks their order.
        """

    @abstractmethod
    def count_with(self, character: str) -> Query:
        """How many reviews have this one character, which leaves no order to check."""

    @abstractmethod
    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None: ...

    @abstractmethod
    def unindex_words(self, connection: Connection, which: Condition) -> None: ...

    @abstractmethod
    def drop_old_pages(self, connection: Connection) -> None:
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

    @contextmanager
    def reused(self, connection: Connection, query: Query) -> Iterator[FromClause]:
        # It groups by sorting, which is too slow to do twice.
        columns = (Column(each.name, each.type) for each in query.selected_columns)
        rows = Table("reused", MetaData(), *columns, prefixes=["TEMPORARY"])
        rows.create(connection)
        connection.execute(rows.insert().from_select(rows.c.keys(), query))
        yield rows
        rows.drop(connection)

    def first_of_month(self, day: ColumnElement[int]) -> ColumnElement[int]:
        julian_day = day + literal_column("1721425")
        return day + literal_column("1") - func.strftime(literal_column("'%d'"), julian_day)

    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition:
        return func.instr(whole, part) > 0

    def has_characters(self, part: str) -> Condition:
        wanted = self._terms(part)
        # A join stops at a limit, where IN would first list every match. The sum keeps the planner
        # from asking the index about one review at a time.
        index = self._search.c
        found = index.review_search.match(wanted) & (reviews.c.id == index.rowid + 0)
        return found if wanted else true()

    def count_with(self, character: str) -> Query:
        if wanted := self._terms(character):
            return select(func.count()).where(self._search.c.review_search.match(wanted))
        return select(func.count()).where(self.contains(reviews.c.words, character))

    @staticmethod
    def _terms(part: str) -> str:
        """The index leaves out ASCII signs and spaces."""
        return " ".join(f'"{each}"' for each in set(part) if each.isalnum() or not each.isascii())

    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None:
        if rows := [(number, _spaced(text)) for number, text in words if text]:
            add = "INSERT INTO review_search (rowid, characters) VALUES (?, ?)"
            connection.exec_driver_sql(add, rows)

    def unindex_words(self, connection: Connection, which: Condition) -> None:
        words = connection.execute(select(reviews.c.id, reviews.c.words).where(which))
        if rows := [("delete", number, _spaced(text)) for number, text in words if text]:
            remove = "INSERT INTO review_search (review_search, rowid, characters) VALUES (?, ?, ?)"
            connection.exec_driver_sql(remove, rows)

    def drop_old_pages(self, connection: Connection) -> None:
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def copy_mark(self) -> str:
        return f"-{Path(self.engine.url.database or '').stat().st_ino}"


def _spaced(text: str) -> str:
    """Each character becomes a word. It is several times as fast as `join`."""
    return text.replace("", " ")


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
        # With the default 4 MB, a search of millions forgets its rows and reads whole pages again.
        connection.execute("SET work_mem = '32MB'")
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

    def reused(self, connection: Connection, query: Query) -> AbstractContextManager[FromClause]:
        return nullcontext(query.subquery())

    def first_of_month(self, day: ColumnElement[int]) -> ColumnElement[int]:
        when: ColumnElement[Any] = literal_column("DATE '0001-01-01'") + (day - literal_column("1"))
        into = cast(func.date_part(literal_column("'day'"), when), Integer)
        return day + literal_column("1") - into

    def contains(self, whole: ColumnElement[str], part: ColumnElement[str] | str) -> Condition:
        return func.strpos(whole, part) > 0

    def has_characters(self, part: str) -> Condition:
        characters = func.string_to_array(reviews.c.words, null(), type_=postgresql.ARRAY(Text))
        return characters.contains(sorted(set(part)))

    def count_with(self, character: str) -> Query:
        return select(func.count()).where(self.has_characters(character))

    def index_words(self, connection: Connection, words: Iterable[tuple[int, str]]) -> None:
        """The index is on the table."""

    def unindex_words(self, connection: Connection, which: Condition) -> None:
        """The index is on the table."""

    def drop_old_pages(self, connection: Connection) -> None:
        """Autovacuum does."""

    def copy_mark(self) -> str:
        return ""
