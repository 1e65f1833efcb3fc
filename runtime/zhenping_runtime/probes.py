"""/livez, /readyz and /metrics."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Event, Thread
from typing import Protocol
from urllib.parse import parse_qs

import structlog
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from zhenping_runtime.settings import ProcessSettings, SettingsError

# Longer than the waits for Kafka in one turn of the loop can add up to.
STUCK_SECONDS = 120

log = structlog.get_logger()


class SideLoop(Protocol):
    """Runs on a thread beside the scoring loop. What it raises ends the service."""

    problem: str | None

    def run(self, stop: Event) -> None: ...


class Health:
    """What the service's threads report, and the probes read."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.trouble: str | None = None
        self.in_group = False
        self.watched: Mapping[str, SideLoop] = {}
        self._clock = clock
        self.beat()

    def beat(self) -> None:
        self._last_beat = self._clock()

    def why_not_live(self) -> list[str]:
        silence = self._clock() - self._last_beat
        return [f"the loop has been stuck for {silence:.0f} s"] if silence > STUCK_SECONDS else []

    def why_not_ready(self, exclude: Collection[str] = ()) -> list[str]:
        problems = {"scoring": self.trouble or (None if self.in_group else "not in the group yet")}
        problems |= {name: side.problem for name, side in self.watched.items()}
        problems = {name: why for name, why in problems.items() if name not in exclude}
        return self.why_not_live() + [f"{name}: {why}" for name, why in problems.items() if why]


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    health: Health

    def handle_error(self, *_: object) -> None:
        log.debug("a probe was not answered", exc_info=True)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        health = self.server.health
        path, _, query = self.path.partition("?")
        exclude = parse_qs(query).get("exclude", [])
        if path == "/metrics":
            self._answer(200, generate_latest(), CONTENT_TYPE_LATEST)
        elif path in ("/livez", "/readyz"):
            problems = health.why_not_live() if path == "/livez" else health.why_not_ready(exclude)
            self._answer(503 if problems else 200, "\n".join([*(problems or ["ok"]), ""]).encode())
        else:
            self._answer(404, b"try /livez, /readyz or /metrics\n")

    def _answer(self, status: int, body: bytes, kind: str = "text/plain; charset=utf-8") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serve_probes(settings: ProcessSettings, health: Health) -> Iterator[int]:
    """Yields the port. A second consumer on a host takes a free one, unless the port was set."""
    host, port = settings.probe_host, settings.probe_port
    try:
        server = _Server((host, port), _Handler)
    except OSError as error:
        if settings.model_fields_set & {"probe_host", "probe_port"}:
            raise SettingsError(
                f"cannot serve the probes on {host}:{port}: {error.strerror}. "
                "Check ZHENPING_PROBE_HOST and ZHENPING_PROBE_PORT (0 takes a free port)"
            ) from None
        log.warning("ZHENPING_PROBE_PORT's default is taken, so a free port is used", taken=port)
        server = _Server((host, 0), _Handler)
    server.health = health
    with server:
        Thread(target=server.serve_forever, args=[0.25], daemon=True).start()
        try:
            log.info("serving probes", port=server.server_address[1])
            yield server.server_address[1]
        finally:
            server.shutdown()
