"""Each theme and topic of a period: how common, how it moved, what it costs, and in what."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date

from zhenping_desk.findings.movement import Movement, Share, evidence, movement_of, onset
from zhenping_desk.findings.periods import ENOUGH_TO_COMPARE, period_before
from zhenping_schemas import Topic
from zhenping_store import Selection, Store
from zhenping_store.counts import Counts
from zhenping_store.figures import Stars
from zhenping_store.mentions import Mentioned, MentionedProduct
from zhenping_store.selection import Kind
from zhenping_store.spikes import Spike
from zhenping_store.trends import Trend

COMMONEST = 10
PRODUCTS = 3
SPIKES = 20


@dataclass
class Finding:
    kind: Kind
    name: str
    topic: Topic | None
    selection: Selection
    """Its reviews in the period."""
    reviews: int
    before: int
    movement: Movement | None
    evidence: float
    stars_given: float | None
    stars_cost: float | None
    """How much higher the mean of the stars would be without its reviews. Never below 0."""
    trend: list[int] = field(default_factory=list)
    """Its reviews in each period of `Findings.trend`."""
    since: date | None = None
    products: list[MentionedProduct] = field(default_factory=list)


@dataclass
class Findings:
    selection: Selection
    before: Selection | None
    """None without a period, or with too few reviews before it."""
    counts: Counts
    counts_before: Counts | None
    stars: list[Stars]
    trend: Trend
    """Over both periods."""
    themes: list[Finding]
    topics: list[Finding]
    spikes: list[Spike]

    def named(self, kind: Kind, name: str) -> Finding | None:
        among = self.themes if kind == "theme" else self.topics
        return next((each for each in among if each.name == name), None)

    @property
    def changes(self) -> list[Finding]:
        """What got worse, then what got better, the surest first.

        A topic is among them only if none of its themes tells the same story.
        """
        themes = [each for each in self.themes if each.movement]
        told = {(each.topic, each.movement == "falling") for each in themes}
        topics = [
            each
            for each in self.topics
            if each.movement and (each.topic, each.movement == "falling") not in told
        ]
        return sorted(themes + topics, key=lambda f: (f.movement == "falling", -f.evidence))


def findings_of(
    store: Store, selection: Selection, commonest: int = COMMONEST, all_trends: bool = False
) -> Findings:
    """Products and trends are found for the changes, and for that many of the commonest themes."""
    before = period_before(selection)
    counts_before = store.figures.counts(before) if before else None
    if counts_before and counts_before.reviews < ENOUGH_TO_COMPARE:
        before = counts_before = None
    found = Findings(
        selection=selection,
        before=before,
        counts=store.figures.counts(selection),
        counts_before=counts_before,
        stars=store.figures.stars(selection),
        trend=store.figures.trend(selection.but(start=before.start) if before else selection),
        themes=[],
        topics=[],
        spikes=store.spikes.find(selection, SPIKES),
    )
    found.themes, found.topics = _of_kind(store, found, "theme"), _of_kind(store, found, "topic")
    for among, first in (found.themes, commonest), (found.topics, 0):
        wanted = (
            each for at, each in enumerate(among) if all_trends or at < first or each.movement
        )
        _find_trends(store, found, list(wanted))
    if selection.product_id is None:
        _find_products(store, found, found.changes + found.themes[:commonest])
    return found


def _find_trends(store: Store, found: Findings, of_one_kind: list[Finding]) -> None:
    if not of_one_kind:
        return
    periods, names = found.trend.periods, [each.name for each in of_one_kind]
    trends = store.mentions.trends(of_one_kind[0].kind, names, found.selection, found.trend)
    for each in of_one_kind:
        each.trend = trends[each.name]
        if each.movement in ("new", "rising"):
            series = list(map(_share, each.trend, (period.reviews for period in periods)))
            at = onset([share.part for share in series], [share.whole for share in series])
            # The trend also covers the period before, and a week or month may straddle the two.
            first = found.selection.start or date.min
            each.since = None if at is None else max(periods[at].start, first)


def _find_products(store: Store, found: Findings, findings: list[Finding]) -> None:
    alike: dict[tuple[Kind, Selection], dict[str, Finding]] = defaultdict(dict)
    for each in findings:
        # What has fallen was in the products of the period before.
        period = found.before if found.before and each.movement == "falling" else found.selection
        alike[each.kind, period][each.name] = each
    for (kind, period), named in alike.items():
        for name, products in store.mentions.products(kind, named, period, PRODUCTS).items():
            named[name].products = products


def _of_kind(store: Store, found: Findings, kind: Kind) -> list[Finding]:
    """The commonest first. One that has gone comes last, with no reviews."""
    now = {each.name: each for each in store.mentions.counts(kind, found.selection)}
    earlier = store.mentions.counts(kind, found.before) if found.before else []
    before = {each.name: each.reviews for each in earlier}
    for each in earlier:
        nothing = {"reviews": 0, "rated": 0, "stars": 0, "stars_given": None}
        now.setdefault(each.name, each.model_copy(update=nothing))

    findings = []
    for name, each in now.items():
        shares = (
            _share(each.reviews, found.counts.reviews),
            _share(before.get(name, 0), found.counts_before.reviews if found.counts_before else 0),
        )
        finding = Finding(
            kind=kind,
            name=name,
            topic=each.topic,
            selection=found.selection.but(**{kind: name}),
            reviews=each.reviews,
            before=before.get(name, 0),
            movement=movement_of(*shares),
            evidence=evidence(*shares),
            stars_given=each.stars_given,
            stars_cost=_stars_cost(each, found.stars),
        )
        findings.append(finding)
    return findings


def _share(part: int, whole: int) -> Share:
    """The two come from two queries, between which reviews may have arrived."""
    return Share(part, max(part, whole))


def _stars_cost(mentioned: Mentioned, stars: list[Stars]) -> float | None:
    rated, given = sum(each.given for each in stars), sum(each.given * each.stars for each in stars)
    if not 0 < mentioned.rated < rated:
        return None
    without = (given - mentioned.stars) / (rated - mentioned.rated)
    return max(0, round(without - given / rated, 3))
