"""The words of a review that a page or the report quotes for a finding."""

from typing import NamedTuple

from zhenping_desk.findings import Finding
from zhenping_desk.masking import shown
from zhenping_desk.pages.marking import Piece
from zhenping_schemas import Opinion, Verdict
from zhenping_store import Selection, Store

_CONTEXT_CHARACTERS = 14
_LONGEST_MARK = 60
_CANDIDATES = 8


class Quote(NamedTuple):
    verdict: Verdict
    pieces: list[Piece]


def opinions_for(verdict: Verdict, selection: Selection) -> list[Opinion]:
    """Those that put a review in the selection, or else all its complaints."""
    faults = [each for each in verdict.opinions if each.sentiment == "negative"]
    praises = [each for each in verdict.opinions if each.sentiment == "positive"]
    wanted = (
        [each for each in faults if selection.theme and each.theme == selection.theme]
        or [each for each in faults if selection.topic and each.topic == selection.topic]
        or ([] if selection.praise else faults)
    )
    return wanted + [e for e in praises if selection.praise and e.theme == selection.praise]


def excerpt(verdict: Verdict, selection: Selection | None = None) -> list[Piece]:
    """The first complaint with a few words on each side, be it in the text or the follow-up."""
    opinions = opinions_for(verdict, selection or Selection())
    worst = [each for each in opinions if each.topic in verdict.topics[:1]] or opinions
    if not worst:
        text = " ".join(f"{verdict.follow_up or ''} {verdict.text or ''}".split())
        return [Piece(text[:_LONGEST_MARK] + "…" * (len(text) > _LONGEST_MARK))]
    if not (text := getattr(verdict, worst[0].source)):
        return [Piece(worst[0].words, worst[0].sentiment)]
    start, end = worst[0].span
    end = min(end, start + _LONGEST_MARK)
    first, last = max(0, start - _CONTEXT_CHARACTERS), end + _CONTEXT_CHARACTERS
    return [
        Piece("…" * (first > 0) + text[first:start]),
        Piece(text[start:end], worst[0].sentiment),
        Piece(text[end:last] + "…" * (last < len(text))),
    ]


def quote_for(store: Store, finding: Finding) -> Quote | None:
    """Of its latest reviews, the one that is most plainly about it."""
    page = store.reviews.page(finding.selection, _CANDIDATES, count_up_to=1)

    def focus(verdict: Verdict) -> tuple[bool, float]:
        said = sum(len(each.words) for each in opinions_for(verdict, finding.selection))
        return said > 0, said / (20 + len(verdict.text or "") + len(verdict.follow_up or ""))

    if not page.reviews:
        return None
    verdict = shown(max(page.reviews, key=focus))
    return Quote(verdict, excerpt(verdict, finding.selection))
