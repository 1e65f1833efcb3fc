"""Scores reviews, and stores nothing."""

from typing import Annotated, Any

from fastapi import APIRouter, Body
from fastapi.exceptions import RequestValidationError
from pydantic import SkipValidation, ValidationError

from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.problems import Failure, Problem
from zhenping_schemas import Review, Verdict

MAX_BATCH = 1000

router = APIRouter(tags=["scoring"])


@router.post(
    "/score", responses={413: {"model": Failure, "description": "Over 1,000 reviews or 1 MiB."}}
)
def score(
    desk: TheDesk,
    given: Annotated[
        Review | list[Review],
        SkipValidation,
        Body(examples=[{"text": "习惯好评，不过用了三天就开不了机", "rating": 5}]),
    ],
) -> Verdict | list[Verdict]:
    """A review gets a verdict, and a list gets a list. A missing id is the review's number."""
    if isinstance(given, bytes):
        raise Problem(415, "not_json")
    batch = given if isinstance(given, list) else [given]
    if len(batch) > MAX_BATCH:
        raise Problem(413, "batch_too_large", limit=MAX_BATCH)
    verdicts = desk.scorer.score(_review(desk, each, at) for at, each in enumerate(batch))
    return verdicts if isinstance(given, list) else verdicts[0]


def _review(desk: Desk, given: Any, at: int) -> Review:
    """Validated here, since FastAPI cannot pass on the time zone."""
    fields = {"review_id": at + 1} | given if isinstance(given, dict) else given
    try:
        return Review.model_validate(fields, context=desk.settings.review_context())
    except ValidationError as error:
        problems = [each | {"loc": ("body", at, *each["loc"])} for each in error.errors()]
        raise RequestValidationError(problems) from None
