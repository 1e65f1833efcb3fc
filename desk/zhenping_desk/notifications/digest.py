"""What one message tells, as chat text and as JSON."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import urljoin

from zhenping.evidence import LATIN_LETTERS, LONGEST_WORD
from zhenping_desk.escapes import unescaped, unescaped_verdict
from zhenping_desk.notifications.harmless import inert
from zhenping_desk.pages.rendering import Language, say, share
from zhenping_schemas import Alert
from zhenping_store import Case
from zhenping_store.masking import masked
from zhenping_store.spikes import Spike

QUOTE_CHARACTERS = 60
ID_CHARACTERS = 40
NAME_CHARACTERS = 24
TEXT_CHARACTERS = 1000

_LATIN_WORD = re.compile(f"[{LATIN_LETTERS}'’]+")
_IN_JSON = {
    *("review_id", "shop_id", "product_id", "product_name", "order_id", "rating", "level"),
    *("topics", "aspects", "reason", "p_negative", "p_complaint", "created_at", "raised_at"),
}

Say = Callable[..., str]


@dataclass(frozen=True)
class Digest:
    listed: Sequence[Spike | Case]
    unlisted: Sequence[Spike | Case] = ()
    more: int = 0
    """Further new alerts, of which only the number is known."""
    older: int = 0
    """Further alerts on reviews written long ago, as a backfill raises them."""
    withheld: bool = False
    """Whether to leave out the buyers' words and the products' names."""

    @property
    def cases(self) -> list[Case]:
        return [item for item in (*self.listed, *self.unlisted) if isinstance(item, Case)]

    @property
    def spikes(self) -> list[Spike]:
        return [item for item in (*self.listed, *self.unlisted) if isinstance(item, Spike)]

    def listing(self, count: int) -> "Digest":
        """Lists only the first items, and counts the rest."""
        unlisted = *self.listed[count:], *self.unlisted
        return replace(self, listed=self.listed[:count], unlisted=unlisted)

    def in_smaller_parts(self) -> list["Digest"]:
        """What to try in its place: its halves, a lone item without its words, or only a count."""
        if half := len(self.listed) // 2:
            return [Digest(self.listed[:half]), replace(self, listed=self.listed[half:])]
        return [self.listing(0) if self.withheld else replace(self, withheld=True)]

    def as_text(self, language: Language, desk: str | None) -> str:
        t, old = partial(say, language), sum(case.backlog for case in self.cases)
        counts = {
            "chat_alerts": len(self.cases) - old + self.more,
            "chat_spikes": len(self.spikes),
            "chat_older": old + self.older,
        }
        head = [t(kind, n=count) for kind, count in counts.items() if count]
        lines = [t("chat_title") + t("chat_and").join(head)]
        for item in self.listed:
            if isinstance(item, Spike):
                lines.append(self._spike_line(item, t))
            else:
                lines += filter(None, [self._case_line(item, t), _address(item, desk)])
        if self.listed and (unlisted := len(self.unlisted) + self.more + self.older):
            lines.append(t("chat_more", n=unlisted))
        return "\n".join([*lines, t("chat_desk", link=desk)] if desk else lines)

    def as_json(self, desk: str | None) -> dict[str, Any]:
        listed = Digest(self.listed)
        return {
            "schema_version": 1,
            "alerts": [self._case_json(case, desk) for case in listed.cases],
            "spikes": [spike.model_dump(mode="json") for spike in listed.spikes],
            "unlisted": len(self.unlisted),
        }

    def _spike_line(self, spike: Spike, t: Say) -> str:
        return t(
            "chat_spike",
            product=product_in_a_chat(
                spike.product_id, None if self.withheld else spike.product_name
            ),
            topic=t(f"topic_{spike.topic}"),
            start=spike.start,
            complaints=spike.complaints,
            reviews=spike.reviews,
            usual=share(spike.usual_rate, 1),
        )

    def _case_line(self, case: Case, t: Say) -> str:
        alert = _alert_of(case)
        name = None if self.withheld else alert.product_name
        product = product_in_a_chat(alert.product_id or "", name)
        which = inert(alert.order_id or alert.review_id, ID_CHARACTERS)
        parts = [
            alert.level == "urgent" and t("chat_urgent"),
            alert.rating and f"{alert.rating}★",
            product if name else product and t("chat_product", id=product),
            t("chat_order" if alert.order_id else "chat_review", id=which),
            t("chat_withheld") if self.withheld else f"「{_quote(alert)}」",
        ]
        return " ".join(["•", *(part for part in parts if isinstance(part, str) and part)])

    def _case_json(self, case: Case, desk: str | None) -> dict[str, Any]:
        alert = _alert_of(case)
        texts = {"text": alert.text, "follow_up": alert.follow_up}
        return (
            alert.model_dump(mode="json", include=_IN_JSON)
            | {"link": _address(case, desk), "quote": None if self.withheld else _quote(alert)}
            | {
                name: None if self.withheld or text is None else masked(text)[:TEXT_CHARACTERS]
                for name, text in texts.items()
            }
        )


def product_in_a_chat(product_id: str, name: str | None) -> str:
    return inert(unescaped(name), NAME_CHARACTERS) if name else inert(product_id, ID_CHARACTERS)


def _alert_of(case: Case) -> Alert:
    assert case.alert, "only a case that still alerts is put in a digest"
    return case.alert


def _address(case: Case, desk: str | None) -> str | None:
    """By its number, so that no id from outside becomes part of a link."""
    return urljoin(desk, f"/alert/{case.number}") if desk else None


def _quote(alert: Alert) -> str:
    """From the complaint on. It is cut from the masked text, as evidence may hold half a number."""
    alert = unescaped_verdict(alert)
    evidence = alert.evidence[0] if alert.evidence else ""
    text = alert.text if evidence in alert.text else alert.follow_up or alert.text
    start = max(0, text.find(evidence))
    # Words before the complaint fill the room that is left.
    start = min(start, _around(text, max(0, len(text) - QUOTE_CHARACTERS))[1])
    rest = masked(text)[start:].lstrip()
    line = inert(("…" if start else "") + rest, QUOTE_CHARACTERS + LONGEST_WORD + 2)
    if len(line) <= QUOTE_CHARACTERS + 1:
        return line
    return line[: _around(line, QUOTE_CHARACTERS)[0]].rstrip() + "…"


def _around(text: str, cut: int) -> tuple[int, int]:
    """The start and end of the Latin word that a cut would split, or else the cut twice."""
    for word in _LATIN_WORD.finditer(text, max(0, cut - LONGEST_WORD), cut + LONGEST_WORD):
        if word.start() < cut < word.end() and len(word[0]) <= LONGEST_WORD:
            return word.span()
    return cut, cut
