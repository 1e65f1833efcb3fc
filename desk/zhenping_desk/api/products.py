"""The summaries of the shop and its products."""

from typing import Annotated

from fastapi import APIRouter, Query

from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.filters import ProductRequest, Scope
from zhenping_desk.problems import Problem
from zhenping_desk.summary import Summary, summary_of
from zhenping_store import Selection
from zhenping_store.products import ProductPage

router = APIRouter(tags=["products"])


@router.get("/shop")
def get_shop(desk: TheDesk, scope: Annotated[Scope, Query()]) -> Summary:
    return summary_of(desk.store, scope.selection())


@router.get("/products")
def list_products(desk: TheDesk, asked: Annotated[ProductRequest, Query()]) -> ProductPage:
    return desk.store.products.page(
        asked.selection(), asked.search, asked.order, asked.offset, asked.limit
    )


@router.get("/products/{product_id:path}")
def get_product(desk: TheDesk, product_id: str, scope: Annotated[Scope, Query()]) -> Summary:
    return product_summary(desk, scope.selection().but(product_id=product_id))


def product_summary(desk: Desk, selection: Selection) -> Summary:
    ever = selection.but(start=None, end=None)
    if selection.product_id is not None and not desk.store.products.page(ever, limit=1).total:
        raise Problem(404, "no_such_product")
    return summary_of(desk.store, selection)
