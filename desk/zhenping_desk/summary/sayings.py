"""The commonest phrases, and the reviews most worth reading, among the latest of a selection."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from itertools import chain, islice
from typing import Annotated, Any

from pydantic import BaseModel, Field

from zhenping_desk.masking import masked
from zhenping_desk.summary.phrases import phrase_of
from zhenping_desk.summary.showing import Seen, merit
from zhenping_schemas import Aspect
from zhenping_store import Selection, Store

LATEST_REVIEWS = 2000
PHRASES = 10
EXAMPLES = 3
PICKS = 6
LONGEST_TEXT = 400

Record = dict[str, Any]


class Example(BaseModel):
    review_id: str
    shop_id: str | None
    product_id: str | None
    rating: int | None
    day: Annotated[date | None, Field(description="Null for a review without a date.")]
    text: Annotated[str, Field(description="With its follow-up, and cut at 400 characters.")]


class Phrase(BaseModel):
    phrase: str
    aspect: Aspect
    count: Annotated[int, Field(description="The reviews that say it, of the latest 2,000.")]
    examples: list[Example]


class Sayings(BaseModel):
    praises: list[Phrase]
    complaints: list[Phrase]
    best_reviews: list[Example]
    pain_points: list[Example]


def sayings_of(store: Store, selection: Selection) -> Sayings:
    zone = store.settings.time_zone
    latest = list(islice(chain.from_iterable(store.reviews.scan(selection)), LATEST_REVIEWS))
    best = [v for v in latest if "deep_positive" in v["flags"] and (v["rating"] or 5) >= 4]
    worst = [v for v in latest if "deep_negative" in v["flags"]]
    return Sayings(
        praises=_phrases(latest, "positive", zone),
        complaints=_phrases(latest, "negative", zone),
        best_reviews=_picks(best, zone, best=True),
        pain_points=_picks(worst, zone, best=False),
    )


def _phrases(verdicts: Sequence[Record], sentiment: str, zone: tzinfo) -> list[Phrase]:
    saying: dict[str, list[tuple[Aspect, Record]]] = defaultdict(list)
    for verdict in verdicts:
        own = (each for each in verdict["opinions"] if each["sentiment"] == sentiment)
        for phrase, aspect in {phrase_of(each["words"]): each["aspect"] for each in own}.items():
            if phrase:
                saying[phrase].append((aspect, verdict))
    commonest = sorted(saying.items(), key=lambda each: (-len(each[1]), each[0]))[:PHRASES]
    return [
        Phrase(
            phrase=masked(phrase),
            aspect=Counter(aspect for aspect, _ in said).most_common(1)[0][0],
            count=len(said),
            examples=[_example(verdict, zone) for _, verdict in said[:EXAMPLES]],
        )
        for phrase, said in commonest
    ]


def _picks(verdicts: Sequence[Record], zone: tzinfo, *, best: bool) -> list[Example]:
    """A text ranks by how much it says, and on how many aspects. Mixed ones come later."""
    ranked = []
    for verdict in verdicts:
        if says := merit(_text(verdict)[:LONGEST_TEXT], public=best):
            aspects = {(each["sentiment"], each["aspect"]) for each in verdict["opinions"]}
            sides = Counter(sentiment for sentiment, _ in aspects)
            praises, complaints = sides["positive"], sides["negative"]
            one_sided = praises - 2 * complaints if best else complaints - praises
            ranked.append((says + 15 * min(one_sided, 2), verdict))
    ranked.sort(key=lambda each: -each[0])
    seen = Seen()
    unlike = (verdict for _, verdict in ranked if seen.is_new(_text(verdict)[:LONGEST_TEXT]))
    return [_example(verdict, zone) for verdict in islice(unlike, PICKS)]


def _text(verdict: Record) -> str:
    """Most verdicts of release 0.1 have only their words of opinion."""
    whole = "\n".join(filter(None, (verdict.get("text"), verdict.get("follow_up"))))
    return whole or " … ".join(each["words"] for each in verdict["opinions"])


def _example(verdict: Record, zone: tzinfo) -> Example:
    # Masked before it is cut, or half a number would pass.
    text, written = masked(_text(verdict)[: 2 * LONGEST_TEXT]), verdict["created_at"]
    return Example(
        review_id=verdict["review_id"],
        shop_id=verdict.get("shop_id"),
        product_id=verdict["product_id"],
        rating=verdict["rating"],
        day=datetime.fromisoformat(written).astimezone(zone).date() if written else None,
        text=text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…",
    )
