"""The shop, product and period that a page of figures is about, and the links that change them."""

from datetime import date
from typing import Any, Literal

from zhenping_desk.filters import Scope, require_product
from zhenping_desk.findings import periods
from zhenping_store import Selection, Store
from zhenping_store.selection import Name

PRESETS = 7, 30, 90, 365
# From then on, a page says that its last review is old.
_STALE_DAYS = 7


class View(Scope):
    period: Literal["all"] | None = None
    product_id: Name | None = None

    def resolved(self, store: Store, *, opens_on_all: bool) -> Selection:
        selection = self.selection().but(product_id=self.product_id)
        if self.product_id:
            require_product(store, self.product_id, self.shop_id)
        if self.start or self.end:
            return periods.closed(store, selection)
        return selection if self.period or opens_on_all else periods.latest_period(store, selection)


def scope_values(store: Store, view: View, selection: Selection) -> dict[str, Any]:
    """What the templates' heading, period picker and footnote need."""
    ever = periods.ever(selection)
    span = periods.days_with_reviews(store, ever)
    product = selection.product_id
    steps = {}
    if span and selection.start and selection.end:
        days = (selection.end - selection.start).days + 1
        if selection.start > span[0]:
            steps["earlier"] = periods.period_before(selection)
        if selection.end < span[1]:
            last = min(selection.end.toordinal() + days, span[1].toordinal())
            steps["later"] = periods.ending_on(selection, date.fromordinal(last), days)
    return {
        "selection": selection,
        "span": span,
        "is_stale": bool(span and (periods.today(store) - span[1]).days >= _STALE_DAYS),
        "presets": {days: periods.ending_on(ever, span[1], days) for days in PRESETS if span},
        "steps": steps,
        "shops": store.figures.shops(),
        "undated": store.figures.total(ever.but(dated=False)),
        "is_empty": not span and not store.figures.total(Selection()),
        "product_name": product and (store.products.name(product, selection.shop_id) or product),
        "chosen_scope": view.model_dump(
            mode="json", by_alias=True, include={"shop_id", "start", "end", "period"}
        ),
    }
