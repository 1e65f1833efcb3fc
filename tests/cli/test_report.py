import subprocess
import sys
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "files/samples"


def report(folder, *arguments):
    command = [sys.executable, "-m", "zhenping_cli", "report", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_file_with_only_texts_gets_a_page_beside_the_user(tmp_path):
    (tmp_path / "评论.csv").write_text("评论\n<script>很好用\n", encoding="gbk")
    done = report(tmp_path, "评论.csv")
    assert done.returncode == 0
    assert "评论.report.html" in done.stderr and "--column product_id=NAME" in done.stderr
    page = (tmp_path / "评论.report.html").read_text(encoding="utf-8")
    assert "评论报告：评论.csv" in page and "<script" not in page


@pytest.mark.parametrize("name", ["no_text_column.csv", "missing.csv"])
def test_a_file_that_cannot_be_read_leaves_no_report(tmp_path, name):
    done = report(tmp_path, SAMPLES / name)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert name in done.stderr and "Traceback" not in done.stderr


def test_the_service_and_score_load_nothing_of_the_web():
    program = (
        "import sys, zhenping_cli.main, zhenping_files.file_scoring, zhenping_consumer.service;"
        "print(*{'fastapi', 'starlette', 'uvicorn', 'jinja2'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
