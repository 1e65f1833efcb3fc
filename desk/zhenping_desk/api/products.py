"""The summaries of the shop and its products."""

from typing import Annotated

from fastapi import APIRouter, Query

from zhenping_desk.api.summary import Summary, summary_of
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import ProductRequest, Scope, require_product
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
    require_product(desk.store, product_id, scope.shop_id)
    return summary_of(desk.store, scope.selection().but(product_id=product_id))
