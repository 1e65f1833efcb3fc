import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "files/samples"


@pytest.fixture
def report(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return partial(run, "report")


def test_a_file_with_only_texts_gets_a_page_beside_the_user(report, tmp_path):
    (tmp_path / "评论.csv").write_text("评论\n<script>很好用\n", encoding="gbk")
    done = report("评论.csv")
    assert done.returncode == 0
    assert "评论.report.html" in done.stderr and "--column product_id=NAME" in done.stderr
    page = (tmp_path / "评论.report.html").read_text(encoding="utf-8")
    assert "评论报告：评论.csv" in page and "<script" not in page


def test_overlapping_files_give_one_report_of_a_period_with_its_alerts(report, tmp_path):
    header, broken = (
        "评论内容,评分,评论时间,订单号\n",
        "用了两天就坏了&hellip;太失望了13812345678,5",
    )
    both = f"{broken},2026-05-31 23:30,order-of-may\n"
    (tmp_path / "a.csv").write_text(f"{header}{broken},2026-04-30,order-of-april\n{both}")
    (tmp_path / "b.csv").write_text(f"{header}{both}很好用，非常满意,4,2026-05-02,o3\n")
    period = ["--from", "2026-05-01", "--to", "2026-05-31"]
    page = report("a.csv", "b.csv", *period, "--language", "en", "-o", "-").stdout
    assert "Review report: a.csv, b.csv" in page and ">4.50<" in page
    assert page.count("order-of-may") == 1 and "order-of-april" not in page
    assert "12345678" not in page and "hellip" not in page

    done = report("a.csv", "--from", "2027-01-01")
    assert done.returncode == 1 and "They run from 2026-04-30 to 2026-05-31" in done.stderr
    assert not list(tmp_path.glob("*.html"))


@pytest.mark.parametrize("name", ["no_text_column.csv", "missing.csv"])
def test_a_file_that_cannot_be_read_leaves_no_report(report, tmp_path, name):
    done = report(SAMPLES / name)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert name in done.stderr and "Traceback" not in done.stderr


def test_the_service_and_score_load_nothing_of_the_web():
    program = (
        "import sys, zhenping_cli.main, zhenping_files.file_scoring, zhenping_consumer.service;"
        "import zhenping_cli.settings as settings; settings.load_settings();"
        "print(*{'fastapi', 'starlette', 'uvicorn', 'jinja2', 'sqlalchemy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"
