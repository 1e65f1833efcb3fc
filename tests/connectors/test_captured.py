"""The records that real connectors wrote in test_live.py."""

from contextlib import closing
from datetime import UTC, datetime

import pytest

from tests.connectors import captures, story
from tests.connectors.outcome import check_redis_and_the_store
from tests.consumer.decoding.log import Topic
from tests.consumer.shop import Shop
from zhenping_consumer.decoding import InvalidRecordError
from zhenping_runtime.kafka import open_producer


def played_at(records):
    return datetime.fromtimestamp(records[-1].timestamp / 1000, UTC)


@pytest.mark.parametrize("restarts", [False, True], ids=["steady", "restarting"])
@pytest.mark.parametrize("name", captures.READINGS)
def test_the_story_leaves_the_same_reviews_whatever_the_connector(name, restarts):
    records, topic, reviews = captures.load(name), Topic(**captures.READINGS[name]), {}
    for record in records:
        if restarts:
            topic.restart()
        for change in topic.send(record.value, record.key):
            review = change.review
            if change.kind == "deleted":
                assert review.shop_id in ("7", None)
                reviews.pop(review.review_id, None)
            else:
                is_infinite = name.startswith("postgres") and review.review_id == "8"
                assert review.unreadable == (("created_at",) if is_infinite else ())
                reviews[review.review_id] = review
    story.check_reviews(reviews.values(), played_at(records))


@pytest.mark.parametrize("name", ["postgres-flat", "mariadb-flat", "mongodb-flat"])
def test_flattened_events_are_read_as_json_too(name):
    first, second = (
        Topic(**captures.READINGS[name] | {"input_format": each}) for each in ("json", "debezium")
    )
    for record in captures.load(name):
        assert first.send(record.value, record.key) == second.send(record.value, record.key)


@pytest.mark.parametrize("name", ["postgres-default", "postgres-bare", "mariadb-bare"])
def test_a_date_column_is_that_day(name):
    topic = Topic(**captures.READINGS[name] | {"fields": story.FIELDS | {"created_at": "day"}})
    [change] = topic.send(captures.load(name)[0].value)
    assert change.review.created_at.isoformat() == "2026-05-01T00:00:00+08:00"


def test_canals_minimal_edits_name_no_review_and_are_refused_but_its_likes_are_not():
    topic, refusals, changes = Topic(**captures.CANAL_MINIMAL), [], []
    for record in captures.load("canal"):
        try:
            changes += topic.send(record.value)
        except InvalidRecordError as error:
            refusals.append((error.reason, "binlog_row_image=FULL" in str(error)))
    assert refusals == [("unavailable_value", True)] * 7
    assert [c.review.review_id for c in changes if c.kind == "deleted"] == ["5"]


@pytest.mark.parametrize("name", ["postgres-default", "maxwell-minimal"])
def test_the_story_reaches_redis_and_the_store(settings, name):
    records = captures.load(name)
    Shop(settings).send()
    with closing(open_producer(settings)) as producer:
        producer.write([(settings.topic_input, r.key, r.value, []) for r in records])
    check_redis_and_the_store(settings, name, settings.topic_input, played_at(records))
