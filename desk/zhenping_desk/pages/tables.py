"""What the pages and the report both lay out: the changes, and the rows of products."""

from typing import NamedTuple

from zhenping_desk.findings import Finding, Findings, findings_of
from zhenping_desk.findings.periods import period_to_compare, today
from zhenping_desk.pages.quoting import Quote, quote_for
from zhenping_store import Selection, Store
from zhenping_store.figures import Trend
from zhenping_store.mentions import Mentioned
from zhenping_store.products import Product
from zhenping_store.spikes import Spike

THEMES_OF_A_PRODUCT = 3
# Enough for the few bars of a row, and quick for a best seller too.
_TREND_REVIEWS = 1500


class Changes(NamedTuple):
    found: Findings
    worse: list[tuple[Finding, Quote | None]]
    better: list[Finding]
    left_out: int


class ProductRow(NamedTuple):
    product: Product
    selection: Selection
    trend: Trend
    themes: list[Mentioned]


def comparison_of(store: Store, found: Findings) -> Findings | None:
    """The same findings, or those of a part of their period that has reviews before it."""
    if found.before:
        return found
    period = period_to_compare(store, found.selection)
    return findings_of(store, period, with_products=0) if period else None


def changes_of(store: Store, found: Findings, worse: int, better: int) -> Changes | None:
    if not (compared := comparison_of(store, found)):
        return None
    changes = compared.changes
    rose = [each for each in changes if each.movement != "falling"][:worse]
    fell = [each for each in changes if each.movement == "falling"][:better]
    quoted = [(each, quote_for(store, each)) for each in rose]
    return Changes(compared, quoted, fell, len(changes) - len(rose) - len(fell))


def spike_rows(store: Store, spikes: list[Spike]) -> list[tuple[Spike, str | None]]:
    """A spike is in a topic. Each comes with the theme of most of its reviews, if there is one."""
    rows = []
    for spike in spikes:
        themes = store.mentions.counts("theme", spike.selection())
        most = (e for e in themes if e.topic == spike.topic and 2 * e.reviews > spike.complaints)
        rows.append((spike, next((each.name for each in most), None)))
    return rows


def product_rows(store: Store, selection: Selection, products: list[Product]) -> list[ProductRow]:
    rows = []
    for product in products:
        own = selection.but(product_id=product.product_id, shop_id=product.shop_id)
        themes = store.mentions.counts("theme", own)[:THEMES_OF_A_PRODUCT]
        # A mistyped date in the future is no part of a trend.
        latest = own.but(end=own.end or today(store))
        if product.reviews > _TREND_REVIEWS:
            latest = store.figures.latest(latest, _TREND_REVIEWS)
        trend = store.figures.trend(latest, ("reviews", "complaining"))
        rows.append(ProductRow(product, own, trend, themes))
    return rows
