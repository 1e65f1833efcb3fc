"""The loops that run beside the web server, through every outage."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from threading import Event
from time import monotonic

import structlog

from zhenping_runtime.kafka import KafkaError
from zhenping_store import Store, StoreUnavailable

RETRY_SECONDS = 0.5
LEASE_SECONDS = 6

log = structlog.get_logger()


class Job:
    """Does `once` again and again. It waits out outages, and any other fault ends the desk."""

    name: str
    """What the log calls it."""
    pause_seconds: float = RETRY_SECONDS
    problem: str | None = None

    def once(self, stop: Event) -> None:
        raise NotImplementedError

    def run(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                self.once(stop)
                self.report(None)
            except (KafkaError, StoreUnavailable) as error:
                self.report(str(error))
            stop.wait(RETRY_SECONDS if self.problem else self.pause_seconds)

    def report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning(f"{self.name} is held up", reason=problem)
        elif self.problem and not problem:
            log.info(f"{self.name} goes on")
        self.problem = problem


class LeaderJob(Job):
    """Every replica runs one. That which holds the lease in the store works."""

    lease_seconds: float = LEASE_SECONDS

    def __init__(self, store: Store) -> None:
        self.store = store
        self._holder = secrets.token_hex(8)

    def lead(self, goes_on: Callable[[], bool]) -> None:
        """It asks `goes_on` often, which renews the lease, and returns on a no."""
        raise NotImplementedError

    def once(self, stop: Event) -> None:
        marks, lease, renew_at = self.store.marks, f"lease {self.name}", 0.0

        def goes_on() -> bool:
            nonlocal renew_at
            if monotonic() >= renew_at:
                if not marks.take(lease, self._holder, self.lease_seconds):
                    return False
                renew_at = monotonic() + self.lease_seconds / 3
            return not stop.is_set()

        if goes_on():
            try:
                self.lead(goes_on)
            finally:
                with suppress(StoreUnavailable):
                    marks.drop(lease, self._holder)


class Upkeep(Job):
    name = "removing old reviews"
    pause_seconds = 3600

    def __init__(self, store: Store) -> None:
        self._store = store

    def once(self, stop: Event) -> None:
        if expired := self._store.keep_up(lambda: not stop.is_set()):
            log.info("removed the reviews that were past their retention", reviews=expired)


class SpikeWatch(LeaderJob):
    name = "looking for spikes"
    pause_seconds: float = 2

    def lead(self, goes_on: Callable[[], bool]) -> None:
        began = monotonic()
        self.store.spikes.refresh(goes_on)
        # During a backfill every product changes, and the sink needs the time more.
        self.pause_seconds = max(SpikeWatch.pause_seconds, 20 * (monotonic() - began))
