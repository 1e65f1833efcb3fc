"""Faults after which Redis and the store must hold the right alerts, and the same ones."""

import json
import time

import pytest
from confluent_kafka import Producer
from prometheus_client import REGISTRY
from redis import Redis

import stack
from stack import wait_until
from tests.conftest import skip_if_missing
from tests.consumer.bundles import GLOOMY, variant
from tests.consumer.shop import COMPLAINT, PRAISE, Shop, review
from tests.faults.audit import filled_store, open_cases
from tests.runtime.kafka.topics import Topics
from zhenping import Scorer
from zhenping_alerts import AlertClient
from zhenping_alerts.owner import PrefixTaken
from zhenping_consumer.check import check
from zhenping_consumer.dead import replay
from zhenping_store import Selection


def in_redis(shop):
    return sorted((alert.shop_id or "", alert.review_id) for alert in shop.alerts())


def assert_standing(shop, *expected):
    """Each is a review id, or a shop's id and a review id."""
    expected = sorted(each if isinstance(each, tuple) else ("", each) for each in expected)
    shop.consume()
    assert in_redis(shop) == expected
    with filled_store(shop) as store:
        assert (
            sorted((case.shop_id or "", case.review_id) for case in open_cases(store)) == expected
        )


def row(kind, review_id, text=COMPLAINT, **fields):
    data = {"review_id": review_id, "text": text, "rating": 5, **fields}
    return json.dumps({"database": "d", "table": "t", "type": kind, "data": data}).encode()


def failures(shop):
    return [finding.message for finding in check(shop.settings) if finding.status == "failed"]


def test_edits_in_an_input_topic_made_anew_withdraw_the_old_topics_alerts(settings):
    shop = Shop(settings, input_format="maxwell")
    shop.send(*(row("insert", name) for name in ("first", "kept", "edited", "deleted")))
    shop.consume()
    Topics(settings).recreate(settings.topic_input, 1)
    shop.send(row("delete", "deleted"), row("insert", "edited", PRAISE))
    assert_standing(shop, "first", "kept")


@pytest.mark.parametrize("running", [True, False])
def test_alerts_and_withdrawals_pass_through_topics_made_anew(settings, running):
    shop, topics = Shop(settings), Topics(settings)
    shop.send(*(review(f"old{n}", COMPLAINT) for n in range(100)), review("fine"))
    shop.consume()

    def strike():
        topics.recreate(settings.topic_alerts, 1)
        topics.recreate(settings.topic_cleared, 1)
        shop.send(review("old0"), *(review(f"new{n}", COMPLAINT) for n in range(400)))

    with AlertClient(settings) as client:
        follower = client.follow("care")
        if running:
            with shop.consuming() as health:
                wait_until(lambda: not health.why_not_ready(), "the service")
                strike()
                wait_until(lambda: client.count() == 499, "the alerts")
        else:
            strike()
        new = [f"new{n}" for n in range(400)]
        assert_standing(shop, *new, *(f"old{n}" for n in range(1, 100)))
        assert sorted(event.review_id for event in follower.read(limit=1000)) == sorted(
            [*new, "old0"]
        )


@pytest.mark.parametrize("keyed", [True, False])
def test_edits_that_overtake_a_backlog_in_added_partitions_still_win(settings, keyed):
    shop = Shop(settings, topic_partitions=3, kafka_client="librdkafka")
    shop.send()

    def send(text, count, timestamp):
        producer = Producer({"bootstrap.servers": settings.kafka_bootstrap_servers})
        for number in range(count):
            key = str(number) if keyed else None
            producer.produce(settings.topic_input, review(number, text), key, timestamp=timestamp)
        assert producer.flush(60) == 0

    send(COMPLAINT, 3001, int(time.time() * 1000) - 1000)
    Topics(settings).grow(settings.topic_input, 6)
    send(PRAISE, 3000, int(time.time() * 1000))
    assert_standing(shop, "3000")


