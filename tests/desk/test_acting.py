"""Staff's steps, through real Kafka and Redis."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from stack import Redis, wait_until
from tests.alerts.samples import withdrawal
from tests.conftest import skip_if_missing
from tests.desk.rig import Rig, act, complaint, ids, wait_for_alerts
from tests.runtime.kafka.threads import no_client_left
from zhenping_alerts.connection import connect
from zhenping_files import read_reviews
from zhenping_training.data.labelled import LabelledReview


def lose_redis(settings):
    redis = connect(settings)
    redis.delete(*redis.keys(f"{settings.redis_prefix}:*"))


def everything(client):
    return client.get("/api/alerts?status=all").json(), client.get("/api/stats").json()


@pytest.mark.parametrize("kafka_client", ["kafka-python", "librdkafka"])
def test_of_many_claims_on_two_replicas_one_wins_and_outlives_redis(rig, kafka_client):
    replicas = [rig.open(kafka_client=kafka_client) for _ in range(2)]
    rig.send(*(complaint(f"r{number}") for number in range(5)))
    wait_for_alerts(replicas[0], 5)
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
    act(replicas[1], review_id, "resolve", winner, note="已补发").raise_for_status()

    before = everything(replicas[0])
    lose_redis(rig.settings)
    wait_until(lambda: everything(replicas[1]) == before, "the same queue again")


def test_decisions_become_labelled_reviews_and_a_confirmed_share(rig, tmp_path):
    desk = rig.open()
    assert desk.get("/api/stats").json()["confirmed_share"] is None
    rig.send(complaint("a", follow_up="售后不理人"), *map(complaint, ["b", "c/d", "gone", "open"]))
    wait_for_alerts(desk, 5)
    assert act(desk, "a", "resolve", version="stale").json()["code"] == "review_changed"
    assert act(desk, "missing", "claim").status_code == 404
    assert [act(desk, "a", "claim").status_code for _ in range(2)] == [200, 200]
    for review_id in "a", "b", "gone":
        act(desk, review_id, "resolve", note="已退款").raise_for_status()
    act(desk, "c/d", "dismiss").raise_for_status()
    rig.send(withdrawal("gone"))
    wait_for_alerts(desk, 4, status="all")

    history = desk.get("/api/alerts/a").json()["history"]
    steps = [(each["step"], each["by"], each["note"]) for each in history]
    assert steps == [("claim", "ann", ""), ("resolve", "ann", "已退款")]
    assert desk.get("/api/stats").json()["confirmed_share"] == 0.75
    (tmp_path / "decisions.jsonl").write_bytes(desk.get("/api/decisions.jsonl").content)
    labelled = [LabelledReview(**row.fields) for row in read_reviews(tmp_path / "decisions.jsonl")]
    assert [(each.text, each.sentiment) for each in labelled] == [
        ("习惯好评，不过开不了机\n售后不理人", "negative"),
        ("习惯好评，不过开不了机", "negative"),
        ("习惯好评，不过开不了机", "positive"),
    ]


def test_an_expiry_is_counted_and_outlives_redis_and_a_stopped_desk_leaves_no_client(rig):
    rig.send(complaint("old", raised_at=datetime.now(UTC) - timedelta(days=25)), complaint("new"))
    with no_client_left():
        patient = rig.open()
        wait_for_alerts(patient, 2)
        act(patient, "new", "claim").raise_for_status()
        patient.stop()

    desk = rig.open(alert_retention_days=20)
    for _ in range(2):
        wait_for_alerts(desk, 1, status="expired")
        assert desk.get("/api/stats").json()["alerts"]["expired"] == 1
        assert act(desk, "old", "claim").json()["code"] == "is_expired"
        assert "开不了机" not in desk.get("/alert?id=old").raise_for_status().text
        lose_redis(rig.settings)


def test_without_redis_it_says_so_stays_live_and_still_scores(service_env, tmp_path):
    with skip_if_missing(), Redis(tmp_path) as redis, Rig(service_env, redis_url=redis.url) as rig:
        desk = rig.open()
        redis.stop()
        assert [desk.get(path).status_code for path in ("/livez", "/readyz")] == [200, 503]
        for path in "/api/alerts", "/api/alerts.csv", "/api/shop":
            assert json.loads(desk.get(path).text)["code"] == "redis_down"
        assert "暂时连不上 Redis" in desk.get("/").text
        assert desk.post("/api/score", json={"text": "很好用"}).status_code == 200
        redis.start()
        wait_until(lambda: desk.get("/readyz").is_success, "readiness")
