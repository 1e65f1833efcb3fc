"""Every page. Ids travel in the query, where a browser leaves any of them alone."""

from fastapi import APIRouter, Depends

from zhenping_desk.access import signed_in
from zhenping_desk.pages import (
    cases,
    labelling,
    overview,
    products,
    queue,
    reviews,
    sign_in,
    team,
    themes,
    trying,
    upload,
    visits,
)

router = APIRouter(include_in_schema=False)
router.include_router(visits.router)
router.include_router(sign_in.router)
for _page in overview, themes, products, reviews, upload, trying, queue, cases, team, labelling:
    router.include_router(_page.router, dependencies=[Depends(signed_in)])
