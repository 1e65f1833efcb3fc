"""`zhenping report`: a period's findings and alerts, as one page that needs no server."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from zhenping.themes import Themes
from zhenping_desk.findings import findings_of, periods
from zhenping_desk.masking import shown
from zhenping_desk.pages.quoting import Quote, excerpt
from zhenping_desk.pages.rendering import Language, render
from zhenping_desk.pages.tables import changes_of, product_rows, spike_rows
from zhenping_schemas import Verdict
from zhenping_schemas.errors import ZhenpingError
from zhenping_store import CaseSelection, Selection, Store
from zhenping_store.cases.case import SEVERITIES, UNFINISHED

_THEMES = 15
_SPIKES = 3


@dataclass(frozen=True)
class Report:
    name: str
    period: Selection
    language: Language
    most_products: int
    most_alerts: int

    def page(self, store: Store, themes: Themes) -> str:
        selection = periods.closed(store, self.period)
        found = findings_of(store, selection, _THEMES)
        span = periods.days_with_reviews(store, periods.ever(selection))
        if selection.start and not found.counts.reviews:
            known = "They run from {} to {}".format(*span) if span else "None has a date"
            raise ZhenpingError(f"no review is in that period. {known}.")
        products = store.products.page(selection, order="complaining", limit=self.most_products)
        alerts: list[Quote] = []
        levels = Counter[str | None]()
        for verdict in _alerts(store, selection):
            levels[verdict.level] += 1
            if len(alerts) < self.most_alerts:
                alerts.append(Quote(readable := shown(verdict), excerpt(readable)))
        return render(
            "report.html",
            self.language,
            themes,
            is_report=True,
            name=self.name,
            zone=store.settings.time_zone,
            span=span,
            found=found,
            undated=store.figures.total(Selection(dated=False)),
            changes=changes_of(store, found, worse=4, better=2),
            spikes=spike_rows(store, found.spikes[:_SPIKES]),
            commonest=[each for each in found.themes if each.reviews][:_THEMES],
            praises=store.mentions.commonest("praise", selection),
            products=product_rows(store, selection, products.products),
            all_products=products.total,
            alerts=alerts,
            all_alerts=levels.total(),
            urgent_alerts=levels["urgent"],
        )


def _alerts(store: Store, selection: Selection) -> Iterator[Verdict]:
    """The urgent ones first, and then in the order of the desk's call list."""
    start, end, zone = selection.start, selection.end, store.settings.time_zone
    for severity in SEVERITIES:
        pages = store.cases.scan(CaseSelection(UNFINISHED, severity=severity), "call")
        for case in chain.from_iterable(pages):
            if not (case.alert and case.verdict):
                continue
            written = case.verdict.created_at
            if not (start and end) or (written and start <= written.astimezone(zone).date() <= end):
                yield case.verdict
