"""The queue and its cases. Ids travel in the query, where a browser leaves any of them alone."""

from typing import Annotated, get_args

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from zhenping_desk import acting
from zhenping_desk.access import Person, SignedIn
from zhenping_desk.api import alerts
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import PageRequest
from zhenping_desk.masking import masked_case
from zhenping_desk.pages.visits import OurPage, show
from zhenping_schemas import Aspect
from zhenping_store.cases.case import STATUSES, StaffStep

router = APIRouter()


class _Step(acting.Remarks):
    review_id: str
    step: StaffStep
    next: OurPage = "/"


@router.get("/")
def queue(
    request: Request, desk: TheDesk, person: Person, asked: Annotated[PageRequest, Query()]
) -> Response:
    return show(
        request,
        "queue.html",
        asked=asked,
        chosen=asked.model_dump(exclude_defaults=True, exclude={"cursor"}),
        page=alerts.list_alerts(desk, person, asked),
        stats=alerts.stats(desk, asked.selection()),
        aspects=get_args(Aspect),
        statuses=STATUSES,
    )


@router.get("/alert")
def alert(request: Request, desk: TheDesk, person: Person, id: str) -> Response:
    return show(
        request, "alert.html", ticket=masked_case(acting.case_of(desk.store, id, None), person)
    )


@router.post("/act")
def act(desk: TheDesk, visitor: SignedIn, form: Annotated[_Step, Form()]) -> Response:
    case = acting.case_of(desk.store, form.review_id, None)
    acting.act(desk, case.number, form.step, visitor, form)
    return RedirectResponse(form.next, 303)
