"""The overview of the shop or of one product: what is going wrong, since when, and whom to call."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from zhenping_desk.desk import TheDesk
from zhenping_desk.findings import findings_of
from zhenping_desk.findings.picks import best_reviews, pain_points
from zhenping_desk.masking import shown
from zhenping_desk.pages.quoting import excerpt
from zhenping_desk.pages.scope import View, scope_values
from zhenping_desk.pages.tables import changes_of, product_rows, spike_rows
from zhenping_desk.pages.visits import show
from zhenping_schemas import Verdict
from zhenping_store import CaseSelection, Selection, Store
from zhenping_store.cases.case import UNFINISHED
from zhenping_store.selection import Name

_PRODUCTS = 8
_SPIKES = 3
_VARIANTS = 10
_FIRST_CALLS = 3
_REVIEWS = 3

router = APIRouter()


class _OfProduct(View):
    id: Name | None = None


@router.get("/shop")
@router.get("/product")
def overview(request: Request, desk: TheDesk, view: Annotated[_OfProduct, Query()]) -> Response:
    store, view.product_id = desk.store, view.id or view.product_id
    selection = view.resolved(store, opens_on_all=bool(view.product_id))
    found = findings_of(store, selection)
    products, variants = [], []
    if selection.product_id:
        variants = store.figures.variants(selection)[:_VARIANTS]
    else:
        products = store.products.listed(selection, order="complaining", limit=_PRODUCTS)
    return show(
        request,
        "overview.html",
        **scope_values(store, view, selection),
        found=found,
        changes=changes_of(store, found, worse=5, better=3),
        spikes=spike_rows(store, found.spikes[:_SPIKES]),
        calls=_calls(store, selection),
        products=product_rows(store, selection, products),
        variants=variants,
        praises=store.mentions.commonest("praise", selection),
        pain_points=list(map(_card, pain_points(store, selection, _REVIEWS))),
        best_reviews=list(map(_card, best_reviews(store, selection, _REVIEWS))),
    )


def _card(verdict: dict[str, Any]) -> Verdict:
    return shown(Verdict.model_validate(verdict))


def _calls(store: Store, selection: Selection) -> dict[str, Any]:
    """What waits now, whatever the period."""
    waiting = CaseSelection(UNFINISHED, selection.shop_id, selection.product_id, backlog=False)
    kinds = {
        "urgent": waiting._replace(severity="high"),
        "overdue": waiting._replace(overdue=True),
        "waiting": waiting,
        "backlog": waiting._replace(backlog=True),
    }
    counts = {name: store.cases.total(cases) for name, cases in kinds.items()}
    first = store.cases.page(
        kinds["waiting" if counts["waiting"] else "backlog"], "call", _FIRST_CALLS
    )
    verdicts = [shown(case.verdict) for case in first.alerts if case.verdict]
    return counts | {"first": [(verdict, excerpt(verdict)) for verdict in verdicts]}
