import csv
import io
import json
import os
import resource
import shutil
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from python_calamine import CalamineWorkbook

import zhenping_cli
from zhenping_files import reader, xlsx

SAMPLES = Path(__file__).parents[1] / "files/samples"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
RISKY = ["=1+1 很好用", "+1 好", "-好", "@SUM(1)", " =2", "{=3}", "http://a.example", "<r>&</r>"]
ODD = ["a\x01b\r\nc", "_x0041_ 😀"]


@pytest.fixture
def score(run):
    return partial(run, "score")


@pytest.fixture
def risky_file(tmp_path):
    path = tmp_path / "risky.jsonl"
    numbered = enumerate(RISKY, 900000000000000001)
    rows = [{"id": number, "text": text, "sentiment": "mine"} for number, text in numbered]
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def verdicts(output):
    return [json.loads(line) for line in output.splitlines()]


def test_a_pipe_gets_one_verdict_a_line():
    command = [sys.executable, "-m", "zhenping_cli", "score", "-"]
    content = (SAMPLES / "excel_gbk.csv").read_bytes()
    scored = verdicts(subprocess.run(command, input=content, capture_output=True).stdout)
    assert [v["sentiment"] for v in scored] == [
        "positive",
        "negative",
        "negative",
        None,
        "positive",
    ]
    assert ["fake_positive" in v["flags"] for v in scored] == [False, True, False, False, False]
    assert scored[1]["extra"]["总打分数"] == "2000"


def test_help_imports_nothing_heavy():
    code = "import sys, zhenping_cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"pydantic", "numpy", "redis", "confluent_kafka"} & set(loaded)


def test_one_text_is_scored(score):
    [verdict] = verdicts(score("--text", COMPLAINT, "--rating", 5)[1])
    assert "fake_positive" in verdict["flags"]


def test_a_text_cannot_steer_the_terminal(score):
    text = "很好\x1b]0;x\x07\x9b2J\u202e用"
    for name in ("table", "jsonl"):
        _, output, _ = score("--text", text, "--format", name)
        assert "很好" in output
        assert not set("\x1b\x07\x9b\u202e") & set(output)


