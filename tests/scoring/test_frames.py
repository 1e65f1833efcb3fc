import pickle
import re
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import narwhals as nw
import pandas
import polars
import pyarrow
import pytest

from zhenping import Scorer, Verdict, frames
from zhenping.bundle import DEFAULT_BUNDLE
from zhenping.frames import UnreadableCellsWarning

COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
PRAISE = "物流很快，包装严实，非常满意"
KINDS = pytest.mark.parametrize(
    "kind", [pandas.DataFrame, polars.DataFrame, pyarrow.table], ids=["pandas", "polars", "arrow"]
)


def column(frame, name):
    series = nw.from_native(frame)[name]
    return [None if null else v for v, null in zip(series.to_list(), series.is_null(), strict=True)]


@KINDS
def test_a_table_gets_the_verdicts_that_a_list_does(scorer, sample_texts, kind, monkeypatch):
    monkeypatch.setattr(frames, "_ROWS_AT_ONCE", 7)
    texts = [*[""] * 7, *sample_texts[:30]]
    given = kind({"text": texts})
    scored = scorer.score_frame(given)
    assert type(scored) is type(given)
    names = set(Verdict.model_fields) - {"extra"}
    assert set(nw.from_native(scored).columns) == names
    rows = zip(*(column(scored, name) for name in names), strict=True)
    assert [Verdict(**dict(zip(names, row, strict=True))) for row in rows] == scorer.score(texts)


@KINDS
def test_the_callers_columns_are_all_kept(scorer, kind):
    given = {
        "评论": [COMPLAINT, PRAISE, None],
        "rating": [4.5, None, 5.0],
        "时间": [datetime(2026, 5, 1, 9), None, None],
        "sentiment": [1, 2, 3],
    }
    scored = scorer.score_frame(kind(given), columns={"text": "评论", "created_at": "时间"})
    assert column(scored, "alert") == ["fake_positive", None, None]
    assert column(scored, "sentiment") == ["negative", "positive", None]
    assert column(scored, "input_sentiment") == [1, 2, 3]
    assert column(scored, "rating") == [4.5, None, 5.0]
    assert column(scored, "created_at")[0].isoformat() == "2026-05-01T01:00:00+00:00"


@KINDS
def test_no_cell_costs_the_table_its_verdicts(scorer, kind):
    given = kind({"text": [COMPLAINT, "长" * 100_001], "rating": ["many", "5星"]})
    with pytest.warns(UnreadableCellsWarning, match="1 in rating, 1 in text"):
        scored = scorer.score_frame(given)
    assert column(scored, "alert") == ["unrated", None]
    assert column(scored, "flags")[1] == ["unreadable"]


@KINDS
def test_an_empty_table_gets_the_columns(scorer, kind):
    scored = nw.from_native(scorer.score_frame(kind({"text": [PRAISE]})[:0]))
    assert (len(scored), "level" in scored.columns) == (0, True)


@KINDS
def test_a_table_is_never_scored_by_its_column_names(scorer, kind):
    given = kind({"评论": [PRAISE]})
    with pytest.raises(TypeError, match="score_frame"):
        scorer.score(given)
    with pytest.raises(ValueError, match=r"no column 'text'. Its columns are \['评论'\]"):
        scorer.score_frame(given)


def test_pandas_keeps_its_index(scorer):
    given = pandas.DataFrame({"text": [COMPLAINT, PRAISE], 0: [1, 2]}, index=["b", "b"])
    scored = scorer.score_frame(given)
    assert list(scored["sentiment"].items()) == [("b", "negative"), ("b", "positive")]
    assert list(given.columns) == ["text", 0]


def test_a_scorer_pickles_with_its_files_and_its_settings(tmp_path):
    shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")
    themes = tmp_path / "bundle/themes.toml"
    themes.write_text('[themes."小夜灯"]\ntopic = "usability"\nwords = ["夜灯"]', "utf-8")
    scorer = Scorer(tmp_path / "bundle", themes=themes, threshold=0.3, alert_on="complaint")
    shutil.rmtree(tmp_path / "bundle")
    copy = pickle.loads(pickle.dumps(scorer))
    assert (copy.threshold, copy.score([COMPLAINT])[0].alert) == (0.3, "complaint")
    assert "小夜灯" in copy.themes.by_name


def test_scoring_imports_no_table_library():
    code = "import sys, zhenping; zhenping.Scorer().score(['好']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"narwhals", "pandas", "polars", "pyarrow", "pyspark"} & set(loaded)


def test_the_manuals_example_runs():
    page = (Path(__file__).parents[2] / "docs/tables.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
