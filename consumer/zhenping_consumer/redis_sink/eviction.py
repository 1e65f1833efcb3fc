"""Tells a Redis that keeps evicting the alerts from one that lost them once."""

import time
from collections.abc import Callable

from redis import Redis

from zhenping_alerts.check import STOP_EVICTING, evicting_policy, server_info

# Where Redis hides its policy, this many losses in the time below count as eviction.
LOSSES = 3
QUIET_SECONDS = 60


class EvictionWatch:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.problem: str | None = None
        self._clock = clock
        self._losses: list[float] = []

    def lost_alerts(self, redis: Redis) -> None:
        self._losses = [*self._recent_losses()[-LOSSES:], self._clock()]
        server = server_info(redis)
        if (policy := evicting_policy(server)) and server.get("evicted_keys"):
            self.problem = f"Redis is full, and evicts the alerts under {policy}. {STOP_EVICTING}"
        elif not server and len(self._losses) >= LOSSES:
            self.problem = f"Redis keeps losing the alerts, as when it evicts keys. {STOP_EVICTING}"

    def holds_all_alerts(self, redis: Redis) -> None:
        """The problem ends when the policy has changed, or the losses have stopped."""
        if self.problem:
            server = server_info(redis)
            if (server and not evicting_policy(server)) or not self._recent_losses():
                self.problem = None

    def _recent_losses(self) -> list[float]:
        return [at for at in self._losses if at > self._clock() - QUIET_SECONDS]
