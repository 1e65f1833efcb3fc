"""The call list, and what has changed since a browser loaded it."""

from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from zhenping_desk.access import Person
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.filters import Filters, PageRequest
from zhenping_desk.masking import shown_case
from zhenping_desk.pages.cases import Number, assignable
from zhenping_desk.pages.rendering import link
from zhenping_desk.pages.visits import show
from zhenping_schemas.complaints import ASPECTS
from zhenping_store import Selection
from zhenping_store.cases.case import STATUSES
from zhenping_store.cases.queue import CaseOrder

router = APIRouter()


class _CallList(PageRequest):
    sort: CaseOrder = "call"


class _OpenPage(_CallList):
    shown: list[Number] = Field([], max_length=1000)
    turn: Annotated[Number | None, Field(description="If the list has further pages.")] = None
    whole: Annotated[bool, Field(description="The page of one case.")] = False


class _Tile(NamedTuple):
    name: str
    address: str
    cases: int
    is_current: bool


@router.get("/")
def queue(
    request: Request, desk: TheDesk, person: Person, asked: Annotated[_CallList, Query()]
) -> Response:
    store = desk.store
    # Read first, so that a case which comes in between is offered as new.
    turn = store.cases.latest_turn()
    page = store.cases.page(asked.selection(), asked.sort, asked.limit, asked.cursor)
    return show(
        request,
        "queue.html",
        asked=asked,
        chosen=_in_an_address(asked.model_dump(exclude_defaults=True, exclude={"cursor"})),
        cases=[shown_case(case, person) for case in page.alerts],
        cursor=page.cursor,
        turn=turn if page.cursor or asked.cursor else None,
        tiles=_tiles(desk, asked, person),
        is_new_desk=not page.alerts and not store.figures.total(Selection()),
        shops=store.figures.shops(),
        aspects=ASPECTS,
        statuses=STATUSES,
        **assignable(desk),
    )


@router.get("/changes")
def changes(
    request: Request, desk: TheDesk, person: Person, page: Annotated[_OpenPage, Query()]
) -> Response:
    cases = desk.store.cases
    unseen = page.selection()._replace(besides=page.shown, after_turn=page.turn)
    new = 0 if page.whole else cases.total(unseen)
    may_be_urgent = new and page.severity in (None, "high")
    return show(
        request,
        "changes.html",
        cases=[shown_case(case, person) for case in cases.numbered(page.shown)],
        whole=page.whole,
        new=new,
        urgent=cases.total(unseen._replace(severity="high")) if may_be_urgent else 0,
        tiles=[] if page.whole else _tiles(desk, page, person),
    )


def _tiles(desk: Desk, asked: Filters, person: str) -> list[_Tile]:
    """Each counts the list that it leads to."""
    scope = asked.model_dump(include={"shop_id", "product_id", "aspect"})
    views: dict[str, dict[str, Any]] = {
        "current": {"backlog": False},
        "urgent": {"backlog": False, "severity": "high"},
        "overdue": {"overdue": True},
        "mine": {"assignee": person},
        "backlog": {"backlog": True},
        "resolved": {"status": "resolved", "sort": "newest"},
    }
    tiles = []
    for name, view in views.items():
        selection = Filters.model_construct(**scope, **view).selection()
        address = link("/", **scope, **_in_an_address(view))
        count = desk.store.cases.total(selection)
        tiles.append(_Tile(name, address, count, selection == asked.selection()))
    return tiles


def _in_an_address(filters: dict[str, Any]) -> dict[str, Any]:
    """`link` leaves False out, but backlog=false is a filter."""
    return {name: "false" if value is False else value for name, value in filters.items()}
