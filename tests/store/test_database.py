import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from pydantic import ValidationError
from sqlalchemy import inspect

from stack import free_port
from tests.store.verdicts import complaint, deletion, on, verdict
from zhenping_schemas.versions import Source
from zhenping_store import Label, Selection, Store, StoreSettings, StoreUnavailable, WrongDatabase
from zhenping_store.rows import prepare
from zhenping_store.sessions import Session
from zhenping_store.tables import metadata


def test_the_migrations_make_the_tables_that_the_code_expects(store):
    def is_declared(name, *_):
        return not (name or "").startswith(("review_search", "zhenping_version"))

    with store.database.reading() as connection:
        options = {"include_name": is_declared, "compare_type": True}
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, metadata) == []
        # Alembic compares no primary keys, and rows are appended by the order of their columns.
        stored = inspect(connection)
        for name, table in metadata.tables.items():
            assert [each["name"] for each in stored.get_columns(name)] == table.c.keys()
            key = stored.get_pk_constraint(name)["constrained_columns"]
            assert key == table.primary_key.columns.keys()


def test_replicas_may_start_together_on_an_empty_database(database_url):
    def start(number):
        with Store(StoreSettings(database_url=database_url)) as store:
            return store.add([verdict(f"r{number}")]).new

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(start, range(4))) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("UPDATE zhenping_version SET version_num = '99'", "later release"),
        ("DROP TABLE zhenping_version", "another program's table"),
    ],
)
def test_a_database_that_is_not_this_releases_is_refused(store, change, message):
    with store.database.writing() as connection:
        connection.exec_driver_sql(change)
    with Store(store.settings) as again, pytest.raises(WrongDatabase, match=message):
        again.add([])


def test_a_bad_address_is_named_without_its_password(tmp_path):
    down = StoreSettings(database_url=f"postgresql://u:hush@127.0.0.1:{free_port()}/d")
    with pytest.raises(StoreUnavailable, match="ZHENPING_DATABASE_URL") as failure:
        Store(down).add([])
    assert "hush" not in str(failure.value)
    for url in "mysql://u:hush@host/d", "postgresql://u:a@hush@host/d", "sqlite://", "shop.db":
        with pytest.raises(ValidationError, match="sqlite:///FILE") as refusal:
            StoreSettings(database_url=url)
        assert "hush" not in str(refusal.value)
    (tmp_path / "x.csv").write_text("评价内容\n" * 100)
    with pytest.raises(WrongDatabase, match="not a database"):
        Store(StoreSettings(database_url=f"sqlite:///{tmp_path}/x.csv")).add([])


def test_a_postgresql_database_that_cannot_hold_chinese_is_refused(postgres_server):
    name = f"t{uuid.uuid4().hex[:10]}"
    with psycopg.connect(postgres_server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name} ENCODING SQL_ASCII TEMPLATE template0")
        settings = StoreSettings(database_url=f"{postgres_server.rpartition('/')[0]}/{name}")
        with Store(settings) as store, pytest.raises(WrongDatabase, match="needs UTF8"):
            store.add([])
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def test_an_older_version_that_comes_late_changes_nothing(store):
    def send(offset, said):
        source = Source("reviews", 0, offset, 1000 - offset, "id")
        return store.intake.add([prepare(said, source, store.settings.time_zone)])

    send(1, verdict("r1"))
    send(3, verdict("r1"))
    assert send(2, complaint("r1")).unchanged == 1
    send(5, deletion("r1"))
    assert send(4, complaint("r1")).unchanged == 1
    assert store.reviews.get("r1") is None
    assert send(6, complaint("r1")).raised == 1


def test_a_file_that_comes_again_undoes_no_later_edit(store):
    may = [verdict("r1"), complaint("r2")]
    store.importing("may").add(may)
    store.importing("june").add([complaint("r1")])
    assert store.importing("may").add(may).unchanged == 2
    assert store.reviews.get("r1").level == "complaint"


def test_an_old_export_that_comes_last_takes_back_no_follow_up_and_no_deletion(store):
    store.add(
        [complaint("r1", "很好用", follow_up="漏水了"), deletion("r2"), verdict("r3", "好\n快")]
    )
    added = store.add([verdict("r1", "很好用"), verdict("r2"), verdict("r3", "好")])
    assert (added.unchanged, added.changed) == (2, 1)
    assert store.cases.of_review("r1").alert.follow_up == "漏水了"
    assert store.reviews.get("r2") is None


