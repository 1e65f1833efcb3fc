"""The weekly summary: the last seven days against the seven before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from functools import partial
from typing import get_args
from urllib.parse import urljoin

from zhenping.themes import Themes
from zhenping_desk.findings import Finding, Findings, findings_of
from zhenping_desk.notifications.digest import ID_CHARACTERS, product_in_a_chat
from zhenping_desk.notifications.harmless import inert
from zhenping_desk.notifications.settings import Weekday
from zhenping_desk.pages.rendering import Language, link, say, share
from zhenping_store import CaseSelection, Selection, Store
from zhenping_store.cases.case import UNFINISHED
from zhenping_store.counts import Counts

HOUR_OF_SENDING = 9
MOST_CHANGES = 6
COMMONEST = 3


@dataclass(frozen=True)
class Weekly:
    found: Findings
    listed: Sequence[Finding]
    cases: dict[str, int]
    themes: Themes

    def listing(self, count: int) -> "Weekly":
        return replace(self, listed=self.listed[:count])

    def as_text(self, language: Language, desk: str | None) -> str:
        t, now, before = partial(say, language), self.found.counts, self.found.counts_before
        start, end = self.found.selection.start, self.found.selection.end
        lines = [
            t("chat_title") + t("chat_week", start=start, end=end),
            t("chat_week_this") + _figures(now, language),
            t("chat_week_before") + _figures(before, language) if before else None,
            t("chat_week_worst", urgent=now.urgent, hidden=now.fake_positives),
            *(self._finding_line(each, language) for each in self.listed),
            t("chat_week_cases", **self.cases),
            desk and urljoin(desk, link("/shop", **{"from": start, "to": end})),
        ]
        return "\n".join(filter(None, lines))

    def _finding_line(self, each: Finding, language: Language) -> str:
        t = partial(say, language)
        name = self.themes.english(each.name) if language == "en" else each.name
        name = t(f"topic_{each.name}") if each.kind == "topic" else inert(name, ID_CHARACTERS)
        kind = f"chat_week_{each.movement or 'common'}"
        line = t(kind, theme=name, n=each.reviews, before=each.before)
        if each.products and each.movement != "falling":
            first = each.products[0]
            product = product_in_a_chat(first.product_id, first.product_name)
            line += t("chat_week_product", product=product)
        return line


def last_due(now: datetime, weekday: Weekday) -> date:
    """The day of the latest summary whose hour has come. `now` is in the shop's time zone."""
    today = (now - timedelta(hours=HOUR_OF_SENDING)).date()
    return today - timedelta((today.weekday() - get_args(Weekday).index(weekday)) % 7)


def weekly_of(store: Store, themes: Themes, day: date) -> Weekly | None:
    """Of the seven days before `day`. None if there is nothing to tell."""
    start, end = day - timedelta(7), day - timedelta(1)
    found = findings_of(store, Selection().but(start=start, end=end))
    if not found.counts.reviews and not found.counts_before:
        return None
    steady = [each for each in found.themes if each.reviews and not each.movement]
    waiting = CaseSelection(UNFINISHED, backlog=False)
    cases = {
        "closed": store.team.work_in_all(start, end).closed,
        "waiting": store.cases.total(waiting),
        "overdue": store.cases.total(waiting._replace(overdue=True)),
    }
    return Weekly(found, [*found.changes[:MOST_CHANGES], *steady[:COMMONEST]], cases, themes)


def _figures(counts: Counts, language: Language) -> str:
    line = say(
        language,
        "chat_week_figures",
        reviews=counts.reviews,
        complaints=counts.complaining,
        share=share(counts.complaining, counts.reviews),
    )
    stars = counts.stars_given
    return line + say(language, "chat_week_stars", stars=stars) if stars else line
