from pathlib import Path

from tests.consumer.shop import zhenping
from zhenping_store import CaseSelection, Selection

SAMPLES = Path(__file__).parents[1] / "files/samples"


def test_files_are_imported_once_and_a_bad_one_is_named(store):
    first = zhenping("import", SAMPLES / "clean.csv", SAMPLES / "excel_gbk.csv")
    assert first.returncode == 0, first.stderr
    assert "clean.csv: 5 new" in first.stderr and "excel_gbk.csv: 0 new" in first.stderr
    case = store.cases.of_review("900000000000000002")
    store.steps.take(case.number, "resolve", "a")
    before = store.reviews.page(Selection()), store.cases.page(CaseSelection(), "call", 9)

    again = zhenping("import", SAMPLES / "clean.csv", SAMPLES / "no_text_column.csv")
    assert again.returncode == 1 and "Traceback" not in again.stderr
    assert "0 new, 0 changed, 5 already there" in again.stderr
    assert "no_text_column.csv" in again.stderr
    assert (store.reviews.page(Selection()), store.cases.page(CaseSelection(), "call", 9)) == before
