"""Desks on real servers, fed with model-written alerts so that no test rests on the model."""

import time
from contextlib import ExitStack, closing

import httpx2

from stack import wait_until
from tests.alerts.samples import alert
from zhenping_alerts.versions import Source
from zhenping_cli.settings import Settings
from zhenping_consumer.copier.records import event_message
from zhenping_consumer.topics import create_missing, needed_topics
from zhenping_desk.server import running_desk
from zhenping_runtime.kafka import Admin, open_producer

TOKENS = {"小王": "wang-0123456789abcdef", "bo": "bo-0123456789abcdefgh"}


def complaint(
    review_id, text="习惯好评，不过开不了机", words="开不了机", aspect="product", **fields
):
    at = text.index(words)
    opinion = {"aspect": aspect, "sentiment": "negative", "words": words}
    opinions = [opinion | {"span": (at, at + len(words))}]
    return alert(review_id, text, evidence=[words], aspects=[aspect], opinions=opinions, **fields)


class Rig(ExitStack):
    def __init__(self, environment, **changes):
        super().__init__()
        values = {name.removeprefix("ZHENPING_").lower(): v for name, v in environment.items()}
        self._values = values | {"desk_listen_port": 0, "topic_partitions": 1} | changes
        self.settings = Settings(**self._values)
        create_missing(Admin(self.settings), needed_topics(self.settings))
        self._producer = self.enter_context(closing(open_producer(self.settings)))

    def open(self, **changes):
        """A client of one more replica. `client.stop()` ends both."""
        replica = self.enter_context(ExitStack())
        desk = replica.enter_context(running_desk(Settings(**self._values | changes)))
        client = httpx2.Client(base_url=desk.address, timeout=60, trust_env=False)
        client.stop = replica.close
        return replica.enter_context(client)

    def send(self, *events):
        """Each goes to the alerts topic and, if it is an alert, to the scored topic."""
        for event in events:
            source = Source("reviews", 0, time.time_ns(), 0)
            messages = [event_message(self.settings, event, source, [])]
            if hasattr(event, "text"):
                messages.append((self.settings.topic_scored, *messages[0][1:]))
            self._producer.write(messages)


def ids(client, **filters):
    return [
        each["review_id"] for each in client.get("/api/alerts", params=filters).json()["alerts"]
    ]


def wait_for_alerts(client, count, **filters):
    wait_until(lambda: len(ids(client, **filters)) == count, f"{count} alerts")


def act(client, review_id, step, name="ann", **body):
    return client.post(
        f"/api/alerts/{review_id}/{step}", headers={"X-Zhenping-Name": name}, json=body or None
    )