def test_csv_opens_rightly_in_excel(score, risky_file, tmp_path):
    score(risky_file, "-o", tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert [row["text"] for row in rows] == [f"'{text}" for text in RISKY[:5]] + RISKY[5:]
    assert (rows[0]["id"], rows[0]["sentiment"]) == ("900000000000000001\t", "mine")
    assert "zhenping_sentiment" in rows[0]
    assert verdicts(score(tmp_path / "out.csv")[1])[0]["review_id"] == "900000000000000001"


def test_a_workbook_holds_text_as_text(score, risky_file, tmp_path):
    score(risky_file, "-o", tmp_path / "out.xlsx")
    _, *rows = (
        CalamineWorkbook.from_path(tmp_path / "out.xlsx")
        .get_sheet_by_index(0, load_merged_cells=False)
        .to_python()
    )
    assert [row[1].strip() for row in rows] == [text.strip() for text in RISKY]
    assert rows[0][0] == "900000000000000001"
    sheet = zipfile.ZipFile(tmp_path / "out.xlsx").read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet and b"hyperlink" not in sheet


def test_a_key_that_comes_late_is_kept(score, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text('{"text": "ok"}\n' * 1000 + '{"text": "ok", "late": 1}')
    *_, last = csv.DictReader(io.StringIO(score(path, "--format", "csv")[1]))
    assert last["other_fields"] == '{"late":1}'


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_the_input_is_never_overwritten(score, tmp_path, link):
    source = Path(shutil.copy(SAMPLES / "clean.csv", tmp_path))
    link(tmp_path / "other.csv", source)
    status, _, messages = score(source, "-o", tmp_path / "other.csv")
    assert (status, source.read_bytes()) == (1, (SAMPLES / "clean.csv").read_bytes())
    assert "the output is the input file" in messages


def test_a_failed_run_leaves_the_old_output(score, tmp_path):
    (tmp_path / "out.csv").write_text("old")
    status, _, messages = score(
        SAMPLES / "clean.csv", "-o", tmp_path / "out.csv", "--model", SAMPLES
    )
    assert status == 1 and "not a bundle" in messages
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_bad_row_fails_the_run_only_if_strict_or_alone(score, tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("text,rating\ngood,5,more\ngood,5\n")
    status, output, messages = score(path)
    assert (status, [v["review_id"] for v in verdicts(output)]) == (0, ["2"])
    assert "row 1 (line 2): 3 cells" in messages
    assert score(path, "--strict")[0] == 1
    path.write_text("text,rating\ngood,5,more\n")
    assert score(path)[0] == 1


def test_workers_give_the_same_verdicts_in_the_same_order(score, monkeypatch):
    monkeypatch.setattr(reader, "_CHUNK_ROWS", 11)
    samples = Path(zhenping_cli.__file__).with_name("sample_reviews.jsonl")
    alone, together = (score(samples, "--jobs", jobs)[1] for jobs in (1, 2))
    assert alone == together
    assert [v["review_id"] for v in verdicts(together)] == [f"r{n:03}" for n in range(1, 301)]


def sheets(path):
    book = CalamineWorkbook.from_path(path)
    return [
        book.get_sheet_by_name(n, load_merged_cells=False).to_python() for n in book.sheet_names
    ]


def test_a_full_sheet_goes_on_in_the_next_with_every_character(score, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx, "SHEET_ROWS", 3)
    rows = [{"text": text} | {f"c{n}": n for n in range(30)} for text in [*ODD, "好" * 40_000]]
    (tmp_path / "in.json").write_text(json.dumps(rows))
    score(tmp_path / "in.json", "-o", tmp_path / "out.xlsx")
    [header, *first], [header_again, last] = sheets(tmp_path / "out.xlsx")
    assert ([row[0] for row in first], header) == (ODD, header_again)
    assert last[:31] == ["好" * 32_762 + "[cut]", *range(30)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_every_format_says_why_a_review_alerts(score, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    assert "Reviews scored: 5. Alerts: 1." in score(SAMPLES / "clean.csv", "-o", out)[2]
    row = list(reader.read_reviews(out))[1].fields
    assert (row["level"], row["alert"]) == ("complaint", "fake_positive")
    assert float(row["p_complaint"]) > 0.5 and "topics" in row


def test_the_threshold_decides_what_alerts(score):
    levels = [
        verdicts(score("--text", "还行，就是有点小", "--threshold", limit)[1])[0]["alert"]
        for limit in (0.0001, 1)
    ]
    assert levels == ["unrated", None]
    assert score("--text", "好", "--threshold", 0)[0] == 2


def test_a_shops_themes_reach_the_workers(score, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "_CHUNK_ROWS", 1)
    themes, reviews = tmp_path / "themes.toml", tmp_path / "in.csv"
    themes.write_text(
        '[themes."本店寿命"]\nreplaces = ["耐用性"]\n[watch]\nwords = ["两天"]', "utf-8"
    )
    reviews.write_text("text\n" + f"{COMPLAINT}\n" * 12, "utf-8")
    output = score(reviews, "--themes", themes, "--jobs", 2, "--format", "csv")[1]
    *_, last = csv.DictReader(io.StringIO(output))
    assert last["alert"] == "urgent"
    assert "本店寿命" in last["themes"] and "(本店寿命): " in last["opinions"]


def test_parquet_keeps_its_types(score, tmp_path):
    times = pyarrow.array([1777600000_123456789], pyarrow.timestamp("ns", "UTC"))
    table = pyarrow.table({"评论ID": [2**62], "评论": [COMPLAINT], "星级": [4.5], "时间": times})
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet")
    score(tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    [row] = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert (row["评论ID"], row["星级"], row["flags"]) == (2**62, 4.5, ["fake_positive"])
    assert row["时间"].isoformat() == "2026-05-01T01:46:40.123456+00:00"
    assert row["opinions"][0]["sentiment"] == "negative"


def test_parquet_without_its_extra_says_what_to_install(score, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    status, _, messages = score(SAMPLES / "clean.csv", "-o", tmp_path / "out.parquet")
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert "zhenping[parquet]" in messages


def scoring_into(out, **options):
    command = [sys.executable, "-m", "zhenping_cli", "score", "-", "-o", out]
    environment = os.environ | {"TMPDIR": str(out.parent)}
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=environment, **pipes, **options)


def test_sigterm_leaves_no_file(tmp_path):
    with scoring_into(tmp_path / "out.xlsx") as process:
        process.stdin.write(f"text\n{f'{COMPLAINT}{chr(10)}' * 3000}".encode())
        process.stdin.flush()
        while not list(tmp_path.iterdir()):
            assert process.poll() is None
            time.sleep(0.02)
        process.terminate()
    assert (process.returncode, list(tmp_path.iterdir())) == (143, [])


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_a_refused_write_leaves_no_file(tmp_path, suffix):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    with scoring_into(tmp_path / f"out.{suffix}", preexec_fn=limit) as process:
        _, messages = process.communicate((SAMPLES / "clean.csv").read_bytes())
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])
    assert messages.decode().endswith(f"out.{suffix}: File too large\n")
