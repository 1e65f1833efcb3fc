"""How the model reads a sentence. Nothing is stored."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from zhenping_desk.desk import TheDesk
from zhenping_desk.pages.visits import show
from zhenping_schemas import Review
from zhenping_schemas.review import MAX_TEXT_CHARACTERS

router = APIRouter()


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
