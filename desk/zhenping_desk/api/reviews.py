"""All the reviews, with search and filters."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from zhenping_desk import exports
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import ReviewFilters, ReviewRequest
from zhenping_desk.masking import masked_verdict
from zhenping_store.reviews import ReviewPage

router = APIRouter(tags=["reviews"])


@router.get("/reviews")
def list_reviews(desk: TheDesk, asked: Annotated[ReviewRequest, Query()]) -> ReviewPage:
    """By the review's own date. The filters combine."""
    page = desk.store.reviews.page(asked, asked.limit, asked.cursor, asked.sort, asked.count_up_to)
    return page.model_copy(update={"reviews": list(map(masked_verdict, page.reviews))})


@router.get("/reviews.csv", response_class=StreamingResponse, responses=exports.CSV)
def export_reviews(desk: TheDesk, asked: Annotated[ReviewFilters, Query()]) -> StreamingResponse:
    """Every page of the same list, for a spreadsheet."""
    desk.require_whole()
    return exports.reviews_csv(desk.store.reviews.scan(asked, asked.sort), desk.settings.time_zone)
