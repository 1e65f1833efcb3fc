"""The queue, and the steps on an alert."""

from typing import Annotated

from fastapi import APIRouter, Body, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from zhenping_desk import exports
from zhenping_desk.access import Person, SignedIn
from zhenping_desk.acting import Remarks, act, case_of
from zhenping_desk.desk import Desk, TheDesk
from zhenping_desk.filters import Filters, PageRequest
from zhenping_desk.masking import masked_case
from zhenping_desk.problems import Failure
from zhenping_store import Case, CaseSelection
from zhenping_store.cases.case import STATUSES, UNFINISHED, CasePage, StaffStep, Status

router = APIRouter(tags=["alerts"])

ShopId = Annotated[str | None, Query(description="Needed where two shops use the review's id.")]


class Stats(BaseModel):
    alerts: dict[Status, int]
    overdue: int
    confirmed: Annotated[int, Field(description="Reviews that staff resolved, in the whole shop.")]
    dismissed: int
    confirmed_share: Annotated[float | None, Field(description="Null before the first decision.")]


@router.get("/alerts")
def list_alerts(desk: TheDesk, person: Person, asked: Annotated[PageRequest, Query()]) -> CasePage:
    """One page of the queue. The filters combine."""
    page = desk.store.cases.page(asked.selection(), asked.sort, asked.limit, asked.cursor)
    return CasePage(alerts=[masked_case(case, person) for case in page.alerts], cursor=page.cursor)


@router.get("/alerts.csv", response_class=StreamingResponse, responses=exports.CSV)
def export_alerts(desk: TheDesk, asked: Annotated[Filters, Query()]) -> StreamingResponse:
    """Every page of the same queue, for a spreadsheet."""
    desk.require_whole()
    pages = desk.store.cases.scan(asked.selection(), asked.sort)
    return exports.queue_csv(pages, desk.settings.time_zone)


@router.get("/alerts/{review_id:path}")
def get_alert(desk: TheDesk, person: Person, review_id: str, shop_id: ShopId = None) -> Case:
    return masked_case(case_of(desk.store, review_id, shop_id), person)


@router.post(
    "/alerts/{review_id:path}/{step}",
    responses={409: {"model": Failure, "description": "Its status or a claim forbids the step."}},
)
def act_on_alert(
    desk: TheDesk,
    visitor: SignedIn,
    review_id: str,
    step: StaffStep,
    remarks: Annotated[Remarks | None, Body(examples=[{"note": "已补发"}])] = None,
    shop_id: ShopId = None,
) -> Case:
    """Answers once the step is durable. Of two claims, one gets 409."""
    case = case_of(desk.store, review_id, shop_id)
    return masked_case(act(desk, case.number, step, visitor, remarks or Remarks()), visitor.name)


@router.get("/stats")
def get_stats(desk: TheDesk, asked: Annotated[Filters, Query()]) -> Stats:
    """How many alerts have each status, under the other filters."""
    return stats(desk, asked.selection())


def stats(desk: Desk, selection: CaseSelection) -> Stats:
    count = desk.store.cases.count
    confirmed, dismissed = count(CaseSelection(("resolved", "dismissed"))).values()
    return Stats(
        alerts=count(selection._replace(statuses=STATUSES, overdue=False)),
        overdue=desk.store.cases.total(selection._replace(statuses=UNFINISHED, overdue=True)),
        confirmed=confirmed,
        dismissed=dismissed,
        confirmed_share=confirmed / (confirmed + dismissed) if confirmed or dismissed else None,
    )


@router.get("/decisions.jsonl", response_class=StreamingResponse, responses=exports.JSON_LINES)
def export_decisions(desk: TheDesk) -> StreamingResponse:
    """Labelled reviews for `zhenping tune --decisions` and `zhenping evaluate`."""
    desk.require_whole()
    return exports.labelled_reviews(desk.store.labels.scan(["decision"]))
