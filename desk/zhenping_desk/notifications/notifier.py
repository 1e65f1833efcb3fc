"""The loops that send digests, one for each service, so that none waits for another."""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from functools import cached_property
from threading import Event

import structlog
from redis import Redis

from zhenping_alerts import AlertClient
from zhenping_alerts.products.client import ProductClient
from zhenping_consumer.turns import TakingTurns
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.marks import Marks, key_of
from zhenping_desk.notifications.posting import TIMEOUT_SECONDS, NotDelivered, Refused, post
from zhenping_desk.notifications.services import Service, configured
from zhenping_desk.notifications.waiting import Waiting

TICK_SECONDS = 0.25
# A burst is gathered for this long, so that its first alert does not go alone.
GATHER_SECONDS = 2
FIRST_RETRY_SECONDS = 2
LAST_RETRY_SECONDS = 300
OLDER_SECONDS = 3600
MOST_SPIKES = 100

log = structlog.get_logger()


class Notifier:
    def __init__(self, settings: AllDeskSettings, redis: Redis | None = None) -> None:
        """`redis` replaces the connection that the settings describe."""
        self.senders = [Sender(settings, redis, service) for service in configured(settings)]

    @property
    def problem(self) -> str | None:
        problems = [f"{each.job}: {each.problem}" for each in self.senders if each.problem]
        return "; ".join(problems) or None

    def run(self, stop: Event) -> None:
        """Blocks until `stop` is set, unless there is no service to send to."""
        with ThreadPoolExecutor(len(self.senders) or 1) as threads:
            running = [threads.submit(sender.run, stop) for sender in self.senders]
            for ended in wait(running, return_when=FIRST_EXCEPTION).done:
                stop.set()  # A fault in one ends the others, so that it comes to light.
                ended.result()


class _TurnEnded(Exception):
    pass


class Sender(TakingTurns):
    lease_seconds = 3 * TIMEOUT_SECONDS
    _settings: AllDeskSettings

    def __init__(self, settings: AllDeskSettings, redis: Redis | None, service: Service) -> None:
        super().__init__(settings, redis, key_of(settings.redis_prefix, service.name, "lease"))
        self.job = f"sending to {service.name}"
        self._service = service
        self._failures = 0

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self._redis, self._settings.redis_prefix, self._service.name)

    @cached_property
    def _waiting(self) -> Waiting:
        client = AlertClient(self._settings, self._redis)
        follower = client.follow(f"notify.{self._service.name}", redeliver_after=self.lease_seconds)
        return Waiting(follower, lists_all=self._service.lists_all)

    def _stand_by(self) -> None:
        # The replica that has the turn sends what this one had gathered.
        vars(self).pop("_waiting", None)
        super()._stand_by()

    def _work(self, goes_on: Callable[[], bool]) -> None:
        products = ProductClient(self._settings, self._redis)
        while goes_on():
            self._marks.since()  # Notes the time now, if Redis has lost it.
            self._gather()
            if not self._failures:
                self._report(None)
            if self._marks.has("paused") or (self._marks.has("sent") and self._waiting.room):
                continue
            digest = self._waiting.digest(self._marks.untold(products.spikes(MOST_SPIKES)))
            if digest.listed or digest.more or (digest.older and not self._marks.has("older")):
                try:
                    self._send(digest, goes_on)
                except _TurnEnded:
                    return

    def _gather(self) -> None:
        until = time.monotonic() + GATHER_SECONDS
        if not self._waiting.room:
            time.sleep(self._service.gap_seconds)
        while self._waiting.room and self._waiting.gather(TICK_SECONDS):
            if time.monotonic() > until:
                return

    def _send(self, digest: Digest, goes_on: Callable[[], bool]) -> None:
        try:
            self._deliver(self._service.fitted(digest), goes_on)
        except NotDelivered as error:
            delay = min(FIRST_RETRY_SECONDS * 2 ** min(self._failures, 10), LAST_RETRY_SECONDS)
            self._failures += 1
            self._report(str(error))
            self._marks.set("paused", max(delay, error.pause))
        else:
            self._failures = 0
            self._marks.set("sent", self._settings.notify_seconds)

    def _deliver(self, digest: Digest, goes_on: Callable[[], bool]) -> None:
        """Halves a refused digest until the item at fault stands alone, then tells less of it."""
        self._wait_for_the_rate(goes_on)
        try:
            post(self._service, digest)
        except Refused as error:
            if not digest.listed:
                raise
            log.warning(f"{self._service.name} refused a digest", reason=str(error))
            for part in digest.in_smaller_parts():
                self._deliver(part, goes_on)
            return
        self._waiting.sent(digest)
        self._marks.tell(digest.spikes)
        if digest.older:
            self._marks.set("older", OLDER_SECONDS)

    def _wait_for_the_rate(self, goes_on: Callable[[], bool]) -> None:
        """The mark holds the rate across restarts, and even if two replicas think it their turn."""
        while goes_on():
            if self._marks.take("request", self._service.gap_seconds):
                return
            time.sleep(min(TICK_SECONDS, self._service.gap_seconds))
        raise _TurnEnded
