"""A stand-in for a chat service on a loopback port, and notifiers that send to it."""

import json
import time
import uuid
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from typing import NamedTuple

import pytest

from stack import wait_until
from tests.alerts.samples import Shop
from zhenping_alerts.connection import connect
from zhenping_cli.settings import Settings
from zhenping_desk.notifications import notifier, services
from zhenping_desk.notifications.notifier import Notifier

TOKEN = "t0ken-of-the-robot"
SECRET = "SEC-of-the-robot"


class Call(NamedTuple):
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class Chat(ExitStack):
    def __init__(self):
        super().__init__()
        self.calls, self.taken = [], []
        self.objection = lambda call: None
        """Gives None to take a call, or a status, a body and headers."""
        chat = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                call = Call(self.path, dict(self.headers), body, time.monotonic())
                objection = chat.objection(call)
                chat.calls.append(call)
                chat.taken += [] if objection else [call]
                status, answer, headers = objection or (200, '{"errcode": 0, "code": 0}', {})
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(answer.encode())

            def log_message(self, *_):
                pass

        self.server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=self.server.serve_forever, args=[0.02]).start()
        self.callback(self.server.shutdown)
        self.url = f"http://127.0.0.1:{self.server.server_port}/send?key={TOKEN}"

    def settings(self, service, **more):
        own = {f"notify_{service}_url": self.url}
        if service in ("dingtalk", "feishu", "webhook"):
            own[f"notify_{service}_secret"] = SECRET
        return Settings(**own | more)

    def texts(self):
        return [call.json["text"]["content"] for call in self.taken]


class Group(ExitStack):
    """Alerts in Redis, and the notifiers of one service."""

    def __init__(self, chat, redis_url):
        super().__init__()
        self.chat = chat
        self.where = {"redis_url": redis_url, "redis_prefix": uuid.uuid4().hex}
        settings = Settings(**self.where)
        self.shop = Shop(connect(settings), settings)

    def start(self, service="dingtalk", **more):
        """Returns the function that stops this replica."""
        settings = self.chat.settings(service, **self.where, **{"notify_seconds": 1} | more)
        self.notifier, stop = Notifier(settings), Event()
        thread = Thread(target=self.notifier.run, args=[stop])
        thread.start()

        def end():
            stop.set()
            thread.join()

        self.callback(end)
        wait_until(lambda: self.shop.redis.keys(f"{settings.redis_prefix}*:since"), "the start")
        wait_until(self.shop.store.acknowledged, "the notifier's group")
        return end

    def settle(self):
        def all_acknowledged():
            return all(
                done == [len(self.shop.topic)] for done in self.shop.store.acknowledged().values()
            )

        wait_until(all_acknowledged, "the digests")


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Chat() as chat:
        yield chat


@pytest.fixture
def group(chat, redis_url, monkeypatch):
    """With time running ten times as fast."""
    monkeypatch.setattr(services.DingTalk, "gap_seconds", 0.35)
    monkeypatch.setattr(notifier, "FIRST_RETRY_SECONDS", 0.2)
    monkeypatch.setattr(notifier.Sender, "lease_seconds", 3)
    with Group(chat, redis_url) as group:
        yield group
