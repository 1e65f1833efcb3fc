"""The list of products, which any part of a name or an id narrows."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from zhenping_desk.desk import TheDesk
from zhenping_desk.pages.scope import View, scope_values
from zhenping_desk.pages.tables import product_rows
from zhenping_desk.pages.visits import show
from zhenping_store.products import ProductOrder
from zhenping_store.selection import Name

PAGE = 25

router = APIRouter()


class _Listed(View):
    search: Name = ""
    order: ProductOrder = "reviews"
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


@router.get("/products")
def products(request: Request, desk: TheDesk, view: Annotated[_Listed, Query()]) -> Response:
    store = desk.store
    selection = view.resolved(store, opens_on_all=True)
    page = store.products.page(selection, view.search, view.order, view.offset, PAGE)
    return show(
        request,
        "products.html",
        **scope_values(store, view, selection),
        view=view,
        size=PAGE,
        total=page.total,
        rows=product_rows(store, selection, page.products),
    )
