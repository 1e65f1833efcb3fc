"""A server process that can be started, stopped and started again."""

import os
import random
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self, TypeVar

T = TypeVar("T")

HOST = "127.0.0.1"
_ports_given: set[int] = set()


class MissingProgram(Exception):
    """A program that a server needs is not installed."""


def find_program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise MissingProgram(f"{name} is not installed")
    return path


def free_port() -> int:
    """A port below the range of outgoing connections, which could take it during a restart."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        if port not in _ports_given:
            _ports_given.add(port)
            return port


def wait_until(
    condition: Callable[[], T | None], what: str, timeout: float = 60, interval: float = 0.1
) -> T:
    """Returns the first true value of `condition`, or raises TimeoutError."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what}")
        time.sleep(interval)
    return value


def freeze(process: subprocess.Popen[Any]) -> None:
    """Waits for it to stop: on a busy machine, its threads go on for a while after the signal."""
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)


class Server:
    """Runs `command` with its output in `log`. It is ready once the output holds `ready_line`."""

    def __init__(
        self, command: list[str], log: Path, ready_line: str, user: str | None = None
    ) -> None:
        self.log = log
        self._user = user
        self._command = command
        self._ready_line = ready_line
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def launch(self) -> None:
        with self.log.open("wb") as log:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, user=self._user
            )

    def wait(self) -> None:
        wait_until(self._ready, f"the server that writes {self.log}", timeout=180)

    def start(self) -> None:
        self.launch()
        self.wait()

    def stop(self, how: signal.Signals = signal.SIGKILL) -> None:
        if self._process is not None:
            self._process.send_signal(how)
            self._process.wait()

    def freeze(self) -> None:
        """Its connections stay open, and nothing answers."""
        assert self._process is not None
        freeze(self._process)

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _ready(self) -> bool:
        running = self.running
        output = self.log.read_text(errors="replace")
        if not running:
            raise RuntimeError(f"{self._command[0]} ended while starting:\n{output[-3000:]}")
        return self._ready_line in output
