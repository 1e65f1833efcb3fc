"""What keeps the store right as time passes: retention, and the days of the time zone."""

from collections.abc import Callable
from datetime import timedelta

from sqlalchemy import Connection, select

from zhenping_store import rollups
from zhenping_store.cases import raising
from zhenping_store.columns import day_start, milliseconds
from zhenping_store.database import Database
from zhenping_store.intake import remove
from zhenping_store.labels import forget_decisions
from zhenping_store.tables import deletions, mentions, review_days, reviews

# Short transactions, which keep no step of staff's waiting.
_BATCH = 2000


def keep_up(database: Database, goes_on: Callable[[], bool] = lambda: True) -> int:
    """Returns how many reviews had reached the end of their retention."""
    keep = timedelta(days=database.settings.review_retention_days)
    oldest, expired = milliseconds(database.now() - keep), 0
    while goes_on() and (count := _expire_some(database, oldest)):
        expired += count
    with database.writing_alone() as connection:
        connection.execute(deletions.delete().where(deletions.c.arrived < oldest))
        rollups.drop_empty_rows(connection)
        _follow_time_zone(database, connection)
    if expired:
        database.drop_old_pages()
    return expired


def _expire_some(database: Database, oldest: int) -> int:
    first = select(reviews.c.id, reviews.c.arrived, reviews.c.shop_id, reviews.c.review_id)
    with database.writing_alone() as connection:
        rows = connection.execute(first.order_by(reviews.c.id).limit(_BATCH))
        old = [row for row in rows if row.arrived < oldest]
        remove(database, connection, [row.id for row in old])
        keys = [(row.shop_id, row.review_id) for row in old]
        raising.expire(database, connection, keys, database.now())
        forget_decisions(connection, keys)
    return len(old)


def _follow_time_zone(database: Database, connection: Connection) -> None:
    zone = database.settings.time_zone
    before = database.fact(connection, "time_zone")
    if before not in (None, zone.key):
        days = connection.scalars(select(review_days.c.day).where(review_days.c.day > 0).distinct())
        # No two zones are more than two dates apart.
        for day in {near for each in days for near in range(each - 2, each + 3)}:
            span = max(1, day_start(day, zone)), day_start(day + 1, zone) - 1
            connection.execute(
                reviews.update().where(reviews.c.written.between(*span)), {"day": day}
            )
            ids = select(reviews.c.id).where(reviews.c.written.between(*span))
            connection.execute(mentions.update().where(mentions.c.id.in_(ids)), {"day": day})
        rollups.rebuild(connection, database.dialect)
    database.set_fact(connection, "time_zone", zone.key)
