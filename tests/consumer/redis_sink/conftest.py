"""The scoring loop's side of the sink, with verdicts given by a rule instead of a model."""

import json
from contextlib import ExitStack, closing
from threading import Event, Thread

import pytest
from confluent_kafka.admin import AdminClient

from stack import Redis, wait_until
from tests.conftest import skip_if_missing
from tests.consumer.redis_sink.batches import batch
from zhenping_alerts import AlertClient
from zhenping_alerts.connection import connect
from zhenping_consumer.alert_records import alert_records
from zhenping_consumer.reading import read
from zhenping_consumer.redis_sink import RedisSinkJob
from zhenping_runtime.kafka import Admin, open_producer


class Service(ExitStack):
    def __init__(self, settings, server):
        super().__init__()
        self.settings, self.server = settings, server
        self.admin = Admin(settings)
        self.brokers = AdminClient({"bootstrap.servers": settings.kafka_bootstrap_servers})
        topics = {settings.topic_alerts: 3, settings.topic_cleared: 1}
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
        self.job, stop = RedisSinkJob(self.settings.model_copy(update=changed)), Event()
        thread = Thread(target=self.job.run, args=[stop])
        thread.start()

        def end():
            stop.set()
            thread.join()

        self.callback(end)
        return end

    def write(self, producer, *reviews, offset=None):
        producer.begin()
        producer.write(
            alert_records(
                self.settings, *batch(*reviews, offset=self.scored if offset is None else offset)
            )
        )
        self.scored += len(reviews)

    def score(self, *reviews, offset=None):
        self.write(self.producer, *reviews, offset=offset)
        commit(self.producer)

    def caught_up(self):
        return self.job.caught_up(self.admin)

    def settle(self):
        wait_until(self.caught_up, "the sink")

    def ids(self):
        return sorted(alert.review_id for alert in self.client.scan())

    def topic(self):
        """Every committed value of the alerts topic."""
        reader = self.settings.model_copy(update={"kafka_client": "librdkafka"})
        polls = read(reader, self.admin.unread("nobody", self.settings.topic_alerts))
        return [json.loads(record.value) for records in polls for record in records]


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
