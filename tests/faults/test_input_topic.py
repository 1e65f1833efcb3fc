"""What operators and retention do to the input topic."""

import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from stack import wait_until
from tests.consumer.shop import CLIENTS, Shop, review
from tests.faults.audit import filled_store
from tests.runtime.kafka.topics import Topics
from zhenping_store import Selection


def reviews(prefix, count):
    return [review(f"{prefix}{number}") for number in range(count)]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_topic_made_anew_under_the_service_is_scored_whole(settings, client):
    """With more records than the old one had, just as many, and fewer in more partitions."""
    shop, topics = Shop(settings, kafka_client=client), Topics(settings)
    expected = []
    shop.send()
    with shop.consuming():
        for name, count, partitions in ("a", 300, 0), ("b", 1000, 1), ("c", 1000, 1), ("d", 50, 3):
            if partitions:
                topics.recreate(settings.topic_input, partitions)
            shop.send(*reviews(name, count))
            expected.extend(f"{name}{number}" for number in range(count))
            wait_until(lambda: len(shop.scored_ids()) >= len(expected), f"the verdicts of {name}")
    assert sorted(shop.scored_ids()) == sorted(expected)
    with filled_store(shop) as store:
        assert store.figures.counts(Selection()).reviews == 2350


@pytest.mark.parametrize("client", CLIENTS)
def test_an_offset_that_was_committed_for_an_earlier_topic_is_not_believed(settings, client):
    shop = Shop(settings, kafka_client=client)
    shop.send(*reviews("a", 3))
    shop.consume()
    late = shop.admin.committed(settings.kafka_group, settings.topic_input)
    Topics(settings).recreate(settings.topic_input, 1)
    shop.send(*reviews("b", 3))
    shop.admin.commit(settings.kafka_group, late)
    shop.consume()
    assert shop.scored_ids() == ["a0", "a1", "a2", "b0", "b1", "b2"]


@pytest.mark.parametrize("client", CLIENTS)
def test_reviews_that_retention_removed_unread_are_an_error_and_are_counted_once(settings, client):
    shop = Shop(settings, kafka_client=client)
    shop.send(review("read"))
    shop.consume()
    shop.send(*reviews("lost", 400), review("kept"))
    Topics(settings).remove_before(settings.topic_input, 401)
    with capture_logs() as lines:
        shop.consume()
        shop.consume()
    assert [line["lost"] for line in lines if line["log_level"] == "error"] == [400]
    topic = {"topic": settings.topic_input}
    assert REGISTRY.get_sample_value("zhenping_lost_records_total", topic) == 400
    assert shop.scored_ids() == ["read", "kept"]
