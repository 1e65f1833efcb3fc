"""Programs that run pinned to their cores, and what Linux knows of them."""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import Self, TypeVar

from stack import wait_until
from zhenping_runtime.settings import PREFIX

T = TypeVar("T")

ROOT = Path(__file__).parents[2]
CORES = sorted(os.sched_getaffinity(0))
# What is measured has the first core to itself. The servers and the benchmark share the rest.
MEASURED_CORE, OTHER_CORES = CORES[:1], CORES[1:] or CORES
ZHENPING = ("-m", "zhenping_cli")
# An installed package has its bytecode, so a checkout may write its own.
_UNSET = PREFIX, "PYTHONDONTWRITEBYTECODE"


class Process:
    """Python with these arguments. It inherits none of the shell's ZHENPING_* settings."""

    def __init__(
        self,
        *arguments: object,
        environment: Mapping[str, str] = {},
        cores: Sequence[int] = MEASURED_CORE,
    ) -> None:
        inherited = {name: v for name, v in os.environ.items() if not name.startswith(_UNSET)}
        self._output = TemporaryFile()  # noqa: SIM115
        self._child = subprocess.Popen(
            ["taskset", "-c", ",".join(map(str, cores)), sys.executable, *map(str, arguments)],
            cwd=ROOT,
            env=inherited | dict(environment),
            stdin=subprocess.DEVNULL,
            stdout=self._output,
            stderr=self._output,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._child.kill()
        self._child.wait()
        self._output.close()

    @property
    def output(self) -> str:
        return os.pread(self._output.fileno(), 1 << 24, 0).decode(errors="replace")

    def wait_until(
        self, test: Callable[[], T | None], what: str, timeout: float = 300, interval: float = 0.02
    ) -> T:
        """Gives up at once if the process has ended."""

        def while_running() -> T | None:
            ended = self._child.poll() is not None
            if not (value := test()) and ended:
                raise RuntimeError(f"a process ended before {what}:\n{self.output[-3000:]}")
            return value

        return wait_until(while_running, what, timeout, interval)

    def finish(self) -> None:
        if self._child.wait():
            raise RuntimeError(f"{self._child.args!r} failed:\n{self.output[-3000:]}")

    def stop(self) -> None:
        self._child.terminate()
        self.finish()

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self._child.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def megabytes(self, *, peak: bool = False) -> float:
        """Resident memory, in millions of bytes."""
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        return int(re.findall(rf"Vm{'HWM' if peak else 'RSS'}:\s*(\d+)", status)[0]) * 1024 / 1e6


def run(
    *arguments: object, environment: Mapping[str, str] = {}, cores: Sequence[int] = MEASURED_CORE
) -> str:
    """Runs to its end, and returns what it printed."""
    with Process(*arguments, environment=environment, cores=cores) as process:
        process.finish()
        return process.output
