"""A shop's side of the service: it writes reviews, runs the commands, and reads what comes out."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache
from threading import Event

from zhenping import Scorer
from zhenping_alerts import AlertClient
from zhenping_consumer.reading import read
from zhenping_consumer.service import consume
from zhenping_consumer.topics import create_missing, needed_topics
from zhenping_runtime.kafka import Admin, open_producer
from zhenping_runtime.probes import Health

PRAISE = "物流很快，包装严实，用着非常顺手，满意"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
CLIENTS = ["kafka-python", "librdkafka"]
COMMAND = [sys.executable, "-m", "zhenping_cli"]

shipped_scorer = cache(Scorer)


def review(review_id, text=PRAISE, **fields):
    content = {"review_id": review_id, "text": text, "rating": 5, **fields}
    return json.dumps(content, ensure_ascii=False).encode()


def environment(**settings):
    return os.environ | {f"ZHENPING_{name.upper()}": str(v) for name, v in settings.items()}


def zhenping(*arguments, **settings):
    return subprocess.run(
        [*COMMAND, *arguments], env=environment(**settings), capture_output=True, text=True
    )


class Shop:
    def __init__(self, settings, **changes):
        self.settings = settings
        self.change(**{"topic_partitions": 1} | changes)
        self.admin = Admin(self.settings)

    def change(self, **changes):
        self.settings = self.settings.model_copy(update=changes)

    def send(self, *values, key=None, headers=()):
        create_missing(self.admin, needed_topics(self.settings))
        writer = self.settings.model_copy(update={"kafka_client": "librdkafka"})
        with closing(open_producer(writer)) as producer:
            producer.write([(writer.topic_input, key, value, list(headers)) for value in values])

    def consume(self, scorer=None):
        consume(self.settings, until_idle=True, scorer=scorer or shipped_scorer())

    @contextmanager
    def consuming(self):
        """Runs the service on a thread, and yields its health."""
        stop, health = Event(), Health()
        with ThreadPoolExecutor(1) as thread:
            service = thread.submit(
                consume, self.settings, stop, scorer=shipped_scorer(), health=health
            )
            try:
                yield health
            finally:
                stop.set()
                service.result()

    def records(self, role):
        everything = self.admin.unread(f"{self.settings.kafka_group}.nobody", self.topic(role))
        return [record for records in read(self.settings, everything) for record in records]

    def topic(self, role):
        return getattr(self.settings, f"topic_{role}")

    def verdicts(self):
        return [json.loads(record.value) for record in self.records("scored")]

    def scored_ids(self):
        return [verdict["review_id"] for verdict in self.verdicts()]

    def alerts(self):
        with AlertClient(self.settings) as client:
            return list(client.scan())
