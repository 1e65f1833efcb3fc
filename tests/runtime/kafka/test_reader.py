from contextlib import closing

import pytest
from prometheus_client import REGISTRY

from stack import wait_until
from tests.runtime.kafka.topics import Topics
from zhenping_runtime.kafka import KafkaError, Position, TopicReader


@pytest.fixture
def topics(settings):
    return Topics(settings)


def take(reader, count):
    values = []

    def has_all():
        try:
            values.extend(int(record.value) for record in reader.poll(0.1))
        except KafkaError:
            return False
        return len(values) >= count and not reader.lag()

    wait_until(has_all, f"{count} records")
    return sorted(values)


@pytest.mark.parametrize("running", [True, False])
@pytest.mark.parametrize("count", [10, 30, 100])
def test_a_topic_made_anew_is_read_whole(settings, topics, running, count):
    topic = topics.create(1)
    topics.write(topic, range(30))
    with closing(TopicReader(settings, topic, Position())) as reader:
        assert take(reader, 30) == list(range(30))
        if not running:
            reader.seek(reader.position)
        topics.recreate(topic, 1)
        topics.write(topic, range(100, 100 + count))
        assert take(reader, count) == list(range(100, 100 + count))


@pytest.mark.parametrize("running", [True, False])
def test_records_removed_unread_are_counted_once(settings, topics, running):
    topic = topics.create(1)
    topics.write(topic, range(5))
    with closing(TopicReader(settings, topic, Position())) as reader:
        take(reader, 5)
        if running:
            # Too large to be fetched ahead.
            topics.write(topic, range(5, 45), padding=900_000)
        else:
            reader.seek(reader.position)
            topics.write(topic, range(5, 45))
        topics.write(topic, [45])
        topics.remove_before(topic, 45)
        read = take(reader, 1)
    lost = REGISTRY.get_sample_value("zhenping_lost_records_total", {"topic": topic})
    assert lost > 0
    assert (read[-1], lost + len(read)) == (45, 41)


def test_a_first_reader_has_lost_nothing_and_takes_in_added_partitions(settings, topics):
    topic = topics.create(1)
    topics.write(topic, range(5))
    topics.remove_before(topic, 3)
    with closing(TopicReader(settings, topic, Position())) as reader:
        assert take(reader, 2) == [3, 4]
        topics.grow(topic, 3)
        topics.write(topic, range(5, 50))
        assert take(reader, 45) == list(range(5, 50))
    assert REGISTRY.get_sample_value("zhenping_lost_records_total", {"topic": topic}) == 0
