"""Finds librdkafka clients that only the garbage collector would end."""

import gc
from contextlib import contextmanager, suppress
from pathlib import Path

from stack import wait_until


def _threads():
    """Each client has one of this name. Only Linux lists them."""
    found = set()
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            if name.read_text() == "rdk:main\n":
                found.add(name.parent.name)
    return found


@contextmanager
def no_client_left():
    """The collector would end them on any thread, such as a desk's, which then answers nobody."""
    before = _threads()
    gc.disable()
    try:
        yield
        wait_until(lambda: _threads() <= before, "librdkafka's threads to end", 10)
    finally:
        gc.enable()
