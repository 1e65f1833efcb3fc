"""The commonest phrases, and the reviews most worth reading, among the latest of a selection."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from datetime import date, datetime, tzinfo
from itertools import islice
from typing import Annotated, Any

from pydantic import BaseModel, Field

from zhenping.picks import pick_rank
from zhenping_desk.escapes import unescaped
from zhenping_desk.masking import masked
from zhenping_desk.summary.phrases import phrase_of
from zhenping_desk.summary.showing import Seen, merit
from zhenping_schemas import Aspect
from zhenping_store import Selection, Store

PHRASE_REVIEWS = 1000
CANDIDATES = 300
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
    count: Annotated[int, Field(description="The reviews that say it, of the latest 1,000.")]
    examples: list[Example]


class Sayings(BaseModel):
    praises: list[Phrase]
    complaints: list[Phrase]
    best_reviews: list[Example]
    pain_points: list[Example]


def sayings_of(store: Store, selection: Selection) -> Sayings:
    zone, latest = store.settings.time_zone, _latest(store, selection, PHRASE_REVIEWS)
    return Sayings(
        praises=_phrases(latest, "positive", zone),
        complaints=_phrases(latest, "negative", zone),
        best_reviews=best_reviews(store, selection),
        pain_points=pain_points(store, selection),
    )


def best_reviews(store: Store, selection: Selection) -> list[Example]:
    praise = _latest(store, selection.but(sentiment=selection.sentiment or "positive"), CANDIDATES)
    return _picks(praise, pick_rank, store.settings.time_zone)


def pain_points(store: Store, selection: Selection) -> list[Example]:
    complaining = selection.but(complains=True)
    complaints = _latest(store, complaining, CANDIDATES) if selection.complains is not False else []
    return _picks(complaints, _pain_rank, store.settings.time_zone)


def _latest(store: Store, selection: Selection, count: int) -> list[Record]:
    return next(store.reviews.scan(selection, size=count))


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


def _picks(
    verdicts: Sequence[Record], rank: Callable[[Record], int], zone: tzinfo
) -> list[Example]:
    ranked = sorted(((rank(each), each) for each in verdicts), key=lambda each: -each[0])
    seen = Seen()
    unlike = (each for points, each in ranked if points and seen.is_new(_text(each)[:LONGEST_TEXT]))
    return [_example(verdict, zone) for verdict in islice(unlike, PICKS)]


def _pain_rank(verdict: Record) -> int:
    """By how much a text says, and on how many aspects. Mixed ones come later."""
    if not (says := merit(_text(verdict)[:LONGEST_TEXT])):
        return 0
    sides = Counter(
        side for side, _ in {(o["sentiment"], o["aspect"]) for o in verdict["opinions"]}
    )
    return 1000 + says + 15 * min(sides["negative"] - sides["positive"], 2)


def _text(verdict: Record) -> str:
    """Most verdicts of release 0.1 have only their words of opinion."""
    whole = "\n".join(filter(None, (verdict.get("text"), verdict.get("follow_up"))))
    return unescaped(whole or " … ".join(each["words"] for each in verdict["opinions"]))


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
