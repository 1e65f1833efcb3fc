"""Small named values that the desk's replicas share, such as whose turn it is."""

from datetime import datetime, timedelta

from sqlalchemy import or_, select

from zhenping_store.database import Database
from zhenping_store.dialects import Condition
from zhenping_store.tables import marks


class Marks:
    """A mark with `seconds` ends by itself."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, name: str) -> str | None:
        stands = or_(marks.c.ends_at.is_(None), marks.c.ends_at > self._database.now())
        query = select(marks.c.value).where(marks.c.name == name, stands)
        with self._database.reading() as connection:
            value: str | None = connection.scalar(query)
        return value

    def set(self, name: str, value: str = "", seconds: float | None = None) -> None:
        self._write(name, value, seconds, None)

    def take(self, name: str, holder: str, seconds: float | None = None) -> bool:
        """Sets a mark unless another holder has it. Its own holder renews it, as for a lease."""
        is_free = or_(marks.c.value == holder, marks.c.ends_at <= self._database.now())
        return self._write(name, holder, seconds, is_free)

    def drop(self, name: str, holder: str | None = None) -> None:
        mark = marks.delete().where(marks.c.name == name)
        with self._database.writing() as connection:
            connection.execute(mark if holder is None else mark.where(marks.c.value == holder))

    def drop_ended(self) -> None:
        with self._database.writing() as connection:
            connection.execute(marks.delete().where(marks.c.ends_at <= self._database.now()))

    def _write(self, name: str, value: str, seconds: float | None, only: Condition | None) -> bool:
        ends_at: datetime | None = None
        if seconds is not None:
            ends_at = self._database.now() + timedelta(seconds=seconds)
        row = {"value": value, "ends_at": ends_at}
        add = self._database.dialect.upsert(marks).values(name=name, **row)
        add = add.on_conflict_do_update(index_elements=["name"], set_=row, where=only)
        with self._database.writing() as connection:
            return connection.execute(add.returning(marks.c.name)).first() is not None
