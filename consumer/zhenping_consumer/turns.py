"""A background job that replicas take turns at, through every outage."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from threading import Event

import structlog
from redis import Redis

from zhenping_alerts.connection import RedisUnavailable, connect
from zhenping_alerts.lease import LEASE_SECONDS, Lease
from zhenping_alerts.store import StoreChanged
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin
from zhenping_schemas.errors import ZhenpingError

RETRY_SECONDS = 0.5

log = structlog.get_logger()


class TakingTurns(ABC):
    """Every replica runs one. That which holds the lease in Redis works, and the rest stand by."""

    job: str
    """What the log calls it."""
    lease_seconds: float = LEASE_SECONDS

    def __init__(self, settings: ConsumerSettings, redis: Redis | None, lease_key: str) -> None:
        """`redis` replaces the connection that the settings describe."""
        self.problem: str | None = None
        self._settings = settings
        self._given_redis = redis
        self._lease_key = lease_key

    def run(self, stop: Event) -> None:
        """Blocks until `stop` is set. It waits out outages, and says why in `problem`."""
        try:
            while not stop.is_set():
                self._try_a_turn(stop)
                stop.wait(RETRY_SECONDS)
        finally:
            if "_admin" in vars(self):
                self._admin.close()

    @abstractmethod
    def _work(self, goes_on: Callable[[], bool]) -> None:
        """One turn. It asks `goes_on` often, which renews the lease, and returns on a no."""

    def _stand_by(self) -> None:
        self._report(None)

    @cached_property
    def _admin(self) -> Admin:
        return Admin(self._settings)

    @cached_property
    def _redis(self) -> Redis:
        return self._given_redis or connect(self._settings)

    @cached_property
    def _lease(self) -> Lease:
        return Lease(self._redis, self._lease_key, self.lease_seconds)

    def _try_a_turn(self, stop: Event) -> None:
        try:
            self._take_a_turn(stop)
        except StoreChanged:
            log.info(f"Redis lost data or another replica wrote to it; {self.job} starts over")
        except ZhenpingError as error:
            self._report(str(error))

    def _take_a_turn(self, stop: Event) -> None:
        def goes_on() -> bool:
            return not stop.is_set() and self._lease.hold()

        if not goes_on():
            self._stand_by()
            return
        try:
            self._work(goes_on)
        finally:
            with suppress(RedisUnavailable):
                self._lease.release()

    def _report(self, problem: str | None) -> None:
        if problem and problem != self.problem:
            log.warning(f"{self.job} is held up", reason=problem)
        elif self.problem and not problem:
            log.info(f"{self.job} goes on")
        self.problem = problem
