"""Desks on a store that is fed model-written verdicts, so that no test rests on the model."""

from contextlib import ExitStack

import httpx2

from stack import wait_until
from tests.store import verdicts
from zhenping_cli.settings import Settings
from zhenping_desk.server import running_desk
from zhenping_store import Store

TOKENS = {"小王": "wang-0123456789abcdef", "bo": "bo-0123456789abcdefgh"}


def complaint(review_id, text="习惯好评，不过开不了机", words="开不了机", topic="defect", **fields):
    at = text.index(words)
    opinions = [verdicts.opinion(words, topic) | {"span": (at, at + len(words))}]
    usual = {"product_id": "p9", "order_id": "o3", "opinions": opinions}
    return verdicts.complaint(review_id, text, topic, **usual | fields)


class Rig(ExitStack):
    def __init__(self, database_url, **changes):
        super().__init__()
        self._values = {"database_url": database_url, "desk_listen_port": 0} | changes
        self.settings = Settings(**self._values)
        self.store = self.enter_context(Store(self.settings))

    def open(self, kafka=False, **changes):
        """A client of one more replica. `client.stop()` ends both."""
        replica = self.enter_context(ExitStack())
        running = replica.enter_context(running_desk(Settings(**self._values | changes), kafka))
        client = httpx2.Client(base_url=running.address, timeout=60, trust_env=False)
        client.stop, client.desk, client.threads = replica.close, running.desk, running.threads
        return replica.enter_context(client)

    def send(self, *said):
        verdicts.stream(self.store, *said)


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
