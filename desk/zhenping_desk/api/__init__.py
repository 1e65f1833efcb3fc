"""The HTTP API."""

from fastapi import APIRouter, Depends

from zhenping_desk.access import signed_in
from zhenping_desk.api import alerts, products, reviews, scoring
from zhenping_desk.problems import Failure

router = APIRouter(
    prefix="/api",
    dependencies=[Depends(signed_in)],
    responses={
        # Naming the range also keeps FastAPI from documenting a 422 of its own shape.
        "4XX": {"model": Failure, "description": "The request was refused."},
        503: {"model": Failure, "description": "The database is down, or is still filling."},
    },
)
for part in alerts, reviews, products, scoring:
    router.include_router(part.router)
