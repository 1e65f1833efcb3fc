"""Stands between the consumers and the brokers, and cuts a connection at a chosen request."""

import socket
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event, Lock, Thread

from stack import free_port

PRODUCE, OFFSET_COMMIT, ADD_PARTITIONS_TO_TXN, END_TXN, TXN_OFFSET_COMMIT = 0, 8, 24, 26, 28


@dataclass
class Trap:
    """Springs once, on a request of this kind that holds `needle`."""

    api_key: int
    needle: bytes
    lets_through: bool
    """Whether the broker gets the request, so that only the answer is lost."""
    action: Callable[[], None] = lambda: None
    sprung: Event = field(default_factory=Event)


class Proxy:
    def __init__(self):
        self.traps = []
        self.rewrite = lambda answer: answer
        self._lock = Lock()

    def route(self, broker_port):
        listener = socket.create_server(("127.0.0.1", free_port()))
        Thread(target=self._accept, args=[listener, broker_port], daemon=True).start()
        return listener.getsockname()[1]

    def _accept(self, listener, broker_port):
        while True:
            client, _ = listener.accept()
            try:
                broker = socket.create_connection(("127.0.0.1", broker_port))
            except OSError:
                client.close()
                continue
            for end in (client, broker):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            Thread(target=self._requests, args=[client, broker], daemon=True).start()
            Thread(target=self._answers, args=[client, broker], daemon=True).start()

    def _requests(self, client, broker):
        with client, broker, client.makefile("rb") as stream:
            with suppress(OSError):
                while size := stream.read(4):
                    request = stream.read(int.from_bytes(size))
                    if trap := self._sprung_by(request):
                        trap.action()
                        trap.sprung.set()
                        client.shutdown(socket.SHUT_RDWR)
                        if trap.lets_through:
                            broker.sendall(size + request)
                        break
                    broker.sendall(size + request)
            with suppress(OSError):
                broker.shutdown(socket.SHUT_RDWR)

    def _answers(self, client, broker):
        with suppress(OSError):
            while chunk := broker.recv(1 << 18):
                client.sendall(self.rewrite(chunk))
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)

    def _sprung_by(self, request):
        with self._lock:
            for trap in self.traps:
                if int.from_bytes(request[:2]) == trap.api_key and trap.needle in request:
                    self.traps.remove(trap)
                    return trap
        return None
