"""What one message tells, as chat text and as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from zhenping.evidence import LATIN_LETTERS, LONGEST_WORD
from zhenping_alerts.products.summary import Spike
from zhenping_desk.notifications.harmless import inert
from zhenping_desk.phones import without_phones
from zhenping_schemas import Alert

QUOTE_CHARACTERS = 60
ID_CHARACTERS = 40
TEXT_CHARACTERS = 1000

_LATIN_WORD = re.compile(f"[{LATIN_LETTERS}'’]+")

_WORDING = {
    "zh": {
        "title": "【真评】",
        "alerts": "{} 条好评里有投诉",
        "spikes": "{} 项投诉激增",
        "older": "{} 条历史评价触发了预警",
        "more": "另有 {} 条未列出",
        "spike": "▲ {product} {aspect}："
        "最近 {reviews} 条评价中 {complaints} 条投诉，平时 {usual:.0%}",
        "product_id": "商品 {}",
        "order_id": "订单 {}",
        "review_id": "评价 {}",
        "withheld": "（原文被拒收，未显示）",
        "and": "，",
        "product": "质量",
        "logistics": "物流",
        "price": "价格",
        "service": "服务",
        "packaging": "包装",
        "authenticity": "真伪",
    },
    "en": {
        "title": "[zhenping] ",
        "alerts": "Complaints in good reviews: {}",
        "spikes": "Spikes: {}",
        "older": "Alerts on old reviews: {}",
        "more": "{} more not listed",
        "spike": "▲ {product}, {aspect}: {complaints} of the last {reviews} reviews complain, "
        "usually {usual:.0%}",
        "product_id": "product {}",
        "order_id": "order {}",
        "review_id": "review {}",
        "withheld": "(the text was refused, and is left out)",
        "and": ". ",
    },
}


@dataclass(frozen=True)
class Digest:
    listed: Sequence[Spike | Alert]
    unlisted: Sequence[Spike | Alert] = ()
    more: int = 0
    """Further new alerts, of which only the number is known."""
    older: int = 0
    """Alerts on reviews written long ago, as a backfill raises them."""
    withheld: bool = False
    """Whether to leave the buyers' words out."""

    @property
    def alerts(self) -> list[Alert]:
        return [item for item in (*self.listed, *self.unlisted) if isinstance(item, Alert)]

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

    def as_text(self, language: str, link: str | None) -> str:
        words = _WORDING[language]
        counts = {
            "alerts": len(self.alerts) + self.more,
            "spikes": len(self.spikes),
            "older": self.older,
        }
        head = [words[kind].format(count) for kind, count in counts.items() if count]
        lines = [words["title"] + words["and"].join(head)]
        lines += (
            _spike_line(item, words)
            if isinstance(item, Spike)
            else _alert_line(item, words, self.withheld)
            for item in self.listed
        )
        if self.listed and (unlisted := len(self.unlisted) + self.more):
            lines.append(words["more"].format(unlisted))
        return "\n".join([*lines, link] if link else lines)

    def as_json(self) -> dict[str, Any]:
        listed = Digest(self.listed)
        return {
            "schema_version": 1,
            "alerts": [_alert_json(alert, self.withheld) for alert in listed.alerts],
            "spikes": [spike.model_dump(mode="json") for spike in listed.spikes],
            "unlisted": len(self.unlisted),
        }


def _spike_line(spike: Spike, words: dict[str, str]) -> str:
    return words["spike"].format(
        product=inert(spike.product_id, ID_CHARACTERS),
        aspect=words.get(spike.aspect, spike.aspect),
        complaints=spike.complaints,
        reviews=spike.reviews,
        usual=spike.usual_rate,
    )


def _alert_line(alert: Alert, words: dict[str, str], withheld: bool) -> str:
    ids = [
        words[name].format(inert(value, ID_CHARACTERS))
        for name in ("product_id", "order_id" if alert.order_id else "review_id")
        if (value := getattr(alert, name))
    ]
    quote = words["withheld"] if withheld else f"「{_quote(alert)}」"
    return f"• {alert.rating}★ {' '.join(ids)} {quote}"


def _quote(alert: Alert) -> str:
    """From the complaint on. It is cut from the masked text, as evidence may hold half a number."""
    evidence = alert.evidence[0] if alert.evidence else ""
    text = alert.text if evidence in alert.text else alert.follow_up or alert.text
    start = max(0, text.find(evidence))
    # Words before the complaint fill the room that is left.
    start = min(start, _around(text, max(0, len(text) - QUOTE_CHARACTERS))[1])
    rest = without_phones(text)[start:].lstrip()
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


def _alert_json(alert: Alert, withheld: bool) -> dict[str, Any]:
    kept = {"review_id", "product_id", "order_id", "rating", "aspects", "p_negative"}
    texts = {"text": alert.text, "follow_up": alert.follow_up}
    return (
        alert.model_dump(mode="json", include={*kept, "created_at", "raised_at"})
        | {"quote": None if withheld else _quote(alert)}
        | {
            name: None if withheld or text is None else without_phones(text)[:TEXT_CHARACTERS]
            for name, text in texts.items()
        }
    )
