"""A stand-in for a chat service on a loopback port, and desks that send to it."""

import json
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import NamedTuple

import pytest

from stack import wait_until
from zhenping_cli.settings import Settings
from zhenping_desk.notifications import sender, services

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
        return Settings(**self.address(service) | more)

    def address(self, service):
        own = {f"notify_{service}_url": self.url}
        if service in ("dingtalk", "feishu", "webhook"):
            own[f"notify_{service}_secret"] = SECRET
        return own

    def texts(self):
        return [call.json["text"]["content"] for call in self.taken]


class Group:
    """A store, and the desks that tell one service of it."""

    def __init__(self, chat, rig):
        self.chat, self.store, self.send, self._rig = chat, rig.store, rig.send, rig

    def start(self, service="dingtalk", **more):
        """Returns a client of this replica."""
        self._service = service
        desk = self._rig.open(**self.chat.address(service), **{"notify_seconds": 1} | more)
        wait_until(lambda: self.mark("position"), "the start")
        return desk

    def mark(self, name):
        return self.store.marks.get(f"notify 1 {self._service} {name}")

    def settle(self):
        latest = self.store.cases.latest_turn()
        wait_until(lambda: json.loads(self.mark("position"))["turn"] >= latest, "the digests")


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Chat() as chat:
        yield chat


@pytest.fixture
def group(chat, rig, monkeypatch):
    """With time running ten times as fast."""
    monkeypatch.setattr(services.DingTalk, "gap_seconds", 0.1)
    monkeypatch.setattr(sender, "TICK_SECONDS", 0.05)
    monkeypatch.setattr(sender, "FIRST_RETRY_SECONDS", 0.2)
    return Group(chat, rig)
