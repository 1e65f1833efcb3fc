from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from threading import Event, Thread

import orjson
import pytest

from stack import wait_until
from tests.alerts.products.verdicts import FADES, FAST, SLOW, ZONE, deep, deleted, verdict
from zhenping_alerts.connection import connect
from zhenping_alerts.products.client import ProductClient
from zhenping_alerts.products.layout import Keys
from zhenping_desk.summarising import Summariser, summarise
from zhenping_runtime.kafka import Admin, open_producer

START = datetime(2026, 5, 1, tzinfo=UTC)
HISTORY = [
    *(
        verdict(
            n,
            [FAST, SLOW, FADES][n % 3],
            product_id=f"p{n % 7}",
            created_at=START + timedelta(hours=n),
        )
        for n in range(300)
    ),
    deep("long", "水壶烧一升水只要四分钟，手柄不烫，倒水不挂滴，声音很轻", created_at=START),
    verdict(0, SLOW, product_id="p0", created_at=START),
    deleted(1),
]


class Rig(ExitStack):
    def __init__(self, settings):
        super().__init__()
        self.settings = settings.model_copy(update={"kafka_client": "librdkafka"})
        self.admin, self.client = Admin(settings), ProductClient(settings)
        self.redis = connect(settings)
        self.admin.create(settings.topic_scored, 3, {})
        wait_until(lambda: self.admin.partitions(settings.topic_scored), "the topic")
        self.producer = self.enter_context(closing(open_producer(self.settings)))

    def start(self):
        """Returns the function that stops this replica."""
        self.summariser, stop = Summariser(self.settings), Event()
        thread = Thread(target=self.summariser.run, args=[stop])
        thread.start()
        self.callback(thread.join)
        self.callback(stop.set)
        return stop.set

    def send(self, *verdicts):
        self.write(*((each["review_id"].encode(), orjson.dumps(each)) for each in verdicts))

    def write(self, *records):
        self.producer.write([(self.settings.topic_scored, *record, []) for record in records])

    def settled(self):
        wait_until(self.summariser.caught_up, "the summaries")
        return everything(self.client)


def everything(client):
    """All but the examples of phrases, which depend on the order that partitions are read in."""
    page = client.list()
    no_examples = dict.fromkeys(["praises", "complaints"], {"__all__": {"examples"}})  # noqa: RUF024
    ids = None, *(each.product_id for each in page.products)
    return page, [client.summary(each).model_dump(exclude=no_examples) for each in ids]


@pytest.fixture
def rig(settings):
    with Rig(settings) as rig:
        yield rig


def test_the_stream_gives_a_files_summary_through_a_takeover_a_replay_and_a_flush(rig):
    expected = everything(summarise(HISTORY, ZONE))
    assert (expected[1][0]["reviews"], expected[1][0]["negative"]) == (300, 200)

    stop_the_first = rig.start()
    rig.send(*HISTORY[:200])
    rig.settled()
    rig.start()
    rig.send(*HISTORY[200:])
    stop_the_first()
    assert rig.settled() == expected

    rig.send(*HISTORY)
    assert rig.settled() == expected

    rig.redis.delete(*Keys.under(rig.settings.redis_prefix))
    assert rig.settled() == expected


def test_foreign_records_are_skipped_and_a_newer_verdict_is_refused(rig):
    rig.start()
    junk = None, b"\xff", b"[]", b"{}", orjson.dumps(verdict(1, rating=9))
    rig.write(*((b"junk", value) for value in junk))
    rig.send(verdict(2))
    assert rig.settled()[1][0]["reviews"] == 1
    rig.send(verdict(3, schema_version=2))
    wait_until(lambda: "schema version 2" in (rig.summariser.problem or ""), "the refusal")


def test_a_file_shows_a_spike_by_its_times_and_none_without_them():
    rows = [verdict(n, SLOW if n >= 100 else FAST) for n in range(120)]
    assert summarise(rows, ZONE).spikes() == []
    timed = [row | {"created_at": START + timedelta(hours=n)} for n, row in enumerate(rows)]
    (spike,) = summarise(reversed(timed), ZONE).spikes()
    assert (spike.complaints, spike.at) == (5, datetime(2026, 5, 5, 8, tzinfo=UTC))
