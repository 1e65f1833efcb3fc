"""What each agent got done in a period, for a lead."""

from datetime import datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from zhenping_desk.access import require_lead
from zhenping_desk.api.alerts import stats
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import Scope
from zhenping_desk.pages.visits import show
from zhenping_desk.problems import Problem
from zhenping_store import CaseSelection
from zhenping_store.cases.case import OUTCOMES

router = APIRouter(dependencies=[Depends(require_lead)])

_PERIODS = {"team_today": 1, "team_week": 7, "team_month": 30}


@router.get("/team")
def team(request: Request, desk: TheDesk, asked: Annotated[Scope, Query()]) -> Response:
    today = datetime.now(desk.settings.time_zone).date()
    end = asked.end or today
    start = asked.start or min(end, today - timedelta(6))
    if start > end:
        raise Problem(422, "period_is_backwards")
    everyone, each = desk.store.team.work_in_all(start, end), desk.store.team.work(start, end)
    return show(
        request,
        "team.html",
        start=start,
        end=end,
        periods={name: (today - timedelta(days - 1), today) for name, days in _PERIODS.items()},
        everyone=everyone,
        work={work.person: work for work in each},
        holding=desk.store.team.holding(),
        outcomes=OUTCOMES,
        stats=stats(desk, CaseSelection(backlog=False)),
    )
