"""The figures of some reviews and what they say, as the API gives them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from typing import Annotated

from pydantic import BaseModel, Field

from zhenping.rules import Record
from zhenping_desk.findings.phrases import phrase_of
from zhenping_desk.findings.picks import LONGEST_TEXT, best_reviews, pain_points, whole_text
from zhenping_schemas import Aspect
from zhenping_store import Selection, Store
from zhenping_store.counts import Counts
from zhenping_store.figures import AspectCounts, Stars
from zhenping_store.masking import masked
from zhenping_store.spikes import Spike
from zhenping_store.trends import Period, PeriodLength

PHRASE_REVIEWS = 1000
PHRASES = 10
EXAMPLES = 3
PICKS = 6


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
    count: Annotated[int, Field(description="The reviews that say it, of the latest 1,000.")]
    examples: list[Example]


class Summary(Counts):
    product_id: Annotated[str | None, Field(description="Null for the whole shop.")]
    product_name: str | None
    period: PeriodLength
    periods: Annotated[list[Period], Field(description="Oldest first, with no gaps.")]
    stars: Annotated[list[Stars], Field(description="From one star to five.")]
    aspects: list[AspectCounts]
    spikes: Annotated[list[Spike], Field(description="Newest first.")]
    praises: list[Phrase]
    complaints: list[Phrase]
    best_reviews: list[Example]
    pain_points: list[Example]


def summary_of(store: Store, selection: Selection) -> Summary:
    product, trend = selection.product_id, store.figures.trend(selection)
    zone = store.settings.time_zone
    latest = next(store.reviews.scan(selection, size=PHRASE_REVIEWS))
    return Summary(
        **vars(store.figures.counts(selection)),
        product_id=product,
        product_name=product and store.products.name(product, selection.shop_id),
        period=trend.length,
        periods=trend.periods,
        stars=store.figures.stars(selection),
        aspects=store.figures.aspects(selection),
        spikes=store.spikes.find(selection),
        praises=_phrases(latest, "positive", zone),
        complaints=_phrases(latest, "negative", zone),
        best_reviews=[_example(each, zone) for each in best_reviews(store, selection, PICKS)],
        pain_points=[_example(each, zone) for each in pain_points(store, selection, PICKS)],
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
            phrase=phrase,
            aspect=Counter(aspect for aspect, _ in said).most_common(1)[0][0],
            count=len(said),
            examples=[_example(verdict, zone) for _, verdict in said[:EXAMPLES]],
        )
        for phrase, said in commonest
    ]


def _example(verdict: Record, zone: tzinfo) -> Example:
    # Masked before it is cut, or half a number would pass.
    text, written = masked(whole_text(verdict)[: 2 * LONGEST_TEXT]), verdict["created_at"]
    return Example(
        review_id=verdict["review_id"],
        shop_id=verdict.get("shop_id"),
        product_id=verdict["product_id"],
        rating=verdict["rating"],
        day=datetime.fromisoformat(written).astimezone(zone).date() if written else None,
        text=text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…",
    )
