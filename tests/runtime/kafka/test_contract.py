"""One contract for both clients, on a real broker."""

import gc
import weakref
from contextlib import ExitStack, closing

import pytest

from stack import wait_until
from tests.runtime.kafka.topics import Topics
from zhenping_runtime.kafka import (
    Admin,
    KafkaError,
    Offset,
    open_consumer,
    open_producer,
    tuning,
)


class Clients:
    """Opens clients on a topic of the test's own, and closes them afterwards."""

    def __init__(self, settings, stack):
        self.settings, self._stack = settings, stack
        self.topic, self.group = settings.topic_input, settings.kafka_group
        self.first = (self.topic, 0)
        self.admin = Admin(settings)

    def create(self, partitions=1, **config):
        self.admin.create(self.topic, partitions, config)
        wait_until(lambda: self.admin.partitions(self.topic), "the topic")

    def producer(self, transactional_id=None, **changes):
        settings = self.settings.model_copy(update=changes)
        return self._stack.enter_context(closing(open_producer(settings, transactional_id)))

    def consumer(self):
        return self._stack.enter_context(closing(open_consumer(self.settings, self.group)))

    def member(self):
        consumer = self.consumer()
        consumer.subscribe(self.topic)
        return consumer

    def reader(self):
        consumer = self.consumer()
        consumer.assign(dict.fromkeys(self.admin.partitions(self.topic), 0))
        return consumer

    def messages(self, *values):
        return [(self.topic, b"key", value, []) for value in values]


@pytest.fixture(params=["kafka-python", "librdkafka"])
def kafka(request, settings):
    with ExitStack() as stack:
        yield Clients(settings.model_copy(update={"kafka_client": request.param}), stack)


def read(consumer, count):
    records = []
    wait_until(lambda: records.extend(consumer.poll(0.2)) or len(records) >= count, "records")
    return records


def values(records):
    return [record.value for record in records]


def test_keys_values_headers_and_tombstones_come_back_as_written(kafka):
    kafka.create()
    written = [
        (kafka.topic, b"k", "好评".encode(), [("trace", b"\xff"), ("trace", b"")]),
        (kafka.topic, None, b"", []),
        (kafka.topic, b"k", None, []),
    ]
    kafka.producer().write(written)
    records = read(kafka.reader(), 3)
    assert [(r.topic, r.key, r.value, r.headers) for r in records] == written
    assert [record.offset for record in records] == [0, 1, 2]


def test_a_key_goes_to_the_partition_that_java_picks(kafka):
    # Java's murmur2 of each key. It is made positive, and taken modulo the partitions.
    hashes = {
        b"21": -973932308,
        b"foobar": -790332482,
        b"a-little-bit-long-string": -985981536,
        b"a-little-bit-longer-string": -1486304829,
        b"lkjh234lh9fiuh90y23oiuhsafujhadof229phr9h19h89h8": -58897971,
        b"abc": 479470107,
        b"": 275646681,
    }
    kafka.create(7)
    kafka.producer().write([(kafka.topic, key, b"v", []) for key in hashes])
    found = {record.key: record.partition for record in read(kafka.reader(), 7)}
    assert found == {key: (value & 0x7FFFFFFF) % 7 for key, value in hashes.items()}


def test_every_codec_is_read(kafka):
    kafka.create()
    codecs = ["gzip", "snappy", "lz4", "zstd"]
    for client in ("kafka-python", "librdkafka"):
        for codec in codecs:
            producer = kafka.producer(kafka_client=client, kafka_compression=codec)
            producer.write(kafka.messages(codec.encode() * 500))
    assert values(read(kafka.reader(), 8)) == [codec.encode() * 500 for codec in codecs] * 2


def test_a_transaction_left_open_is_never_read_and_positions_pass_the_markers(kafka):
    kafka.create()
    kafka.producer().write(kafka.messages(b"input"))
    member = kafka.member()
    read(member, 1)
    abandoned = kafka.producer(kafka.group)
    abandoned.begin()
    abandoned.write(kafka.messages(b"aborted"))

    producer = kafka.producer(kafka.group)
    producer.begin()
    producer.write(kafka.messages(b"committed"))
    producer.commit({kafka.first: Offset(1, "a note")}, member.membership)

    assert values(read(member, 1)) == [b"committed"]
    wait_until(lambda: not member.poll(0.1) and member.positions() == {kafka.first: 5}, "the end")
    # The group's offsets get a marker of their own, which may come later.
    committed = wait_until(lambda: kafka.admin.committed(kafka.group, kafka.topic), "the offsets")
    assert committed == {kafka.first: (1, "a note")}


def test_rewind_goes_back_to_the_committed_offset_or_the_start(kafka):
    kafka.create()
    kafka.producer().write(kafka.messages(b"a", b"b", b"c"))
    member = kafka.member()
    read(member, 3)
    member.rewind()
    assert values(read(member, 3)) == [b"a", b"b", b"c"]
    member.commit({kafka.first: Offset(2)})
    member.rewind()
    assert member.positions() == {}
    assert values(read(member, 1)) == [b"c"]


