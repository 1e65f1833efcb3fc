"""What the pages and the report both lay out: the changes, and the rows of products."""

from typing import NamedTuple

from zhenping_desk.findings import Finding, Findings, findings_of
from zhenping_desk.findings.periods import period_to_compare, today
from zhenping_desk.pages.quoting import Quote, quote_for
from zhenping_store import Selection, Store
from zhenping_store.mentions import NameCount
from zhenping_store.products import Product
from zhenping_store.spikes import Spike
from zhenping_store.trends import Trend

THEMES_OF_A_PRODUCT = 3


class Changes(NamedTuple):
    found: Findings
    worse: list[tuple[Finding, Quote | None]]
    better: list[Finding]
    left_out: int


class ProductRow(NamedTuple):
    product: Product
    selection: Selection
    trend: Trend
    themes: list[NameCount]


def comparison_of(store: Store, found: Findings) -> Findings | None:
    """The same findings, or those of a part of their period that has reviews before it."""
    if found.before:
        return found
    period = period_to_compare(store, found.selection)
    return findings_of(store, period, commonest=0) if period else None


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
    keys = [(each.product_id, each.shop_id) for each in products]
    if not keys:
        return []
    themes = store.mentions.commonest_of_products("theme", selection, keys)
    # A mistyped date in the future is no part of a trend.
    trends = store.figures.product_trends(selection.but(end=selection.end or today(store)), keys)
    return [
        ProductRow(
            product,
            selection.but(product_id=product.product_id, shop_id=product.shop_id),
            trends[key],
            themes[key][:THEMES_OF_A_PRODUCT],
        )
        for product, key in zip(products, keys, strict=True)
    ]
