"""The loops that send messages, one for each service, so that none waits for another."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

import structlog

from zhenping_desk.desk import Desk
from zhenping_desk.jobs import LeaderJob
from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.posting import TIMEOUT_SECONDS, NotDelivered, Refused, post
from zhenping_desk.notifications.services import Service, configured
from zhenping_desk.notifications.waiting import MOST_AT_ONCE, Waiting
from zhenping_desk.notifications.weekly import Weekly, last_due, weekly_of

TICK_SECONDS = 0.5
# A burst is gathered for this long, so that its first alert does not go alone.
GATHER_SECONDS = 2
FIRST_RETRY_SECONDS = 2
LAST_RETRY_SECONDS = 300

log = structlog.get_logger()


def senders(desk: Desk) -> list["Sender"]:
    return [Sender(desk, service) for service in configured(desk.settings)]


class _LeaseEnded(Exception):
    pass


class Sender(LeaderJob):
    """All that it must remember is in marks, so any replica can take over at any point."""

    lease_seconds = 3 * TIMEOUT_SECONDS

    def __init__(self, desk: Desk, service: Service) -> None:
        super().__init__(desk.store)
        self.name = f"sending to {service.name}"
        self._desk, self._service, self._marks = desk, service, desk.store.marks
        self._prefix = f"notify 1 {service.name} "
        self._waiting = Waiting(desk.store, self._prefix, lists_all=service.lists_all)
        self._failures = 0

    def lead(self, goes_on: Callable[[], bool]) -> None:
        while goes_on():
            if not self._has("paused"):
                try:
                    self._send_a_digest(goes_on)
                    self._send_the_week(goes_on)
                except _LeaseEnded:
                    return
                except NotDelivered as error:
                    self._pause(error)
                else:
                    self._failures = 0
                    self.report(None)
            time.sleep(min(TICK_SECONDS, self._service.gap_seconds))

    def _send_a_digest(self, goes_on: Callable[[], bool]) -> None:
        is_full = self._service.lists_all and self._waiting.count() >= MOST_AT_ONCE
        if not is_full:
            if self._has("sent"):
                return
            self._gather()
        digest, turn = self._waiting.digest()
        if digest:
            self._deliver(self._service.fitted(digest), goes_on)
            self._marks.set(self._prefix + "sent", seconds=self._desk.settings.notify_seconds)
        self._waiting.pass_to(turn)

    def _gather(self) -> None:
        until, seen = time.monotonic() + GATHER_SECONDS, 0
        while seen < (seen := self._waiting.count()) and time.monotonic() < until:
            time.sleep(TICK_SECONDS)

    def _deliver(self, digest: Digest, goes_on: Callable[[], bool]) -> None:
        """Halves a refused digest until the item at fault stands alone, then tells less of it."""
        if self._is_taken(digest, goes_on):
            self._waiting.sent(digest)
        else:
            for part in digest.in_smaller_parts():
                self._deliver(part, goes_on)

    def _send_the_week(self, goes_on: Callable[[], bool]) -> None:
        settings, mark = self._desk.settings, self._prefix + "week"
        if settings.notify_weekly == "off" or self._service.lists_all:
            return
        day = last_due(datetime.now(UTC).astimezone(settings.time_zone), settings.notify_weekly)
        last = self._marks.get(mark)
        if last and (last >= day.isoformat() or self._desk.is_filling()):
            return
        # A group's first summary is the next one that falls due.
        if last and (weekly := weekly_of(self.store, self._desk.themes, day)):
            weekly = self._service.fitted(weekly)
            if not self._is_taken(weekly, goes_on):
                self._is_taken(weekly.listing(0), goes_on)
        self._marks.set(mark, day.isoformat())

    def _is_taken(self, message: Digest | Weekly, goes_on: Callable[[], bool]) -> bool:
        """False if a shorter text may get through. Raises NotDelivered."""
        self._wait_for_the_rate(goes_on)
        try:
            post(self._service, message)
        except Refused as error:
            if not message.listed:
                raise
            log.warning(f"{self._service.name} refused a message", reason=str(error))
            return False
        return True

    def _wait_for_the_rate(self, goes_on: Callable[[], bool]) -> None:
        """The mark holds the rate across restarts, and even if two replicas think it their turn."""
        gap = self._service.gap_seconds
        while goes_on():
            if self._marks.take(self._prefix + "request", str(time.time_ns()), gap):
                return
            time.sleep(min(TICK_SECONDS, gap))
        raise _LeaseEnded

    def _pause(self, error: NotDelivered) -> None:
        delay = min(FIRST_RETRY_SECONDS * 2 ** min(self._failures, 10), LAST_RETRY_SECONDS)
        self._failures += 1
        self.report(str(error))
        self._marks.set(self._prefix + "paused", seconds=max(delay, error.pause))

    def _has(self, mark: str) -> bool:
        return self._marks.get(self._prefix + mark) is not None
