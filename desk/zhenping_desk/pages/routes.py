"""The pages behind sign-in. Ids travel in the query, where a browser leaves any of them alone."""

from typing import Annotated, get_args

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from zhenping_desk import acting
from zhenping_desk.access import Person, signed_in
from zhenping_desk.api import alerts
from zhenping_desk.api.products import product_summary
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import PageRequest
from zhenping_desk.masking import masked_case
from zhenping_desk.pages.visits import OurPage, show
from zhenping_schemas import Aspect, Review
from zhenping_schemas.review import MAX_TEXT_CHARACTERS
from zhenping_store import CaseSelection, Selection
from zhenping_store.cases.case import STATUSES, UNFINISHED, StaffStep
from zhenping_store.products import ProductOrder

PRODUCTS_PER_PAGE = 50

router = APIRouter(include_in_schema=False, dependencies=[Depends(signed_in)])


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
        held_up=desk.held_up,
    )


@router.get("/alert")
def alert(request: Request, desk: TheDesk, person: Person, id: str) -> Response:
    return show(
        request, "alert.html", ticket=masked_case(acting.case_of(desk.store, id, None), person)
    )


@router.post("/act")
def act(desk: TheDesk, person: Person, form: Annotated[_Step, Form()]) -> Response:
    case = acting.case_of(desk.store, form.review_id, None)
    acting.act(desk.store, case.number, form.step, person, form)
    return RedirectResponse(form.next, 303)


@router.get("/products")
def products(
    request: Request,
    desk: TheDesk,
    search: str = "",
    order: ProductOrder = "reviews",
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    return show(
        request,
        "products.html",
        page=desk.store.products.page(Selection(), search, order, offset, PRODUCTS_PER_PAGE),
        search=search,
        order=order,
        offset=offset,
        size=PRODUCTS_PER_PAGE,
        held_up=desk.held_up,
    )


@router.get("/shop")
@router.get("/product")
def product(request: Request, desk: TheDesk, id: str | None = None) -> Response:
    return show(
        request,
        "product.html",
        summary=product_summary(desk, Selection().but(product_id=id)),
        waiting=sum(desk.store.cases.count(CaseSelection(UNFINISHED, product_id=id)).values()),
        held_up=desk.held_up,
    )


@router.get("/try")
def try_page(request: Request) -> Response:
    return show(request, "try.html", text="", rating=5, verdict=None)


@router.post("/try")
def try_a_sentence(
    request: Request,
    desk: TheDesk,
    text: Annotated[str, Form(max_length=MAX_TEXT_CHARACTERS)] = "",
    rating: Annotated[int | None, Form(ge=1, le=5)] = None,
) -> Response:
    [verdict] = desk.scorer.score([Review(review_id="1", text=text, rating=rating)])
    return show(request, "try.html", text=text, rating=rating, verdict=verdict)
