"""Fills the store from the scored topic."""

from prometheus_client import Gauge

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.jobs import Job
from zhenping_desk.stream.claim import Claim
from zhenping_desk.stream.sink import SqlSink
from zhenping_store import Store

UP = Gauge("zhenping_store_up", "0 while verdicts cannot be read or stored, or else 1.")


class Stream:
    def __init__(self, settings: AllDeskSettings, store: Store) -> None:
        self.claim = Claim(settings, store)
        self.jobs: list[Job] = [self.claim, SqlSink(settings, store, self.claim.held)]
        self.is_behind = self.claim.is_behind
        UP.set_function(lambda: self.problem is None)

    @property
    def problem(self) -> str | None:
        return next((job.problem for job in self.jobs if job.problem), None)
