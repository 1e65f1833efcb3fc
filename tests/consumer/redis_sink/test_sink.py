"""The sink on real Kafka and Redis."""

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions
from structlog.testing import capture_logs

from stack import wait_until
from tests.alerts.samples import summary
from tests.consumer.redis_sink.batches import COMPLAINT, DELETED, PRAISE
from tests.consumer.redis_sink.conftest import commit
from tests.runtime.kafka.topics import Topics
from zhenping_alerts.store import AlertStore
from zhenping_consumer.redis_sink import recent
from zhenping_runtime.kafka import Offset

both_clients = pytest.mark.parametrize("service", ["kafka-python", "librdkafka"], indirect=True)


def heard(follower):
    events = follower.read(limit=1000)
    for event in events:
        follower.ack(event)
    return sorted(summary(events))


def complaints(*review_ids):
    return [(review_id, COMPLAINT) for review_id in review_ids]


@both_clients
def test_edits_and_deletes_withdraw_alerts_and_harmless_reviews_leave_no_record(service):
    follower = service.client.follow("care")
    service.start()
    service.score(*complaints("edited", "deleted", "liked"), ("late", PRAISE), ("fine", PRAISE))
    service.settle()
    assert heard(follower) == [("raised", "deleted"), ("raised", "edited"), ("raised", "liked")]

    service.score(("edited", PRAISE), ("deleted", DELETED), ("fine", DELETED))
    service.score(*complaints("liked", "late"))
    service.settle()
    assert heard(follower) == [
        ("raised", "late"),
        ("withdrawn", "deleted"),
        ("withdrawn", "edited"),
    ]
    assert service.ids() == ["late", "liked"]
    records = service.topic()
    assert sorted(each["withdrawn"] for each in records if "withdrawn" in each) == [
        "deleted",
        "edited",
    ]
    assert len(records) == 7


def test_the_last_version_wins_behind_a_backlog(service):
    service.score(("a", COMPLAINT), ("a", PRAISE), ("b", PRAISE), ("b", COMPLAINT))
    service.score(("c", COMPLAINT), ("c", PRAISE), ("c", COMPLAINT), ("a", DELETED))
    # More than one round holds.
    for part in range(3):
        service.score(*((f"{part}-{number}".ljust(250, "0"), PRAISE) for number in range(8000)))
    service.score(*complaints("d", "e"), ("e", DELETED))
    service.start()
    service.settle()
    assert service.ids() == ["b", "c", "d"]


def test_a_delete_waits_for_an_alert_hidden_behind_an_open_transaction(service):
    service.start()
    stalled = service.open_producer("stalled")
    service.write(stalled, *complaints(*"abcdefghijkl"))
    service.score(("r1", COMPLAINT))
    service.score(("r1", DELETED))
    with pytest.raises(TimeoutError):
        wait_until(service.caught_up, "the sink", timeout=2)
    service.open_producer("stalled")  # Aborts it.
    service.settle()
    assert service.ids() == []
    assert [each.get("withdrawn") for each in service.topic()] == [None, "deleted"]


def test_a_flush_on_a_quiet_topic_is_made_good_without_news(service):
    prompt = service.client.follow("prompt")
    service.client.follow("away")
    stop = service.start()
    service.score(*complaints("r1", "r2", "r3"), ("r3", DELETED))
    service.settle()
    heard(prompt)
    stop()

    service.start()
    service.settle()
    service.redis.flushall()
    wait_until(lambda: service.ids() == ["r1", "r2"], "the rebuild")
    service.score(*complaints("r1", "r4"))
    service.settle()
    assert heard(service.client.follow("prompt")) == [("raised", "r4")]
    assert heard(service.client.follow("away")) == [
        ("raised", "r1"),
        ("raised", "r2"),
        ("raised", "r4"),
        ("withdrawn", "r3"),
    ]


def test_a_deleted_text_is_not_back_for_a_moment_in_a_rebuild(service, monkeypatch):
    stop = service.start()
    service.score(*complaints("gone", *map(str, range(2000))))
    service.score(("gone", DELETED))
    service.settle()
    stop()
    service.redis.flushall()

    seen = []
    apply = AlertStore.apply

    def apply_and_look(*arguments):
        apply(*arguments)
        seen.append(service.client.get("gone"))

    monkeypatch.setattr(AlertStore, "apply", apply_and_look)
    service.start()
    service.settle()
    assert (set(seen), service.client.count()) == ({None}, 2000)


def test_what_happened_while_redis_was_down_reaches_followers(service):
    follower = service.client.follow("care")
    service.start()
    service.score(*complaints("old", "deleted"))
    service.settle()
    heard(follower)
    service.server.stop()
    service.score(("new", COMPLAINT), ("deleted", DELETED))
    wait_until(lambda: "ZHENPING_REDIS_URL" in (service.job.problem or ""), "the reason")
    assert not service.caught_up()
    service.server.start()
    service.settle()
    assert service.ids() == ["new", "old"]
    assert heard(follower) == [("raised", "new"), ("withdrawn", "deleted")]
    wait_until(lambda: service.job.problem is None, "the problem to clear")


def test_a_full_redis_delays_alerts_and_loses_none(service):
    follower = service.client.follow("care")
    service.start()
    service.redis.config_set("maxmemory", 1)
    service.score(*complaints("r1", "r2"))
    wait_until(lambda: "Redis is full" in (service.job.problem or ""), "the reason")
    service.redis.config_set("maxmemory", 0)
    service.settle()
    assert heard(follower) == [("raised", "r1"), ("raised", "r2")]


