"""A limit on calls that both clients can let wait for ever when a coordinator is lost or moves."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

from zhenping_runtime.kafka.interface import TIMEOUT, KafkaError

_Result = TypeVar("_Result")


class OverdueError(KafkaError):
    """The call has not returned."""


def in_background(call: Callable[[], _Result]) -> Future[_Result]:
    """On a thread that, unlike an executor's, does not keep the process from ending."""
    outcome: Future[_Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


def in_time(call: Callable[[], _Result], what: str) -> _Result:
    """A call that runs over is left behind on its thread, and may yet take effect."""
    try:
        return in_background(call).result(TIMEOUT + 1)
    except TimeoutError:
        raise OverdueError(f"the brokers did not answer {what} in time") from None
