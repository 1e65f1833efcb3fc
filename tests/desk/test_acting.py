"""Staff's steps, through the API."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from stack import Postgres, wait_until
from tests.conftest import skip_if_missing
from tests.desk.rig import Rig, act, complaint, ids
from tests.store.verdicts import deletion, verdict
from zhenping_files import read_reviews


def test_of_many_claims_on_two_replicas_one_wins(database_url, rig):
    replicas = [rig.open() for _ in range(2)]
    rig.send(*(complaint(f"r{number}") for number in range(3)))
    for review_id in ids(replicas[0]):
        with ThreadPoolExecutor(8) as threads:
            claims = [
                threads.submit(act, replicas[n % 2], review_id, "claim", f"p{n}") for n in range(8)
            ]
        answers = sorted((claim.result() for claim in claims), key=lambda each: each.status_code)
        assert [answer.status_code for answer in answers] == [200] + [409] * 7
        winner = answers[0].json()["assignee"]
        assert {each.json()["detail"] for each in answers[1:]} == {
            f"{winner} has claimed this alert."
        }


def test_decisions_become_labelled_reviews_and_a_confirmed_share(rig, tmp_path):
    desk = rig.open()
    assert desk.get("/api/stats").json()["confirmed_share"] is None
    rig.send(complaint("a", follow_up="售后不理人"), *map(complaint, ["b", "c/d", "gone", "open"]))
    assert act(desk, "a", "resolve", version="stale").json()["code"] == "review_changed"
    assert act(desk, "missing", "claim").status_code == 404
    assert [act(desk, "a", "claim").status_code for _ in range(2)] == [200, 200]
    assert [act(desk, "open", "claim", "").status_code for _ in range(2)] == [200, 409]
    for review_id in "a", "b", "gone":
        act(desk, review_id, "resolve", note="已退款").raise_for_status()
    act(desk, "c/d", "dismiss").raise_for_status()
    rig.send(deletion("gone"), verdict("b"))

    history = desk.get("/api/alerts/a").json()["history"]
    steps = [(each["step"], each["by"], each["note"]) for each in history]
    assert steps == [("claim", "ann", ""), ("resolve", "ann", "已退款")]
    assert desk.get("/api/stats").json()["confirmed_share"] == 0.75
    (tmp_path / "decisions.jsonl").write_bytes(desk.get("/api/decisions.jsonl").content)
    labelled = [row.fields for row in read_reviews(tmp_path / "decisions.jsonl")]
    assert [(each["text"], each["sentiment"], each["level"]) for each in labelled] == [
        ("习惯好评，不过开不了机\n售后不理人", "negative", "complaint"),
        ("习惯好评，不过开不了机", "negative", "complaint"),
        ("习惯好评，不过开不了机", "positive", "none"),
    ]


@pytest.mark.servers
def test_without_its_database_it_says_so_stays_live_and_still_scores():
    with skip_if_missing(), Postgres() as postgres, Rig(postgres.url) as rig:
        desk = rig.open()
        rig.send(complaint("r1"))
        act(desk, "r1", "claim").raise_for_status()
        postgres.stop(signal.SIGQUIT)
        assert [desk.get(path).status_code for path in ("/livez", "/readyz")] == [200, 503]
        for path in "/api/alerts", "/api/alerts.csv", "/api/shop", "/api/reviews.csv":
            assert desk.get(path).json()["code"] == "database_down"
        assert "暂时连不上数据库" in desk.get("/").text
        assert desk.post("/api/score", json={"text": "很好用"}).status_code == 200
        postgres.start()
        wait_until(lambda: desk.get("/readyz").is_success, "readiness")
        assert desk.get("/api/alerts/r1").json()["assignee"] == "ann"