def test_an_older_version_that_comes_later_changes_nothing(settings):
    shop = Shop(settings)
    older, newer = {"updated_at": "2026-05-01 10:00"}, {"updated_at": "2026-05-01 11:00"}
    shop.send(review("content", **newer), review("angry", COMPLAINT, **newer))
    shop.consume()
    shop.send(review("content", COMPLAINT, **older), review("angry", **older))
    assert_standing(shop, "angry")


def test_a_replay_raises_no_alert_for_a_review_that_has_changed_since(settings):
    shop = Shop(settings, input_format="maxwell", max_record_bytes=1000)
    names = "kept", "edited", "deleted"
    shop.send(*(row("insert", name, "坏了，" + COMPLAINT, padding="x" * 1000) for name in names))
    shop.send(row("insert", "edited", PRAISE), row("delete", "deleted"))
    shop.consume()
    shop.change(max_record_bytes=10_000)
    assert replay(shop.settings) == (3, 1, 0, 2)
    assert_standing(shop, "kept")
    assert [record.key for record in shop.records("alerts")] == [b"kept"]


def test_history_scored_again_into_the_same_topic_renews_the_store(settings, tmp_path):
    shop = Shop(settings)
    shop.send(review("known", COMPLAINT), review("missed"))
    assert_standing(shop, "known")
    model = variant(tmp_path, **GLOOMY)
    shop.change(kafka_group=f"{settings.kafka_group}.2")
    shop.consume(Scorer(tmp_path))
    assert_standing(shop, "known", "missed")
    with filled_store(shop) as store:
        assert [case.verdict.model for case in open_cases(store)] == [model, model]
        assert store.figures.counts(Selection()).reviews == 2


def test_two_shops_with_the_same_review_ids_have_a_review_each(settings):
    shop = Shop(settings)
    shop.send(*(review(n, COMPLAINT, shop_id=name) for n in (1, 2) for name in "ab"))
    shop.send(review(3, COMPLAINT, shop_id="a"))
    shop.consume()
    shop.send(review(2, shop_id="a"), review(3, shop_id="b"))
    assert_standing(shop, ("a", "1"), ("b", "1"), ("b", "2"), ("a", "3"))


def test_a_second_deployment_on_the_same_prefix_is_refused(settings, tmp_path):
    """Its Kafka even has the same cluster id, as two from one image do."""
    first = Shop(settings)
    first.send(review("r1", COMPLAINT))
    first.consume()
    with skip_if_missing(), stack.Kafka(tmp_path) as kafka:
        second = Shop(settings, kafka_bootstrap_servers=kafka.bootstrap_servers)
        [failure] = failures(second)
        assert "another Kafka cluster" in failure
        second.send(review("r2", COMPLAINT))
        with pytest.raises(PrefixTaken, match="ZHENPING_REDIS_PREFIX"):
            second.consume()
        assert second.verdicts() == []
        second.admin.close()
    assert (failures(first), in_redis(first)) == ([], [("", "r1")])


@pytest.mark.parametrize("hidden", [False, True], ids=["tells its policy", "hides its policy"])
def test_a_redis_that_evicts_makes_the_service_unready_until_it_is_mended(
    settings, tmp_path, monkeypatch, hidden
):
    monkeypatch.setattr("zhenping_consumer.redis_sink.eviction.QUIET_SECONDS", 8)
    options = ["--maxmemory-policy", "allkeys-lru", *["--rename-command", "INFO", "SIZES"] * hidden]
    with (
        skip_if_missing(),
        stack.Redis(tmp_path, "--maxmemory", "3mb", *options) as server,
        Redis.from_url(server.url) as redis,
    ):
        shop = Shop(settings, redis_url=server.url, kafka_client="librdkafka")
        shop.send(*(review(number, COMPLAINT) for number in range(2500)))
        with shop.consuming() as health:
            wait_until(lambda: "noeviction" in str(health.why_not_ready()), "the cause")
            assert REGISTRY.get_sample_value("zhenping_redis_evicting") == 1
            assert hidden or "allkeys-lru" in failures(shop)[0]
            redis.config_set("maxmemory", 0)
            wait_until(lambda: not health.why_not_ready(), "the service")
        assert REGISTRY.get_sample_value("zhenping_redis_evicting") == 0
        assert len(shop.alerts()) == 2500
