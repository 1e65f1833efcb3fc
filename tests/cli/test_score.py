import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from zhenping_cli import file_scoring
from zhenping_cli.main import main
from zhenping_files import reader

SAMPLES = Path(__file__).parent / "files/samples"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
RISKY = ["=1+1 很好用", "+1 好", "-好", "@SUM(1)", " =2", "{=3}", "http://a.example", "<r>&</r>"]


@pytest.fixture
def score(monkeypatch, capsys):
    """Runs the command in this process. Gives its status, output and messages."""

    def score(*arguments):
        monkeypatch.setattr(sys, "argv", ["zhenping", "score", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return score


@pytest.fixture
def risky_file(tmp_path):
    path = tmp_path / "risky.jsonl"
    rows = [{"id": 900000000000000001, "text": text, "sentiment": "mine"} for text in RISKY]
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
    path.write_text("text,rating\ngood,9\ngood,5\n")
    status, output, messages = score(path)
    assert (status, [v["review_id"] for v in verdicts(output)]) == (0, ["2"])
    assert "row 1 (line 2): rating" in messages
    assert score(path, "--strict")[0] == 1
    path.write_text("text,rating\ngood,9\n")
    assert score(path)[0] == 1


def test_workers_give_the_same_verdicts_in_the_same_order(score, monkeypatch):
    monkeypatch.setattr(reader, "_CHUNK_ROWS", 11)
    samples = Path(file_scoring.__file__).with_name("sample_reviews.jsonl")
    alone, together = (score(samples, "--jobs", jobs)[1] for jobs in (1, 2))
    assert alone == together
    assert [v["review_id"] for v in verdicts(together)] == [f"r{n:03}" for n in range(1, 301)]
