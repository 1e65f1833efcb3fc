"""All the reviews, with search and filters. Every number on the other pages leads here."""

from io import BytesIO
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response

from zhenping_desk import exports
from zhenping_desk.desk import TheDesk
from zhenping_desk.filters import ReviewFilters, ReviewRequest
from zhenping_desk.masking import shown
from zhenping_desk.pages.rendering import Language, say
from zhenping_desk.pages.visits import language_of, show
from zhenping_desk.problems import Problem
from zhenping_files.xlsx import sheet_row, write_workbook
from zhenping_schemas.complaints import LEVELS, TOPICS
from zhenping_store import Selection
from zhenping_store.selection import RARE, Name

# A workbook is built whole before its first byte is sent. A CSV file streams, and has no limit.
MOST_WORKBOOK_ROWS = 100_000
# Where no roll-up and no product holds a total, it is counted only as far as a search reads anyway.
_MOST_COUNTED = RARE
_SUGGESTED_PRODUCTS = 200
_WORKBOOK = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

router = APIRouter()


@router.get("/reviews")
def reviews(request: Request, desk: TheDesk, asked: Annotated[ReviewRequest, Query()]) -> Response:
    store, product, shop = desk.store, asked.product_id, Selection(shop_id=asked.shop_id)
    most = None if product and not asked.q else _MOST_COUNTED
    page = store.reviews.page(asked, asked.limit, asked.cursor, asked.sort, most)
    # What was typed as a product may be part of a name.
    search = product if product and not page.total else ""
    products = store.products.listed(shop, search, limit=_SUGGESTED_PRODUCTS)
    return show(
        request,
        "reviews.html",
        asked=asked,
        chosen_scope=asked.model_dump(mode="json", include={"shop_id", "start", "end"}),
        page=page,
        reviews=list(map(shown, page.reviews)),
        products=products,
        meant=[each for each in products if search and each.product_id != product][:10],
        product_name=product and store.products.name(product, asked.shop_id),
        variants=store.reviews.variants(product) if product else [],
        shops=store.figures.shops(),
        levels=LEVELS,
        topics=TOPICS,
        is_empty=not page.total and not store.figures.total(Selection()),
        most_rows=MOST_WORKBOOK_ROWS,
    )


@router.post("/reviews/gone")
def gone(
    request: Request, desk: TheDesk, keys: Annotated[list[tuple[Name, Name]], Body(max_length=500)]
) -> dict[str, Any]:
    """Which of an open page's reviews, each a review id and a shop id, have been deleted."""
    places = [at for at, key in enumerate(keys) if not desk.store.reviews.get(*key)]
    return {"places": places, "words": say(language_of(request), "review_is_gone")}


@router.get("/reviews.xlsx")
def workbook(request: Request, desk: TheDesk, asked: Annotated[ReviewFilters, Query()]) -> Response:
    desk.require_whole()
    if (
        desk.store.reviews.page(asked, 1, count_up_to=MOST_WORKBOOK_ROWS + 1).total
        > MOST_WORKBOOK_ROWS
    ):
        raise Problem(422, "too_many_rows", limit=f"{MOST_WORKBOOK_ROWS:,}")
    language, zone, book = language_of(request), desk.settings.time_zone, BytesIO()
    rows = (
        sheet_row(_in_words(exports.review_cells(verdict, zone), language))
        for page in desk.store.reviews.scan(asked, asked.sort)
        for verdict in page
    )
    write_workbook(book, [say(language, f"field_{name}") for name in exports.REVIEW_COLUMNS], rows)
    saved_as = {"Content-Disposition": 'attachment; filename="reviews.xlsx"'}
    return Response(book.getvalue(), headers=saved_as, media_type=_WORKBOOK)


def _in_words(cells: list[Any], language: Language) -> list[Any]:
    """A workbook is for people. The CSV file keeps the names that programs know."""
    row = dict(zip(exports.REVIEW_COLUMNS, cells, strict=True))
    row["level"] = row["level"] and say(language, f"level_{row['level']}")
    row["sentiment"] = row["sentiment"] and say(language, row["sentiment"])
    row["topics"] = ", ".join(say(language, f"topic_{name}") for name in row["topics"].split())
    return list(row.values())
