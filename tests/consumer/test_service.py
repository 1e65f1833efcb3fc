"""The service on real Kafka and Redis."""

import json
import signal
import socket
import subprocess
import urllib.error
import urllib.request
from contextlib import closing, contextmanager

import pytest

from stack import wait_until
from tests.consumer.shop import (
    CLIENTS,
    COMMAND,
    COMPLAINT,
    PRAISE,
    Shop,
    environment,
    review,
    shipped_scorer,
    zhenping,
)
from tests.runtime.kafka.threads import no_client_left
from zhenping import Scorer
from zhenping_consumer.invalid_run import InvalidRunError
from zhenping_consumer.letters import Letter
from zhenping_runtime.kafka import open_producer


@pytest.mark.parametrize("delivery", ["exactly-once", "at-least-once"])
@pytest.mark.parametrize("client", CLIENTS)
def test_reviews_become_verdicts_alerts_and_dead_letters_once(settings, client, delivery):
    shop = Shop(settings, kafka_client=client, delivery=delivery)
    shop.send(review("r1"), b"not json", None, headers=[("trace", b"t1")])
    shop.send(review("r2", COMPLAINT), key=b"theirs")
    shop.consume()
    shop.consume()

    scored = shop.records("scored")
    assert [(r.key, r.headers) for r in scored] == [(b"r1", [("trace", b"t1")]), (b"theirs", [])]
    assert [verdict["sentiment"] for verdict in shop.verdicts()] == ["positive", "negative"]
    assert [(alert.review_id, alert.text) for alert in shop.alerts()] == [("r2", COMPLAINT)]
    (dead,) = shop.records("dead")
    assert dead.value == b"not json"
    expected = {
        "trace": b"t1",
        "zhenping.dead.reason": b"invalid_json",
        "zhenping.dead.topic": settings.topic_input.encode(),
        "zhenping.dead.partition": b"0",
        "zhenping.dead.offset": b"1",
    }
    assert dict(dead.headers).items() >= expected.items()


def test_missing_topics_are_created_and_keep_alerts_and_dead_letters_for_30_days(settings):
    shop = Shop(settings, topic_partitions=3)
    with no_client_left():
        shop.consume()
    assert len(shop.admin.partitions(settings.topic_input)) == 3
    for topic in (settings.topic_alerts, settings.topic_dead):
        assert shop.admin.config(topic)["retention.ms"] == "2592000000"


@pytest.mark.parametrize("client", CLIENTS)
def test_lag_ends_at_zero_on_an_input_that_was_written_in_transactions(settings, client):
    shop = Shop(settings, kafka_client=client)
    shop.send(review("r1"))
    with closing(open_producer(shop.settings, settings.kafka_group)) as abandoned:
        abandoned.begin()
        abandoned.write([(settings.topic_input, None, review("aborted"), [])])
    open_producer(shop.settings, settings.kafka_group).close()
    shop.consume()
    assert shop.scored_ids() == ["r1"]
    committed = shop.admin.committed(settings.kafka_group, settings.topic_input)
    assert committed[settings.topic_input, 0].offset == 3


def test_a_deleted_row_gives_a_deleted_verdict_and_chosen_fields_pass_through(settings):
    shop = Shop(settings, input_format="maxwell", pass_through=["shop"])
    row = {"review_id": 1, "text": COMPLAINT, "rating": 5, "shop": "s9"}
    change = {"database": "d", "table": "t", "data": row}
    shop.send(json.dumps(change | {"type": "insert"}).encode())
    shop.consume()
    assert [alert.extra for alert in shop.alerts()] == [{"shop": "s9"}]
    shop.send(json.dumps(change | {"type": "delete"}).encode())
    shop.consume()
    deleted = shop.verdicts()[1]
    assert (deleted["review_id"], deleted["flags"], deleted["sentiment"]) == (
        "1",
        ["deleted"],
        None,
    )
    assert shop.alerts() == []


class Brittle(Scorer):
    def score_records(self, reviews):
        for each in reviews:
            if each.review_id == "r3":
                raise ValueError(each.text)
        return super().score_records(reviews)


def test_a_review_that_breaks_the_scorer_goes_alone_and_is_not_quoted(settings):
    shop = Shop(settings)
    shop.send(*(review(f"r{number}") for number in range(6)))
    shop.consume(Brittle())
    assert shop.scored_ids() == ["r0", "r1", "r2", "r4", "r5"]
    (letter,) = map(Letter.read, shop.records("dead"))
    assert (letter.reason, letter.detail) == ("scorer_failed", "scoring raised ValueError")


