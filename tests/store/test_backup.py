"""Backup and restore, as docs/store.md gives them."""

import subprocess
import uuid

import psycopg
import pytest

from stack.postgres import postgres_program
from tests.consumer.shop import zhenping
from tests.store.verdicts import complaint, verdict
from zhenping_schemas.errors import ZhenpingError
from zhenping_store import CaseSelection, Selection, Store, StoreSettings
from zhenping_store.backup import back_up


def content(store):
    cases = store.cases.page(CaseSelection(), "call", 9)
    return store.reviews.page(Selection(q="漏")), cases, list(store.labels.scan(["decision"]))


def survives(url, back_up_and_restore):
    with Store(StoreSettings(database_url=url)) as store:
        store.add([complaint("r1"), verdict("r2")])
        store.steps.take(store.cases.of_review("r1").number, "resolve", "a", note="已补发")
        before, restored_url = content(store), back_up_and_restore()
    with Store(StoreSettings(database_url=restored_url)) as restored:
        assert content(restored) == before
        restored.add([complaint("r3")])
        restored.steps.take(restored.cases.of_review("r3").number, "claim", "a")
        assert restored.reviews.page(Selection(q="漏")).total == 2


def test_sqlite_is_backed_up_while_in_use(tmp_path, monkeypatch):
    def back_up_and_restore():
        done = zhenping("backup", tmp_path / "backup.db")
        assert done.returncode == 0, done.stderr
        return f"sqlite:///{tmp_path}/backup.db"

    monkeypatch.setenv("ZHENPING_DATABASE_URL", url := f"sqlite:///{tmp_path}/live.db")
    survives(url, back_up_and_restore)
    with pytest.raises(ZhenpingError, match="exists"):
        back_up(StoreSettings(database_url=url), tmp_path / "live.db")
    with pytest.raises(ZhenpingError, match="no database"):
        back_up(StoreSettings(database_url=f"{url}.typo"), tmp_path / "empty.db")


def test_postgresql_is_backed_up_with_its_own_tools(postgres_server, tmp_path):
    names = [f"t{uuid.uuid4().hex[:10]}" for _ in range(2)]
    live, empty = (f"{postgres_server.rpartition('/')[0]}/{name}" for name in names)

    def back_up_and_restore():
        dump = tmp_path / "zhenping.dump"
        subprocess.run([postgres_program("pg_dump"), "-Fc", "-f", dump, live], check=True)
        subprocess.run([postgres_program("pg_restore"), "-O", "-d", empty, dump], check=True)
        return empty

    with psycopg.connect(postgres_server, autocommit=True) as admin:
        for name in names:
            admin.execute(f"CREATE DATABASE {name}")
        survives(live, back_up_and_restore)
        for name in names:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