def test_a_stale_replica_is_brought_up_to_date(service):
    follower = service.client.follow("care")
    service.start()
    service.score(*complaints("r1", "r2"))
    service.settle()
    heard(follower)
    service.redis.save()
    service.score(("r3", COMPLAINT), ("r1", DELETED))
    service.settle()
    heard(follower)
    service.server.stop()
    service.server.start()  # From the saved copy.
    service.settle()
    assert (service.ids(), heard(follower)) == (["r2", "r3"], [])


def test_replicas_take_turns_and_announce_each_alert_once(service):
    follower = service.client.follow("care")
    stop_first = service.start()
    service.score(*complaints("r1"))
    service.settle()
    service.start(kafka_group="rescoring")
    service.score(("r2", COMPLAINT), ("fine", PRAISE))
    service.settle()
    stop_first()
    service.score(*complaints("r3"))
    service.settle()
    assert heard(follower) == [("raised", "r1"), ("raised", "r2"), ("raised", "r3")]


def test_two_topics_for_one_prefix_are_reported(service):
    service.start()
    service.score(*complaints("r1"))
    service.settle()
    service.start(topic_alerts="another")
    wait_until(lambda: "ZHENPING_REDIS_PREFIX" in (service.job.problem or ""), "the reason")
    assert service.ids() == ["r1"]


def test_a_rebuild_ends_although_kafka_has_dropped_the_oldest_records(service):
    stop = service.start()
    service.score(*complaints("r1", "r2", "r3"))
    service.settle()
    stop()
    ends = service.admin.end_offsets(service.settings.topic_alerts)
    dropped = [TopicPartition(*where, end) for where, end in ends.items()]
    for done in service.brokers.delete_records(dropped).values():
        done.result()
    service.redis.flushall()
    service.start()
    service.settle()
    service.score(*complaints("r4"))
    service.settle()
    assert service.ids() == ["r4"]


def test_added_partitions_are_copied_too(service):
    service.start()
    service.score(*complaints("first"))
    service.settle()
    topic = service.settings.topic_alerts
    service.brokers.create_partitions([NewPartitions(topic, 6)])[topic].result()
    wait_until(lambda: len(service.admin.partitions(topic)) == 6, "the partitions")
    service.producer = service.open_producer("later")
    service.score(*complaints(*map(str, range(30))), ("first", DELETED))
    service.settle()
    assert service.client.count() == 30


def test_a_foreign_record_is_skipped_and_a_newer_one_waits_for_an_upgrade(service):
    topic = service.settings.topic_alerts
    service.producer.begin()
    service.producer.write([(topic, b"r1", value, []) for value in (b"\xff", b"[]", None)])
    commit(service.producer)
    service.score(*complaints("r1"))
    service.start()
    service.settle()
    assert service.ids() == ["r1"]

    service.producer.begin()
    service.producer.write([(topic, b"r2", b'{"schema_version": 2}', [])])
    commit(service.producer)
    wait_until(lambda: "Upgrade zhenping" in (service.job.problem or ""), "the reason")
    assert not service.caught_up()


def test_a_delete_that_knows_no_shop_ends_the_only_alert_with_its_id(service):
    a, b = {"shop_id": "a"}, {"shop_id": "b"}
    service.start()
    service.score(
        ("1", COMPLAINT, a), ("2", COMPLAINT, a), ("2", COMPLAINT, b), ("3", COMPLAINT, a)
    )
    service.settle()
    with capture_logs() as lines:
        service.score(("1", DELETED), ("2", DELETED), ("3", PRAISE), ("3", PRAISE, b))
        service.settle()
    assert {line["review_id"] for line in lines if "names no shop" in line["event"]} == {"2"}
    assert service.ids() == ["2", "2", "3"]


@pytest.mark.parametrize("memory", ["holds it", "is too small", "is lost in a restart"])
def test_an_alert_that_the_backlog_held_up_does_not_outlive_its_edit(service, monkeypatch, memory):
    if memory != "holds it":
        monkeypatch.setattr(recent, "REVIEWS", 300)
        monkeypatch.setattr("zhenping_consumer.redis_sink.cleared.RECALLED_OFFSETS", 0)
    settings, follower = service.settings, service.client.follow("care")
    topics = Topics(settings)
    topics.write(topics.create(1, settings.topic_input), range(10))
    stop = service.start()
    service.score(*complaints("sign"), offset=50)
    service.score(("edited", PRAISE), *((str(n), PRAISE) for n in range(900)), offset=100)
    service.score(("sign", DELETED), offset=2000)
    wait_until(lambda: len(service.topic()) == 2 and not service.ids(), "the look-ups")
    if memory == "is lost in a restart":
        stop()
    service.score(*complaints("edited", "standing"), offset=0)
    service.admin.commit(settings.kafka_group, {(settings.topic_input, 0): Offset(10)})
    if memory == "is lost in a restart":
        service.start()
    else:
        wait_until(lambda: "standing" in service.ids(), "the late alerts")
    service.settle()
    assert service.ids() == ["standing"]
    if memory == "holds it":
        assert ("raised", "edited") not in heard(follower)
    service.redis.flushall()
    wait_until(lambda: service.caught_up() and service.ids() == ["standing"], "the rebuild")
