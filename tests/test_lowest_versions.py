"""The base product on the lowest version of each dependency that pyproject.toml allows."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from stack import free_port, wait_until
from tests.consumer.shop import CLIENTS, COMPLAINT
from tests.test_packaging import ROOT, UV, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

ZHENPING = "env/bin/zhenping"
SAMPLES = ROOT / "tests/files/samples"


@pytest.fixture(scope="module")
def lowest(tmp_path_factory):
    """A folder with that environment, and with reviews.csv."""
    folder = tmp_path_factory.mktemp("lowest")
    install = UV, "pip", "install", "--python", "env/bin/python"
    run(folder, UV, "venv", "--python", sys.executable, "env")
    # As requirements of a wheel they would not be direct, and uv would take the highest.
    # A floor needs a wheel, or it would need a compiler. jieba has none, and is plain Python.
    wheels = "--only-binary", ":all:", "--no-binary", "jieba"
    run(folder, *install, "--resolution", "lowest-direct", *wheels, "-r", ROOT / "pyproject.toml")
    run(folder, *install, "--no-deps", ROOT)
    rows = f"评价ID,评价内容,评分,商品ID\nr1,{COMPLAINT},5,p1\nr2,物流很快，非常满意,5,p1\n"
    (folder / "reviews.csv").write_text(rows, "utf-8")
    return folder


def test_score_gives_the_verdicts_of_the_locked_versions(lowest):
    for file in "reviews.csv", SAMPLES / "excel_gbk.csv", SAMPLES / "workbook.xlsx":
        run(lowest, ZHENPING, "score", file, "-o", "lowest.jsonl")
        locked = [sys.executable, "-m", "zhenping_cli", "score", file, "-o", "locked.jsonl"]
        subprocess.run(locked, cwd=lowest, check=True)
        ours, theirs = (
            [
                (verdict["review_id"], verdict["sentiment"], verdict["level"])
                for verdict in map(json.loads, (lowest / name).read_bytes().splitlines())
            ]
            for name in ("lowest.jsonl", "locked.jsonl")
        )
        assert ours == theirs != []


def test_report_writes_its_page(lowest):
    run(lowest, ZHENPING, "report", "reviews.csv", "-o", "report.html")
    assert "客服一直不理人" in (lowest / "report.html").read_text("utf-8")


def test_the_desk_serves_what_import_stored(lowest, database_url):
    run(lowest, ZHENPING, "import", "reviews.csv")
    port = free_port()

    def ask(path, body=None):
        headers = {"Content-Type": "application/json"}
        request = Request(
            f"http://127.0.0.1:{port}{path}", body and json.dumps(body).encode(), headers
        )
        with build_opener(ProxyHandler({})).open(request, timeout=60) as answer:
            return answer.read().decode()

    def is_ready():
        assert desk.poll() is None
        with suppress(OSError):
            return ask("/readyz")

    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = ZHENPING, "desk", "--no-kafka", "--port", str(port)
    with subprocess.Popen(command, cwd=lowest, env=environment) as desk:
        try:
            wait_until(is_ready, "the desk", 180)
            assert json.loads(ask("/api/reviews?q=%E5%9D%8F"))["total"] == 1
            [alert] = json.loads(ask("/api/alerts"))["alerts"]
            assert alert["review_id"] == "r1"
            assert "negative" in ask("/api/score", [{"review_id": "r3", "text": COMPLAINT}])
            for page in "/", "/products", "/docs":
                assert "<html" in ask(page)
            assert "/api/reviews" in json.loads(ask("/openapi.json"))["paths"]
        finally:
            desk.terminate()
    assert desk.returncode == 0


def test_the_demo_raises_alerts(lowest):
    assert "ALERT" in run(lowest, ZHENPING, "demo", "--once")


@pytest.mark.parametrize("client", CLIENTS)
def test_the_service_runs_on_real_servers(lowest, service_env, monkeypatch, client):
    monkeypatch.setenv("ZHENPING_KAFKA_CLIENT", client)
    monkeypatch.setenv("ZHENPING_KAFKA_COMPRESSION", "zstd")
    for command in "publish reviews.csv", "check", "consume --until-idle":
        run(lowest, ZHENPING, *command.split())
    assert json.loads(run(lowest, ZHENPING, "alerts", "list", "--json"))["review_id"] == "r1"
