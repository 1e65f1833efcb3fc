"""Fills the store from the scored topic."""

from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.jobs import Job
from zhenping_desk.stream.claim import Claim
from zhenping_desk.stream.sink import SqlSink
from zhenping_store import Store


class Stream:
    def __init__(self, settings: AllDeskSettings, store: Store) -> None:
        self.claim = Claim(settings, store)
        self.jobs: list[Job] = [self.claim, SqlSink(settings, store, self.claim.held)]
        self.is_behind = self.claim.is_behind

    @property
    def problem(self) -> str | None:
        return next((job.problem for job in self.jobs if job.problem), None)
