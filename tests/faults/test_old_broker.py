"""A broker before Kafka 2.5, stood in for by a proxy that lowers the version that matters."""

import re

import pytest

from tests.consumer.shop import CLIENTS, Shop, review
from tests.faults.proxy import Proxy
from zhenping_consumer.check import check
from zhenping_runtime.kafka import RefusedError

# In the answer to ApiVersions: the key of TxnOffsetCommit, its oldest and its newest version,
# and the next key.
TXN_OFFSET_COMMIT_VERSIONS = re.compile(rb"(\x00\x1c\x00\x00\x00)[\x03-\x09](\x00?\x00\x1d)")


def test_exactly_once_is_refused_and_at_least_once_works(settings):
    proxy = Proxy()
    proxy.rewrite = lambda answer: TXN_OFFSET_COMMIT_VERSIONS.sub(b"\\1\x02\\2", answer)
    port = proxy.route(int(settings.kafka_bootstrap_servers.rpartition(":")[2]))
    shop = Shop(settings, kafka_bootstrap_servers=f"127.0.0.1:{port}")
    shop.send(review("r1"))
    [failure] = [finding for finding in check(shop.settings) if finding.status == "failed"]
    assert "older than Kafka 2.5" in failure.message
    for client in CLIENTS:
        shop.change(kafka_client=client)
        with pytest.raises(RefusedError, match=r"2\.5.*ZHENPING_DELIVERY=at-least-once"):
            shop.consume()
    shop.change(delivery="at-least-once")
    shop.consume()
    assert shop.scored_ids() == ["r1"]
