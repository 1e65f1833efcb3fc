"""Filters as a query string gives them, the same for the API and the pages."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, model_validator

from zhenping_desk.problems import Problem
from zhenping_schemas import Aspect
from zhenping_store import CaseSelection, Selection, Store, reviews
from zhenping_store.cases import queue
from zhenping_store.cases.case import STATUSES, UNFINISHED, Severity, Status
from zhenping_store.products import ProductOrder
from zhenping_store.selection import Name

Limit = Annotated[int, Field(ge=1, le=500)]
_NEXT = "From the page before."


class FromAForm(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _blank_is_unset(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too, and a pasted id often brings a space along."""
        return {
            name: value.strip() if isinstance(value, str) else value
            for name, value in given.items()
            if str(value).strip()
        }


class Filters(FromAForm):
    shop_id: Name | None = None
    product_id: Name | None = None
    aspect: Aspect | None = None
    severity: Severity | None = None
    status: Annotated[
        Literal["unfinished", Status, "all"], Field(description="Unfinished is open or claimed.")
    ] = "unfinished"
    assignee: Name | None = None
    overdue: bool = False
    backlog: Annotated[bool | None, Field(description="The review was old when it came.")] = None
    sort: queue.CaseOrder = "newest"

    def selection(self) -> CaseSelection:
        statuses = UNFINISHED if self.status == "unfinished" else STATUSES
        if self.status != "unfinished" and self.status != "all":
            statuses = (self.status,)
        return CaseSelection(statuses, **self.model_dump(include=set(CaseSelection._fields)))


class PageRequest(Filters):
    limit: Limit = 30
    cursor: Annotated[str | None, Field(pattern=queue.CURSOR, description=_NEXT)] = None


class ReviewFilters(FromAForm, Selection):
    sort: reviews.ReviewOrder = "newest"


class ReviewRequest(ReviewFilters):
    count_up_to: Annotated[
        int | None, Field(ge=1, le=10**9, description="Makes a search for a common word quick.")
    ] = None
    limit: Limit = 50
    cursor: Annotated[str | None, Field(pattern=reviews.CURSOR, description=_NEXT)] = None


class Scope(FromAForm):
    shop_id: Name | None = None
    start: Annotated[date | None, Field(alias="from", description="The first day.")] = None
    end: Annotated[date | None, Field(alias="to", description="The last day.")] = None

    def selection(self) -> Selection:
        return Selection(shop_id=self.shop_id).but(start=self.start, end=self.end)


class ProductRequest(Scope):
    search: Annotated[Name, Field(description="Any part of a name or an id.")] = ""
    order: ProductOrder = "reviews"
    limit: Limit = 50
    offset: Annotated[int, Field(ge=0, le=10**9)] = 0


def require_product(store: Store, product_id: str, shop_id: str | None) -> None:
    """A product with no reviews in a period has empty figures. One with none at all is a slip."""
    its = Selection().but(product_id=product_id, shop_id=shop_id)
    if not store.products.listed(its, limit=1):
        raise Problem(404, "no_such_product")
