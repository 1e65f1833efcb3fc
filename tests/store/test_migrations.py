"""A filled database of an earlier format opens with all that it held."""

import random
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import MetaData, select

from tests.store.plain_counts import check, fill
from tests.store.verdicts import complaint, deletion, on
from zhenping_store import CaseSelection, Selection, Store, StoreSettings
from zhenping_store.backup import back_up
from zhenping_store.database import VERSION_TABLE, Database, migrate


def copy_as_format_1(store, url):
    """Format 1 is the tables and columns that the first migration makes."""
    target, old, new = Database(StoreSettings(database_url=url)), MetaData(), MetaData()
    with store.database.reading() as source, target.as_it_is() as connection:
        target.dialect.begin_writing(connection)
        migrate(connection, 1)
        new.reflect(source, only=lambda name, _: not name.startswith("review_search"))
        old.reflect(connection, only=lambda name, _: name in new.tables and name != VERSION_TABLE)
        for name, table in old.tables.items():
            query = select(*new.tables[name].c[*table.c.keys()])
            if rows := source.execute(query).mappings().all():
                connection.execute(table.insert(), rows)
        words = source.execute(select(*new.tables["reviews"].c["id", "words"]))
        target.dialect.index_words(connection, words)
        connection.commit()
    target.dialect.engine.dispose()


@pytest.fixture
def earlier(tmp_path):
    with Store(StoreSettings(database_url=f"sqlite:///{tmp_path}/earlier.db")) as store:
        yield store


def test_format_1_opens_with_its_figures_cases_and_search(earlier, database_url):
    chance = random.Random(4)
    reviews = fill(earlier, chance)
    [first] = earlier.cases.page(CaseSelection(), "call", 1).alerts
    resolved = earlier.steps.take(first.number, "resolve", "ann", note="已补发")
    copy_as_format_1(earlier, database_url)

    with Store(StoreSettings(database_url=database_url)) as store:
        check(store, reviews, chance, 20)
        assert store.cases.get(first.number) == resolved
        assert store.reviews.page(Selection(q="漏")) == earlier.reviews.page(Selection(q="漏"))
        # What the migration added up can be taken away again.
        gone, new = reviews[::2], complaint("new", created_at=on(1), shop_id=None, variant=None)
        store.add([new, *(deletion(r["review_id"], shop_id=r["shop_id"]) for r in gone)])
        check(store, [new, *reviews[1::2]], chance, 10)


def test_the_search_of_format_1_forgets_what_is_masked(earlier, database_url, monkeypatch):
    with monkeypatch.context() as as_it_was:
        as_it_was.setattr("zhenping_store.rows.masked", str)
        earlier.add([complaint("r1", "漏水，打13812345678"), complaint("r2", "漏了5次")])
    assert earlier.reviews.page(Selection(q="5")).total == 2
    copy_as_format_1(earlier, database_url)

    with Store(StoreSettings(database_url=database_url)) as store:
        totals = [store.reviews.page(Selection(q=q)).total for q in ("1381", "5", "漏水", "漏")]
        assert totals == [0, 1, 1, 2]
        store.add([deletion("r1")])
        assert store.reviews.page(Selection(q="漏")).total == 1


def test_a_backup_before_an_upgrade_keeps_the_earlier_format(earlier, tmp_path):
    earlier.add([complaint("r1")])
    copy_as_format_1(earlier, url := f"sqlite:///{tmp_path}/live.db")
    back_up(StoreSettings(database_url=url), tmp_path / "backup.db")
    for name in "live.db", "backup.db":
        with closing(sqlite3.connect(tmp_path / name)) as file:
            assert file.execute(f"SELECT * FROM {VERSION_TABLE}").fetchall() == [("1",)]
