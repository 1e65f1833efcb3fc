"""The servers, the consumers and the load of one run, and what can be seen of them from outside."""

import random
import time

from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from kafka import KafkaAdminClient, errors

from stack import wait_until
from zhenping_runtime.kafka import Admin, KafkaError, KafkaSettings

PATIENCE = 120


class Rig:
    def __init__(self, kafka, redis, postgres, proxy, fleets, workload, seed):
        self.kafka, self.redis, self.postgres, self.proxy = kafka, redis, postgres, proxy
        self.fleets, self.workload = fleets, workload
        self.random = random.Random(seed)
        self.recoveries = []
        """The seconds from each kill until all partitions flowed again."""
        # The suite's own clients go round the proxy.
        self.servers = kafka.addresses["INTERNAL"]
        self.admin = Admin(KafkaSettings(kafka_bootstrap_servers=self.servers))
        self.client = AdminClient({"bootstrap.servers": self.servers, "log_level": 0})
        self.groups = KafkaAdminClient(
            bootstrap_servers=self.servers,
            metadata_max_age_ms=2000,
            request_timeout_ms=5000,
            reconnect_backoff_max_ms=500,
        )

    def close(self):
        self.groups.close()
        self.admin.close()

    def wait(self, condition, what):
        def holds():
            for fleet in self.fleets:
                fleet.assert_running()
            try:
                return condition()
            except (KafkaError, KafkaException, errors.KafkaError):
                return False

        return wait_until(holds, what, PATIENCE, interval=0.2)

    def wait_for_flow(self):
        """Until each partition has committed a record that was written after this call."""
        started = time.monotonic()
        ends = self.wait(lambda: [self.admin.end_offsets(f.input) for f in self.fleets], "offsets")
        for fleet, goal in zip(self.fleets, ends, strict=True):

            def passed(fleet=fleet, goal=goal):
                committed = self.admin.committed(fleet.name, fleet.input)
                return all(at in committed and committed[at].offset > goal[at] for at in goal)

            self.wait(passed, f"{fleet.name} to flow")
        return time.monotonic() - started

    def members(self, fleet):
        # Every broker is asked, because this client would not notice that a coordinator moved.
        nodes = range(len(self.servers.split(",")))
        answers = [self.groups.describe_groups([fleet.name], node)[fleet.name] for node in nodes]
        stable = [answer for answer in answers if answer["group_state"] == "Stable"]
        return {member["member_id"] for answer in stable for member in answer["members"]}

    def wait_for_members(self, absent=0):
        for fleet in self.fleets:
            self.wait(
                lambda fleet=fleet: len(self.members(fleet)) == len(fleet.running) - absent,
                f"the members of {fleet.name}",
            )

    def wait_for_replicas(self):
        def in_sync():
            topics = self.client.list_topics(timeout=5).topics.values()
            partitions = [partition for topic in topics for partition in topic.partitions.values()]
            return all(len(each.isrs) == len(self.kafka.brokers) for each in partitions)

        self.wait(in_sync, "every replica to be in sync")
