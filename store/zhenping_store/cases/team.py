"""What each agent got done."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import Any

from pydantic import BaseModel
from sqlalchemy import exists, select

from zhenping_store.cases.case import OUTCOMES, Outcome
from zhenping_store.columns import day_start, time_of
from zhenping_store.database import Database
from zhenping_store.tables import cases, steps


class Work(BaseModel):
    """The times are medians, counted from when each case was raised."""

    person: str
    closed: int
    resolved: int
    dismissed: int
    won_over: int
    outcomes: dict[Outcome, int]
    to_first_step: timedelta
    to_close: timedelta


class Team:
    def __init__(self, database: Database) -> None:
        self._database = database

    def work(self, start: date, end: date) -> list[Work]:
        """The decisions of those days that staff have not taken back. The most closed first."""
        zone, later = self._database.settings.time_zone, steps.alias()
        reopened = exists().where(
            later.c.case_number == steps.c.case_number,
            later.c.id > steps.c.id,
            later.c.step == "reopen",
            later.c.raised_at == steps.c.raised_at,
            ~later.c.undone,
        )
        wanted = "person", "step", "outcome", "at", "raised_at", "first_step_at"
        query = (
            select(*(steps.c[name] for name in wanted), cases.c.buyer)
            .join_from(steps, cases, cases.c.number == steps.c.case_number)
            .where(steps.c.step.in_(("resolve", "dismiss")), ~steps.c.undone, ~reopened)
            .where(steps.c.at >= time_of(max(0, day_start(start.toordinal(), zone))))
            .where(steps.c.at < time_of(max(0, day_start(end.toordinal() + 1, zone))))
        )
        decisions = defaultdict(list)
        with self._database.reading() as connection:
            for row in connection.execute(query):
                decisions[row.person].append(row)
        work = (_work(person, rows) for person, rows in decisions.items())
        return sorted(work, key=lambda each: (-each.closed, each.person))


def _work(person: str, rows: list[Any]) -> Work:
    kinds, outcomes = Counter(row.step for row in rows), Counter(row.outcome for row in rows)
    return Work(
        person=person,
        closed=len(rows),
        resolved=kinds["resolve"],
        dismissed=kinds["dismiss"],
        won_over=sum(row.buyer == "won_over" for row in rows),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        to_first_step=median(row.first_step_at - row.raised_at for row in rows),
        to_close=median(row.at - row.raised_at for row in rows),
    )
