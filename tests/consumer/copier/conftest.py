"""The scoring loop's side of the copier, with verdicts given by a rule instead of a model."""

import json
from contextlib import ExitStack, closing
from threading import Event, Thread

import pytest
from confluent_kafka.admin import AdminClient

from stack import Redis, wait_until
from tests.conftest import skip_if_missing
from tests.consumer.copier.batches import batch
from zhenping_alerts import AlertClient
from zhenping_alerts.connection import connect
from zhenping_consumer.copier import Copier, alert_records
from zhenping_runtime.kafka import Admin, open_consumer, open_producer


class Service(ExitStack):
    def __init__(self, settings, server):
        super().__init__()
        self.settings, self.server = settings, server
        self.admin = Admin(settings)
        self.brokers = AdminClient({"bootstrap.servers": settings.kafka_bootstrap_servers})
        topics = {settings.topic_alerts: 3, settings.topic_cleared: 1, settings.topic_actions: 2}
        for topic, partitions in topics.items():
            self.admin.create(topic, partitions, {})
            wait_until(lambda topic=topic: self.admin.partitions(topic), topic)
        self.redis = connect(settings)
        self.client = AlertClient(settings)
        self.producer = self.open_producer("scoring")
        self.scored = 0

    def open_producer(self, name):
        transactional_id = f"{self.settings.kafka_group}-{name}"
        settings = self.settings.model_copy(
            update={"kafka_client": "librdkafka", "kafka_transaction_seconds": 60}
        )
        return self.enter_context(closing(open_producer(settings, transactional_id)))

    def start(self, **changed):
        """Returns the function that stops this replica."""
        self.copier, stop = Copier(self.settings.model_copy(update=changed)), Event()
        thread = Thread(target=self.copier.run, args=[stop])
        thread.start()

        def end():
            stop.set()
            thread.join()

        self.callback(end)
        return end

    def write(self, producer, *reviews):
        producer.begin()
        producer.write(alert_records(self.settings, *batch(*reviews, offset=self.scored)))
        self.scored += len(reviews)

    def score(self, *reviews):
        self.write(self.producer, *reviews)
        commit(self.producer)

    def settle(self):
        wait_until(self.copier.caught_up, "the copier")

    def ids(self):
        return sorted(alert.review_id for alert in self.client.scan())

    def topic(self):
        """Every committed value of the alerts topic."""
        ends = self.admin.end_offsets(self.settings.topic_alerts)
        records = []
        with closing(open_consumer(self.settings, "reader")) as reader:
            reader.assign(dict.fromkeys(ends, 0))
            while reader.positions() != ends:
                records += reader.poll(0.1)
        return [json.loads(record.value) for record in records]


def commit(producer):
    """These transactions consume nothing, so there are no offsets for `Producer.commit`."""
    producer._client.commit_transaction()


@pytest.fixture
def service(request, settings, tmp_path):
    """On a Redis of its own. The parameter names the Kafka client."""
    with skip_if_missing(), Redis(tmp_path) as server:
        client = getattr(request, "param", "kafka-python")
        own = settings.model_copy(update={"redis_url": server.url, "kafka_client": client})
        with Service(own, server) as service:
            yield service
