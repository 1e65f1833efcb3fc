from datetime import date, timedelta
from pathlib import Path

from zhenping_cli.settings import load_settings
from zhenping_store import CaseSelection, Selection, Store

SAMPLES = Path(__file__).parents[1] / "files/samples"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"


def test_files_are_imported_once_and_a_bad_one_is_named(run, store):
    first = run("import", SAMPLES / "clean.csv", SAMPLES / "excel_gbk.csv")
    assert first.returncode == 0, first.stderr
    assert "clean.csv: 5 new" in first.stderr and "excel_gbk.csv: 0 new" in first.stderr
    case = store.cases.of_review("900000000000000002")
    store.steps.take(case.number, "resolve", "a")
    before = store.reviews.page(Selection()), store.cases.page(CaseSelection(), "call", 9)

    again = run("import", SAMPLES / "clean.csv", SAMPLES / "no_text_column.csv")
    assert again.returncode == 1 and "Traceback" not in again.stderr
    assert "0 new, 0 changed, 5 already there" in again.stderr
    assert "no_text_column.csv" in again.stderr
    assert (store.reviews.page(Selection()), store.cases.page(CaseSelection(), "call", 9)) == before


def test_corrected_columns_double_no_review_and_others_pass_through(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHENPING_PASS_THROUGH", '["仓库"]')
    (path := tmp_path / "a.csv").write_text("评论内容,满意,仓库\n很好用,5,华东\n", encoding="utf-8")
    assert "No stars were found" in run("import", path).stderr
    assert "They replace 1 " in run("import", path, "--column", "rating=满意").stderr
    with Store(load_settings()) as store:
        [review] = store.reviews.page(Selection()).reviews
    assert (review.rating, review.extra) == (5, {"仓库": "华东"})


def test_an_old_follow_up_is_backlog_and_a_new_one_is_not(run, store, tmp_path):
    written, old, new = (date.today() - timedelta(days) for days in (90, 60, 1))
    rows = [f"{name},5,{written},很好,{COMPLAINT},{day}" for name, day in (("a", old), ("b", new))]
    (path := tmp_path / "a.csv").write_text(
        "\n".join(["评论ID,评分,评论时间,评论内容,追评内容,追评时间", *rows]), "utf-8"
    )
    run("import", path)
    assert [store.cases.of_review(name).backlog for name in "ab"] == [True, False]


def test_strict_fails_only_after_every_file_is_in(run, store, tmp_path):
    (flawed := tmp_path / "a.csv").write_text("text,rating\ngood,5,more\ngood,5\n")
    assert run("import", "--strict", flawed, SAMPLES / "clean.csv").returncode == 1
    assert store.figures.total(Selection()) == 6
