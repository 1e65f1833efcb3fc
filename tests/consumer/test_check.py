"""`zhenping check`. Its findings on connections and rights are in test_security.py."""

import json

import pytest
from redis import Redis

from tests.consumer.shop import PRAISE, Shop, review, zhenping
from zhenping_consumer.check import check


def findings(shop):
    return {subject: f"{status}: {message}" for subject, status, message in check(shop.settings)}


def test_a_new_installation_passes_and_nothing_is_created(settings):
    result = zhenping("check")
    assert result.returncode == 0, result.stdout
    assert f"topic {settings.topic_scored}: missing, and will be created" in result.stdout
    assert Shop(settings).admin.partitions(settings.topic_scored) == []
    with Redis.from_url(settings.redis_url) as redis:
        assert redis.keys(f"*{settings.redis_prefix}*") == []


def test_a_wrong_mapping_fails_and_names_the_setting_but_not_the_text(settings):
    shop = Shop(settings)
    shop.send(json.dumps({"review_id": 1, "content": PRAISE}).encode())
    result = zhenping("check")
    assert result.returncode == 1
    assert "failed  mapping: 1 of the newest 1 records are invalid" in result.stdout
    assert "ZHENPING_FIELDS" in result.stdout
    assert PRAISE not in result.stdout
    assert shop.admin.committed(settings.kafka_group, settings.topic_input) == {}
    assert shop.records("dead") == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (review("r1"), "ok: the newest 1 records hold 1 reviews"),
        (review("r1", rating=None), "warning: the newest 1 records hold 1 reviews, but no rating"),
        (review("r1", rating=11), "failed: the newest 1 records hold 1 reviews, with an unre"),
        (None, "warning: the newest 1 records hold 0 reviews"),
    ],
)
def test_the_mapping_is_tried_on_real_records(settings, value, expected):
    shop = Shop(settings)
    shop.send(value, key=b"k")
    assert findings(shop)["mapping"].startswith(expected)


def test_topics_that_would_forget_or_refuse_records_are_named(settings):
    shop = Shop(settings)
    shop.admin.create(settings.topic_alerts, 1, {"retention.ms": "86400000"})
    shop.admin.create(settings.topic_dead, 1, {"cleanup.policy": "compact"})
    shop.send()
    found = findings(shop)
    assert "set its retention.ms to 2592000000" in found[f"topic {settings.topic_alerts}"]
    assert found[f"topic {settings.topic_dead}"].startswith("failed")


def test_one_odd_value_among_good_ones_is_a_warning(settings):
    shop = Shop(settings)
    shop.send(review("r1", created_at="soon"), review("r2", created_at="2026-05-01"), review("r3"))
    assert findings(shop)["mapping"].startswith(
        "warning: the newest 3 records hold 3 reviews, with an unreadable created_at in 1 of 2."
    )
