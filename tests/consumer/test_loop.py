"""The loop at moments that the fault suite meets only by chance."""

from threading import Event

import pytest

from tests.consumer.shop import CLIENTS, Shop, review, shipped_scorer
from zhenping_consumer import delivery, intake
from zhenping_consumer.decoding import Decoder, DecoderOutageError
from zhenping_consumer.service import consume
from zhenping_runtime.kafka import KafkaError


def after_each_commit(monkeypatch, then, *, really_commits):
    open_producer = delivery.open_producer

    def opened(*arguments):
        producer = open_producer(*arguments)
        commit = producer.commit

        def disturbed(offsets, membership):
            if really_commits:
                commit(offsets, membership)
            then()

        producer.commit = disturbed
        return producer

    monkeypatch.setattr(delivery, "open_producer", opened)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_commit_that_took_effect_but_seemed_to_fail_doubles_nothing(
    settings, client, monkeypatch
):
    """Behind a backlog, so that the next batch is already scored."""
    shop, failures = Shop(settings, kafka_client=client), [KafkaError("no answer")] * 2

    def fail():
        if failures:
            raise failures.pop()

    shop.send(*(review(number) for number in range(3000)))
    after_each_commit(monkeypatch, fail, really_commits=True)
    shop.consume()
    assert failures == []
    assert shop.scored_ids() == [str(number) for number in range(3000)]


@pytest.mark.parametrize("client", CLIENTS)
def test_a_helping_of_large_records_is_split_and_a_failure_loses_none_of_it(
    settings, client, monkeypatch
):
    shop, commits = Shop(settings, kafka_client=client, kafka_compression="zstd"), []

    def fail_the_first():
        commits.append(None)
        if len(commits) == 1:
            raise KafkaError("no answer")

    monkeypatch.setattr(intake, "BATCH_BYTES", 20_000)
    shop.send(*(review(number, padding=" " * 10_000) for number in range(20)))
    after_each_commit(monkeypatch, fail_the_first, really_commits=True)
    shop.consume()
    assert shop.scored_ids() == [str(number) for number in range(20)]
    assert len(commits) >= 5


def test_stopping_after_a_failed_commit_leaves_no_transaction_open(settings, monkeypatch):
    shop, stop = Shop(settings, kafka_transaction_seconds=600), Event()

    def fail():
        stop.set()
        raise KafkaError("the group has moved on")

    shop.send(review("r1"))
    after_each_commit(monkeypatch, fail, really_commits=False)
    consume(shop.settings, stop, scorer=shipped_scorer())
    assert shop.records("scored") == []


def test_records_wait_out_a_registry_outage_and_are_not_dead_letters(settings, monkeypatch):
    shop, outages = Shop(settings), [DecoderOutageError("down")] * 2
    decode = Decoder.decode

    def flaky(self, key, value, headers):
        if outages and b"r2" in value:
            raise outages.pop()
        return decode(self, key, value, headers)

    monkeypatch.setattr(Decoder, "decode", flaky)
    shop.send(review("r1"), review("r2"))
    shop.consume()
    assert (outages, shop.scored_ids(), shop.records("dead")) == ([], ["r1", "r2"], [])
