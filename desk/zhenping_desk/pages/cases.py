"""One case: its page, its card, and the steps taken on it."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from zhenping_desk import acting
from zhenping_desk.access import EVERYONE_ELSE, GUEST, Person, SignedIn, role_of, roster
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.filters import FromAForm
from zhenping_desk.masking import shown_case
from zhenping_desk.pages.visits import OurPage, show
from zhenping_desk.problems import Problem
from zhenping_store import Case
from zhenping_store.cases.case import StaffStep

Number = Annotated[int, Field(ge=0, le=10**15)]

router = APIRouter()


class _Step(FromAForm, acting.Remarks):
    number: Number
    step: StaffStep
    by: Annotated[str, Field(description="The name that the page showed.")]
    next: OurPage = "/"
    whole: bool = False
    in_place: Annotated[bool, Field(description="The script asks for the card alone.")] = False


def assignable(desk: Desk) -> dict[str, Any]:
    """Whom a lead is offered. Without a roster, a lead may also type a name."""
    if (agents := roster(desk.settings)) is not None:
        return {"agents": agents, "has_roster": True}
    known = {
        *desk.settings.desk_roles,
        *(desk.settings.desk_tokens or ()),
        *desk.store.team.people(),
    }
    named = (name for name in known - {EVERYONE_ELSE} if not name.startswith(GUEST))
    agents = sorted(name for name in named if role_of(name, desk.settings) != "viewer")
    return {"agents": agents, "has_roster": False}


@router.get("/alert")
def by_review(
    request: Request, desk: TheDesk, person: Person, id: str, shop_id: str | None = None
) -> Response:
    case = shown_case(acting.case_of(desk.store, id, shop_id), person)
    return show(request, "alert.html", case=case, **assignable(desk))


@router.get("/alert/{number}")
def by_number(request: Request, desk: TheDesk, person: Person, number: Number) -> Response:
    if not (case := desk.store.cases.get(number)):
        raise Problem(404, "no_such_alert")
    return show(request, "alert.html", case=shown_case(case, person), **assignable(desk))


@router.get("/card")
def card(
    request: Request, desk: TheDesk, visitor: SignedIn, number: Number, whole: bool, by: str
) -> Response:
    visitor.require_to_be(by)
    return _card(request, desk, visitor.name, desk.store.cases.get(number), whole)


@router.post("/act")
def act(
    request: Request, desk: TheDesk, visitor: SignedIn, form: Annotated[_Step, Form()]
) -> Response:
    visitor.require_to_be(form.by)
    try:
        if form.step == "note" and not form.note:
            raise Problem(409, "note_is_empty")
        case = acting.act(desk, form.number, form.step, visitor, form)
    except Problem as problem:
        if not form.in_place:
            raise
        now = desk.store.cases.get(form.number)
        return _card(request, desk, visitor.name, now, form.whole, problem)
    if form.in_place:
        return _card(request, desk, visitor.name, case, form.whole)
    return RedirectResponse(form.next, 303)


def _card(
    request: Request,
    desk: Desk,
    reader: str,
    case: Case | None,
    whole: bool,
    problem: Problem | None = None,
) -> Response:
    shown = case and shown_case(case, reader)
    status = problem.status if problem else 200
    return show(
        request, "card.html", status, case=shown, whole=whole, problem=problem, **assignable(desk)
    )
