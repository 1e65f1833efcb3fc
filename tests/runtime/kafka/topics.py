"""What operators do to topics."""

import uuid
from contextlib import closing, suppress

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions

from stack import wait_until
from zhenping_runtime.kafka import Admin, KafkaError, open_producer


class Topics:
    def __init__(self, settings):
        self._settings = settings.model_copy(update={"kafka_client": "librdkafka"})
        servers = settings.kafka_bootstrap_servers
        self._client = AdminClient({"bootstrap.servers": servers, "log_level": 0})

    def create(self, partitions, topic=None):
        topic = topic or f"t{uuid.uuid4().hex[:10]}"
        with closing(Admin(self._settings)) as admin:
            admin.create(topic, partitions, {})
        self._wait_for(topic, partitions)
        return topic

    def delete(self, topic):
        self._client.delete_topics([topic])[topic].result()
        self._wait_for(topic, 0)

    def recreate(self, topic, partitions):
        self.delete(topic)
        self.create(partitions, topic)

    def grow(self, topic, partitions):
        self._client.create_partitions([NewPartitions(topic, partitions)])[topic].result()
        self._wait_for(topic, partitions)

    def remove_before(self, topic, offset, partition=0):
        """As retention does."""
        for done in self._client.delete_records(
            [TopicPartition(topic, partition, offset)]
        ).values():
            done.result()

    def write(self, topic, numbers, padding=0):
        values = [b"%d" % number for number in numbers]
        with closing(open_producer(self._settings)) as producer:
            producer.write([(topic, value, value + b" " * padding, []) for value in values])

    def _wait_for(self, topic, partitions):
        def has_them():
            with closing(Admin(self._settings)) as admin, suppress(KafkaError):
                return len(admin.end_offsets(topic)) == partitions

        wait_until(has_them, f"{partitions} partitions of {topic}")