def test_a_file_that_is_read_with_other_columns_replaces_its_first_reading(store):
    def read(digest, *verdicts):
        importing = store.importing(digest)
        importing.add(verdicts)
        return importing.finish()

    read("may", complaint("a1"), complaint("a2"), verdict("r3", follow_up="商家回复"))
    read("june", verdict("r4"))
    store.steps.take(store.cases.of_review("a1").number, "claim", "ann")
    assert read("may", complaint("b1"), complaint("b2"), verdict("r3")).replaced == 2
    kept = {each.review_id: each.follow_up for each in store.reviews.page(Selection()).reviews}
    assert kept == dict.fromkeys(["b1", "b2", "r3", "r4"])
    assert store.figures.counts(Selection()).reviews == 4
    assert (store.cases.of_review("a1").status, store.cases.of_review("a2")) == ("withdrawn", None)


def test_a_deleted_text_is_in_no_table_and_no_file(store):
    store.add([complaint("r1", "洗衣机把狗吓跑了"), verdict("r2")])
    store.steps.take(store.cases.of_review("r1").number, "resolve", "a")
    store.add([deletion("r1")])
    assert store.reviews.page(Selection(q="狗")).total == 0
    with store.database.reading() as connection:
        cells = [
            c for t in metadata.sorted_tables for r in connection.execute(t.select()) for c in r
        ]
    stored = b"".join(c if isinstance(c, bytes) else str(c).encode() for c in cells)
    if (url := store.settings.database()).drivername == "sqlite":
        path = Path(url.database)
        stored += b"".join(each.read_bytes() for each in path.parent.glob(f"{path.name}*"))
    assert "很好用".encode() in stored
    assert "吓跑".encode() not in stored


def test_any_text_and_any_id_can_be_stored(store):
    odd = "a\0'\\\t\n%😀" + "𠀀" * 248
    store.add([complaint(odd, "坏\0了\\N", shop_id=odd, product_id=odd, order_id=odd, variant=odd)])
    case = store.steps.take(store.cases.of_review(odd).number, "resolve", "a", note=odd)
    assert case.alert.text == "坏\0了\\N"
    assert store.reviews.page(Selection(q="\0了", product_id=odd)).total == 1


def test_the_days_follow_a_change_of_time_zone(store):
    store.add([complaint("r1", created_at=on(2, 20))])
    store.keep_up()
    with Store(StoreSettings(**dict(store.settings) | {"time_zone": "UTC"})) as moved:
        moved.keep_up()
        day = Selection(start=date(2026, 5, 2), end=date(2026, 5, 2))
        assert (
            moved.figures.counts(day).reviews == moved.mentions.counts("theme", day)[0].reviews == 1
        )


def test_sessions_and_marks_end(store):
    secret = store.sessions.begin(Session("a", "token"), timedelta(hours=1))
    assert store.sessions.get(secret) == ("a", "token")
    assert [store.marks.take("lease", who, 60) for who in "aba"] == [True, False, True]
    later = store.database.now() + timedelta(hours=2)
    store.database.now = lambda: later
    assert store.sessions.get(secret) is store.marks.get("lease") is None
    assert store.marks.take("lease", "b", 60)


def test_a_label_that_was_asked_for_waits_until_it_is_given(store):
    asked = [Label(review_id=f"r{n}", source="teach", text="一般") for n in range(2)]
    store.labels.ask(asked)
    store.labels.put(store.labels.waiting()[0].model_copy(update={"level": "remark"}))
    store.labels.ask(asked)
    assert store.labels.progress() == {"teach": (1, 2)}
    assert [label.review_id for label in store.labels.waiting(9)] == ["r1"]


def test_a_tombstone_deletes_the_only_review_of_its_id(store):
    store.add([verdict("r1", shop_id="a"), verdict("r2", shop_id="a"), verdict("r2", shop_id="b")])
    store.add([verdict("r3", shop_id="a"), deletion("r3"), deletion("r1"), deletion("r2")])
    assert [each.review_id for each in store.reviews.page(Selection()).reviews] == ["r2", "r2"]


def test_a_review_from_before_shops_gives_way_to_its_version_with_one(store):
    old = Source("reviews.scored", 0, 0, -1000)
    store.intake.add([prepare(complaint("r1"), old, store.settings.time_zone)])
    store.steps.take(store.cases.of_review("r1").number, "claim", "a")
    store.add([complaint("r1", shop_id="s", follow_up="还在漏")])
    assert store.figures.counts(Selection()).reviews == 1
    assert store.cases.of_review("r1", "s").assignee == "a"
