"""What each agent got done."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from statistics import median
from typing import Any

from pydantic import BaseModel
from sqlalchemy import exists, func, select

from zhenping_store.cases.case import OUTCOMES, Outcome
from zhenping_store.columns import day_start, time_of
from zhenping_store.database import Database
from zhenping_store.tables import cases, steps

_LATEST_STEPS = 500


class Work(BaseModel):
    """The times are medians, counted from when each case was raised.

    They leave out the backlog, where nobody waits, and are None if it was all that was closed.
    """

    person: str
    closed: int
    resolved: int
    dismissed: int
    won_over: int
    outcomes: dict[Outcome, int]
    to_first_step: timedelta | None
    to_close: timedelta | None


class Team:
    def __init__(self, database: Database) -> None:
        self._database = database

    def work(self, start: date, end: date) -> list[Work]:
        """The decisions of those days that staff have not taken back. The most closed first."""
        decisions = defaultdict(list)
        for row in self._decisions(start, end):
            decisions[row.person].append(row)
        work = (_work(person, rows) for person, rows in decisions.items())
        return sorted(work, key=lambda each: (-each.closed, each.person))

    def work_in_all(self, start: date, end: date) -> Work:
        return _work("", self._decisions(start, end))

    def holding(self) -> dict[str, int]:
        """How many cases each person has claimed now."""
        query = select(cases.c.assignee, func.count()).where(cases.c.status == "claimed")
        with self._database.reading() as connection:
            rows = connection.execute(query.group_by(cases.c.assignee)).all()
        return {person: count for person, count in sorted(rows)}  # noqa: C416

    def people(self) -> set[str]:
        """Who took, or was given a case by, one of the latest steps."""
        latest = select(steps.c.person, steps.c.assignee).order_by(steps.c.id.desc())
        with self._database.reading() as connection:
            rows = connection.execute(latest.limit(_LATEST_STEPS))
            return {name for row in rows for name in row if name}

    def _decisions(self, start: date, end: date) -> list[Any]:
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
            select(*(steps.c[name] for name in wanted), cases.c.buyer, cases.c.backlog)
            .join_from(steps, cases, cases.c.number == steps.c.case_number)
            .where(steps.c.step.in_(("resolve", "dismiss")), ~steps.c.undone, ~reopened)
            .where(steps.c.at >= time_of(max(0, day_start(start.toordinal(), zone))))
            .where(steps.c.at < time_of(max(0, day_start(end.toordinal() + 1, zone))))
        )
        with self._database.reading() as connection:
            return list(connection.execute(query))


def _work(person: str, rows: list[Any]) -> Work:
    kinds, outcomes = Counter(row.step for row in rows), Counter(row.outcome for row in rows)
    timed = [row for row in rows if not row.backlog]
    return Work(
        person=person,
        closed=len(rows),
        resolved=kinds["resolve"],
        dismissed=kinds["dismiss"],
        won_over=sum(row.buyer == "won_over" for row in rows),
        outcomes={outcome: outcomes[outcome] for outcome in OUTCOMES},
        to_first_step=median(row.first_step_at - row.raised_at for row in timed) if timed else None,
        to_close=median(row.at - row.raised_at for row in timed) if timed else None,
    )