@pytest.mark.parametrize("client", CLIENTS)
def test_records_and_verdicts_too_big_for_their_topics_become_dead_letters(settings, client):
    shop = Shop(settings, kafka_client=client)
    shop.admin.create(settings.topic_input, 1, {"max.message.bytes": "4000000"})
    shop.admin.create(settings.topic_dead, 1, {"max.message.bytes": "10000"})
    shop.send(b"x" * 3_000_000, *[b"y" * 6000] * 5)
    shop.send(review("heavy"), headers=[("load", b"z" * 1_100_000)])
    shop.send(review("r1"))
    shop.consume()
    assert shop.scored_ids() == ["r1"]
    letters = [(each.reason, each.truncated) for each in map(Letter.read, shop.records("dead"))]
    assert letters == [("too_large", True), *[("invalid_json", False)] * 5, ("too_large", True)]


def test_a_long_invalid_run_stops_the_service_and_stays_in_the_topic(settings):
    shop = Shop(settings)
    renamed = [json.dumps({"review_id": n, "content": PRAISE}).encode() for n in range(1500)]
    shop.send(review("r1"), b"one bad", review("r2"), *renamed)
    for _ in range(2):
        with pytest.raises(InvalidRunError, match=r"1000 invalid records.*ZHENPING_FIELDS"):
            shop.consume()
    assert shop.scored_ids() == ["r1", "r2"]
    assert [record.value for record in shop.records("dead")] == [b"one bad"]
    shop.change(fields={"text": "content"})
    shop.consume()
    assert len(shop.verdicts()) == 1502


def test_a_few_bad_records_are_not_held_back_but_count_across_restarts(settings):
    shop = Shop(settings, max_invalid_run=5)
    shop.send(b"1", b"2", None, b"3")
    shop.consume()
    assert len(shop.records("dead")) == 3
    shop.send(b"4", b"5")
    with pytest.raises(InvalidRunError):
        shop.consume()
    assert len(shop.records("dead")) == 3


@contextmanager
def running(log, **settings):
    """Yields the process, and a function that asks its probes."""
    with log.open("wb") as output:
        env = environment(probe_host="127.0.0.1", **settings)
        process = subprocess.Popen([*COMMAND, "consume"], env=env, stdout=output, stderr=output)

    def probe(path):
        try:
            answer = urllib.request.urlopen(f"http://127.0.0.1:{port}{path}", timeout=10)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return answer.status, answer.read().decode()

    try:
        wait_until(lambda: "serving probes" in log.read_text(), "the probes")
        port = json.loads(log.read_text().splitlines()[0])["port"]
        yield process, probe
    finally:
        process.kill()
        process.wait()


def test_the_command_serves_metrics_logs_json_without_text_and_ends_on_sigterm(settings, tmp_path):
    shop, log = Shop(settings), tmp_path / "log"
    shop.send(
        review([COMPLAINT], COMPLAINT), review("r1", created_at=COMPLAINT), review("r2", COMPLAINT)
    )
    with running(log, log_level="debug") as (process, probe):
        wait_until(lambda: 'flag="fake_positive"} 1.0' in probe("/metrics")[1], "the verdicts")
        metrics = probe("/metrics")[1]
        assert 'zhenping_verdicts_total{sentiment="positive"} 1.0' in metrics
        assert 'zhenping_dead_letters_total{reason="invalid_field"} 1.0' in metrics
        assert 'zhenping_fields_total{field="created_at",outcome="unreadable"} 1.0' in metrics
        assert f'zhenping_model_info{{name="{shipped_scorer().model}"}}' in metrics
        assert probe("/livez") == probe("/readyz") == (200, "ok\n")
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    assert lines[-1]["event"] == "stopped"
    assert [line["fields"] for line in lines if "fields" in line] == [{"created_at": 1}]
    assert "客服" not in str(lines)


def test_without_kafka_it_is_live_and_says_why_it_is_not_ready(service_env, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{closed.getsockname()[1]}"
        with running(tmp_path / "log", kafka_bootstrap_servers=nowhere) as (_, probe):
            wait_until(lambda: f"no answer from Kafka at {nowhere}" in probe("/readyz")[1], "why")
            assert (probe("/livez")[0], probe("/readyz")[0]) == (200, 503)


def test_a_broken_model_ends_the_command_with_one_log_line(service_env, tmp_path):
    result = zhenping("consume", model=tmp_path, probe_host="127.0.0.1")
    last = json.loads(result.stderr.splitlines()[-1])
    assert (result.returncode, last["level"]) == (1, "error")
    assert str(tmp_path) in last["event"]
