"""All the themes of a period, and the page of one theme or topic."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from zhenping_desk.desk import TheDesk
from zhenping_desk.findings import findings_of
from zhenping_desk.masking import shown
from zhenping_desk.pages.scope import View, scope_values
from zhenping_desk.pages.tables import comparison_of, spike_rows
from zhenping_desk.pages.visits import show
from zhenping_desk.problems import Problem
from zhenping_schemas import Topic
from zhenping_store.selection import Kind, Name

_WITH_PRODUCTS = 30
_PRODUCTS = 10
_REVIEWS = 8

router = APIRouter()


class _Listed(View):
    order: Literal["reviews", "stars_cost"] = "reviews"


class _One(View):
    name: Name | None = None
    topic: Topic | None = None


@router.get("/themes")
def themes(request: Request, desk: TheDesk, view: Annotated[_Listed, Query()]) -> Response:
    store = desk.store
    selection = view.resolved(store, opens_on_all=False)
    found = findings_of(store, selection, _WITH_PRODUCTS, all_trends=True)
    return show(
        request,
        "themes.html",
        **scope_values(store, view, selection),
        found=found,
        order=view.order,
        spikes=spike_rows(store, found.spikes),
        listed=sorted(found.themes, key=lambda each: -(getattr(each, view.order) or 0)),
        praises=store.mentions.commonest("praise", selection),
    )


@router.get("/theme")
def theme(request: Request, desk: TheDesk, view: Annotated[_One, Query()]) -> Response:
    if not (name := view.name or view.topic):
        raise Problem(404, "no_such_page")
    kind: Kind = "theme" if view.name else "topic"
    store = desk.store
    selection = view.resolved(store, opens_on_all=False)
    found, own = findings_of(store, selection, 0, all_trends=True), selection.but(**{kind: name})
    compared = comparison_of(store, found)
    products = []
    for each in (
        [] if view.product_id else store.mentions.products(kind, [name], selection, _PRODUCTS)[name]
    ):
        whole = selection.but(product_id=each.product_id, shop_id=each.shop_id)
        products.append((each, whole, store.figures.total(whole)))
    finding = found.named(kind, name)
    spikes = spike_rows(store, [e for e in found.spikes if finding and e.topic == finding.topic])
    praised = selection.but(praise=name)
    return show(
        request,
        "theme.html",
        **scope_values(store, view, selection),
        kind=kind,
        name=name,
        own=own,
        found=found,
        finding=finding,
        compared=compared,
        moved=compared and compared.named(kind, name),
        products=products,
        praised=store.reviews.page(praised, 1).total if kind == "theme" else 0,
        spikes=[row for row in spikes if kind == "topic" or row[1] == name],
        reviews=list(map(shown, store.reviews.page(own, _REVIEWS, count_up_to=1).reviews)),
    )