def test_a_pause_skips_nothing(kafka):
    kafka.create()
    written = [b"%d" % number for number in range(2000)]
    kafka.producer().write(kafka.messages(*written))
    member = kafka.member()
    records = wait_until(lambda: member.poll(0.2, 10), "records")
    records += member.poll(0, 10)
    member.pause(member.assignment())
    assert member.poll(0.3) == []
    member.resume(member.assignment())
    assert values(records + read(member, 2000 - len(records))) == written


def test_after_a_rebalance_the_old_membership_cannot_commit_and_reading_starts_again(kafka):
    kafka.create()
    kafka.producer().write(kafka.messages(b"a"))
    first = kafka.member()
    read(first, 1)
    before = first.membership
    second, records = kafka.member(), []

    def rebalanced():
        records.extend(first.poll(0.1) + second.poll(0.1))
        return records and first.membership and second.membership

    wait_until(rebalanced, "the rebalance")
    assert values(records) == [b"a"]
    producer = kafka.producer(kafka.group)
    producer.begin()
    with pytest.raises(KafkaError):
        producer.commit({kafka.first: Offset(1)}, before)


def joined_by_short_polls(member, partitions):
    """Each step of the join then ends between two polls."""
    wait_until(
        lambda: not member.poll(0) and member.membership and len(member.assignment()) == partitions,
        f"{partitions} partitions",
        15,
    )


def test_the_first_assignment_has_the_partitions(kafka):
    kafka.create(3)
    member = kafka.member()
    wait_until(lambda: not member.poll(0.05) and member.membership, "the join", interval=0)
    assert len(member.assignment()) == 3


def test_polls_that_are_shorter_than_a_join_still_end_it(kafka):
    kafka.create(2)
    joined_by_short_polls(kafka.member(), 2)


def test_the_leader_takes_in_added_partitions_between_short_polls(kafka, monkeypatch):
    monkeypatch.setattr(tuning, "METADATA_MS", 500)
    kafka.create()
    member = kafka.member()
    wait_until(lambda: not member.poll(1) and member.assignment(), "the join")
    Topics(kafka.settings).grow(kafka.topic, 2)
    joined_by_short_polls(member, 2)


def test_a_write_that_the_topic_refuses_raises_and_names_the_topic(kafka):
    kafka.create(**{"max.message.bytes": "100"})
    with pytest.raises(KafkaError, match=f"topic {kafka.topic}"):
        kafka.producer().write(kafka.messages(b"x" * 1000))


def test_a_refusal_in_mid_transaction_names_its_topic_too(kafka):
    kafka.create(**{"max.message.bytes": "100"})
    producer = open_producer(kafka.settings, kafka.group, 1)
    with closing(producer), pytest.raises(KafkaError, match=f"(?i)too.?large.*topic {kafka.topic}"):
        producer.begin()
        producer.write(kafka.messages(*[bytes(range(256))] * 5000))


def test_an_offset_out_of_range_reads_from_the_start(kafka):
    kafka.create()
    kafka.producer().write(kafka.messages(b"a"))
    consumer = kafka.consumer()
    consumer.assign({kafka.first: 99})
    assert values(read(consumer, 1)) == [b"a"]


def test_offsets_are_committed_without_joining_and_tell_what_is_unread(settings):
    with ExitStack() as stack:
        kafka = Clients(settings, stack)
        assert kafka.admin.partitions(kafka.topic) == []
        kafka.create()
        kafka.producer().write(kafka.messages(b"a", b"b", b"c"))
        assert kafka.admin.unread(kafka.group, kafka.topic) == {kafka.first: range(3)}
        kafka.admin.commit(kafka.group, {kafka.first: Offset(2, "note")})
        assert kafka.admin.committed(kafka.group, kafka.topic) == {kafka.first: (2, "note")}
        assert kafka.admin.unread(kafka.group, kafka.topic) == {kafka.first: range(2, 3)}


@pytest.mark.parametrize("kafka", ["kafka-python"], indirect=True)
def test_a_client_whose_join_never_ends_is_replaced_and_reads_from_the_start(kafka, monkeypatch):
    kafka.create()
    kafka.producer().write(kafka.messages(b"1", b"2"))
    consumer = kafka.member()
    monkeypatch.setattr(consumer._client, "poll", lambda *_: {})
    assert values(read(consumer, 2)) == [b"1", b"2"]


@pytest.mark.parametrize("kafka", ["kafka-python"], indirect=True)
def test_a_cycle_that_outlived_a_poll_is_freed_while_the_topic_stays_quiet(kafka):
    kafka.create()
    member = kafka.member()
    joined_by_short_polls(member, 1)

    def cycle():
        pass

    cycle.itself, is_alive = cycle, weakref.ref(cycle)
    gc.collect(0)
    del cycle
    for _ in range(600):
        member.poll(0)
    assert is_alive() is None


def test_a_poll_that_times_out_keeps_nothing_of_its_caller(kafka):
    kafka.create()
    member = kafka.member()
    joined_by_short_polls(member, 1)

    def turn():
        batch = {"a verdict"}
        member.poll(0.05)
        return weakref.ref(batch)

    assert [turn()() for _ in range(10)] == [None] * 10


def test_a_fenced_producer_fails_to_write_and_still_closes(kafka):
    kafka.create()
    old = open_producer(kafka.settings, kafka.group)
    old.begin()
    old.write(kafka.messages(b"1"))
    kafka.producer(kafka.group)
    with pytest.raises(KafkaError):
        old.write(kafka.messages(b"2"))
    old.close()
