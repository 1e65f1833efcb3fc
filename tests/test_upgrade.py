"""From release 0.1, really installed, to this checkout, on the same Kafka and Redis."""

import json
import os
import signal
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import httpx2
import pytest

from stack import Server, free_port, wait_until
from tests.consumer.shop import zhenping
from tests.desk.rig import Rig, act
from zhenping_alerts import AlertClient
from zhenping_alerts.connection import connect
from zhenping_desk.stream.upgrade import UPGRADE_DUE
from zhenping_runtime.kafka import Admin, open_producer

RELEASE = "a9dcc1a"
ROOT = Path(__file__).parents[1]
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
PRAISE = "质量很好，物流很快，非常满意"


@pytest.fixture
def old_release(tmp_path):
    """The start of a command line that runs it."""
    source, uv = tmp_path / "source", ROOT / "scripts/uv"
    archive = ["git", "-C", ROOT, "archive", "-o", tmp_path / "old.tar", RELEASE]
    if subprocess.run(archive, capture_output=True).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs git's history to {RELEASE}")
    with tarfile.open(tmp_path / "old.tar") as files:
        files.extractall(source, filter="data")
    subprocess.run([uv, "venv", "-q", "--python", sys.executable, tmp_path / "env"], check=True)
    install = [uv, "pip", "install", "-q", "--no-compile", "--python", tmp_path / "env/bin/python"]
    subprocess.run([*install, source], check=True)
    return ["env", "-u", "PYTHONPATH", str(tmp_path / "env/bin/zhenping")]


def publish(settings, **texts):
    """No text deletes the review."""
    messages = []
    for review_id, text in texts.items():
        row = {"review_id": review_id, "text": text or "", "rating": 5, "product_id": "p1"}
        event = {"op": "u", "after": row} if text else {"op": "d", "before": row}
        messages.append((settings.topic_input, review_id.encode(), json.dumps(event).encode(), []))
    with closing(open_producer(settings)) as producer:
        producer.write(messages)


def redis_keys(settings):
    with closing(connect(settings)) as redis:
        keys = redis.keys(f"{settings.redis_prefix}:*")
    return {key.decode().rpartition(":")[2] for key in keys} - {"lease"}


def queue(desk):
    return {each["review_id"]: each for each in desk.get("/api/alerts?status=all").json()["alerts"]}


def staffs_steps(case):
    fields = "action_id", "step", "by", "note"
    return [[step[name] for name in fields] for step in case["history"] if step["by"]]


def test_alerts_the_backlog_and_all_that_staff_did_are_there_afterwards(
    old_release, settings, service_env, monkeypatch, tmp_path
):
    def consume():
        subprocess.run([*old_release, "consume", "--until-idle"], check=True, capture_output=True)

    monkeypatch.setenv("ZHENPING_INPUT_FORMAT", "debezium")
    monkeypatch.setenv("ZHENPING_TOPIC_PARTITIONS", "2")
    names = "open claimed resolved dismissed reopened changed won deleted withdrawn mended later"
    with closing(Admin(settings)) as admin:
        admin.create(settings.topic_input, 2, {})
    publish(settings, content=PRAISE, **dict.fromkeys(names.split(), COMPLAINT))
    consume()

    port = free_port()
    server = Server([*old_release, "desk", "--port", str(port)], tmp_path / "log", "desk is open")
    server.start()
    try:
        with httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=60, trust_env=False) as old:
            wait_until(lambda: len(queue(old)) == 11, "the old queue")
            for review_id, steps in {
                "claimed": "claim release claim",
                "resolved": "claim resolve",
                "dismissed": "dismiss",
                "reopened": "resolve reopen",
                **dict.fromkeys(["changed", "won", "deleted", "mended"], "resolve"),
                "later": "claim",
            }.items():
                for step in steps.split():
                    act(old, review_id, step, "wang", note=f"{step} 的备注").raise_for_status()
            before = queue(old)
    finally:
        server.stop(signal.SIGTERM)
    # A claim that lost its race, and so never counted.
    lost = before["claimed"]["history"][-1] | {"action_id": "lost", "by": "bo"}
    with closing(open_producer(settings)) as producer:
        producer.write([(settings.topic_actions, b"claimed", json.dumps(lost).encode(), [])])
    publish(settings, open=COMPLAINT, changed=f"{COMPLAINT}，又坏了", won=PRAISE)
    publish(settings, deleted=None, withdrawn=PRAISE)
    consume()
    publish(settings, backlog=COMPLAINT, mended=PRAISE, later=f"{COMPLAINT}，还没修")

    assert {"cases", "reviews"} <= redis_keys(settings)
    done = zhenping("consume", "--until-idle")
    assert done.returncode == 0, done.stderr
    assert redis_keys(settings) == {"alerts", "events", "facets", "meta", "versions"}
    values = {name.removeprefix("ZHENPING_").lower(): v for name, v in service_env.items()}
    with Rig(os.environ["ZHENPING_DATABASE_URL"], **values) as rig:
        desk = rig.open(kafka=True)
        wait_until(lambda: not desk.desk.is_filling(), "the upgrade")
        after = queue(desk)
        assert {name: (c["status"], c["assignee"], c["buyer"]) for name, c in after.items()} == {
            "open": ("open", None, None),
            "claimed": ("claimed", "wang", None),
            "resolved": ("resolved", "wang", None),
            "dismissed": ("dismissed", "wang", None),
            "reopened": ("open", None, None),
            "changed": ("open", None, "changed"),
            "won": ("resolved", "wang", "won_over"),
            "deleted": ("resolved", "wang", "deleted"),
            "mended": ("resolved", "wang", "won_over"),
            "later": ("claimed", "wang", "changed"),
            "backlog": ("open", None, None),
        }
        for name in after.keys() & before.keys():
            assert staffs_steps(after[name]) == staffs_steps(before[name])
            assert after[name].keys() >= before[name].keys()
        for name in "open", "claimed", "resolved":
            assert after[name]["alert"]["text"] == COMPLAINT
            assert after[name]["alert"].keys() >= before[name]["alert"].keys()
            assert after[name]["version"] == before[name]["version"]
            assert after[name]["raised_at"][:23] == before[name]["raised_at"][:23]
        assert desk.get("/api/products/p1").json()["reviews"] == 12
        assert len(desk.get("/api/decisions.jsonl").text.splitlines()) >= 2
        assert {case.review_id for case in rig.store.cases.since(0, 99)} <= {"backlog", "later"}

        rig.store.intake.add([], {UPGRADE_DUE: True})
        wait_until(lambda: not desk.desk.is_filling(), "the upgrade again")
        assert queue(desk) == after

    in_redis = {alert.review_id for alert in AlertClient(settings).scan()}
    assert in_redis == after.keys() - {"won", "deleted", "mended"}
