"""The shop and its products."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from zhenping_desk.api.products import product_summary
from zhenping_desk.desk import TheDesk
from zhenping_desk.pages.visits import show
from zhenping_schemas import Review
from zhenping_schemas.review import MAX_TEXT_CHARACTERS
from zhenping_store import CaseSelection, Selection
from zhenping_store.cases.case import UNFINISHED
from zhenping_store.products import ProductOrder

PRODUCTS_PER_PAGE = 50

router = APIRouter()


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
    )


@router.get("/shop")
@router.get("/product")
def product(request: Request, desk: TheDesk, id: str | None = None) -> Response:
    return show(
        request,
        "product.html",
        summary=product_summary(desk, Selection().but(product_id=id)),
        waiting=sum(desk.store.cases.count(CaseSelection(UNFINISHED, product_id=id)).values()),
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
