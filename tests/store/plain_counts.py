"""Shops that are drawn from a seed, and every figure of theirs as a plain count of verdicts."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta

from tests.store.verdicts import complaint, deletion, no_text, opinion, verdict
from zhenping_schemas.versions import Source
from zhenping_store import Selection
from zhenping_store.rows import prepare

FIRST = date(2023, 11, 20)
THEMES = {"漏水": "defect", "噪音": "performance", "太贵": "price"}
# Both ends of months, a leap day, and days before and after every review.
EDGES = [
    date(2023, 11, 1),
    date(2023, 12, 31),
    date(2024, 2, 1),
    date(2024, 2, 29),
    date(2026, 1, 1),
]


def any_review(chance):
    review_id, make = chance.randrange(260), chance.choice([verdict, complaint] * 3 + [no_text])
    fields = {"shop_id": [None, "s1", "s2"][review_id % 3]}
    if chance.random() < 0.1:
        return deletion(f"r{review_id}", **fields)
    day = chance.choice([FIRST + timedelta(chance.randrange(500))] * 4 + EDGES[1:4])
    written = datetime(day.year, day.month, day.day, chance.choice([0, 15, 16]), tzinfo=UTC)
    fields |= {
        "product_id": chance.choice([None, *[f"p{int(chance.paretovariate(0.7)) % 30}"] * 9]),
        "variant": chance.choice([None, "红", "蓝"]),
        "rating": chance.choice([None, 1, 3, 5, 5]),
        "created_at": chance.choice([None, *[written] * 9]),
    }
    if make is not no_text:
        side = "negative" if make is complaint else "positive"
        themes = chance.sample(sorted(THEMES), chance.randrange(3))
        fields["opinions"] = [opinion("说法", THEMES[each], each, side) for each in themes]
    if make is complaint:
        fields["topics"] = [THEMES[each] for each in themes]
        fields["level"] = chance.choice(["remark", "complaint", "urgent"])
    return make(f"r{review_id}", **fields)


def fill(store, chance):
    """Adds, edits and deletes. Returns the reviews that are left."""
    latest = {}
    for turn in range(5):
        batch = [any_review(chance) for _ in range(100)]
        source = Source("reviews", 0, turn, turn)
        store.intake.add([prepare(each, source, store.settings.time_zone) for each in batch])
        latest |= {each["review_id"]: each for each in batch}
    return [each for each in latest.values() if "deleted" not in each["flags"]]


def any_selection(chance):
    def day():
        return chance.choice([None, *EDGES, *[FIRST + timedelta(chance.randrange(500))] * 8])

    start, end = day(), day()
    if start and end:
        start, end = sorted([start, chance.choice([end, start + timedelta(chance.randrange(90))])])
    others = chance.choice([{}] * 6 + [{"rating": 5}, {"variant": "红"}, {"theme": "漏水"}])
    return Selection(
        shop_id=chance.choice([None, None, "s1"]),
        product_id=chance.choice([None, None, "p1"]),
        **chance.choice([{}, *[{"start": start, "end": end}] * 5]),
        **others,
    )


class Plain:
    def __init__(self, reviews, selection, zone):
        self.zone = zone
        self.reviews = [each for each in reviews if self.is_in(each, selection)]

    def day(self, review):
        return review["created_at"] and review["created_at"].astimezone(self.zone).date()

    def is_in(self, review, asked):
        if asked.start or asked.end:
            day = self.day(review)
            if not (day and (asked.start or day) <= day <= (asked.end or day)):
                return False
        return all(
            getattr(asked, name) in (None, review.get(name))
            for name in ("shop_id", "product_id", "rating", "variant")
        ) and asked.theme in (None, *said(review, "theme"))

    def within(self, period):
        return [r for r in self.reviews if period.start <= (self.day(r) or date.min) <= period.end]

    def by_product(self):
        found = {}
        for review in self.reviews:
            if review["product_id"]:
                found.setdefault((review["product_id"], review["shop_id"]), []).append(review)
        return found


def said(review, kind):
    side = "positive" if kind == "praise" else "negative"
    named = [each["theme"] for each in review["opinions"] if each["sentiment"] == side]
    return review["topics"] if kind == "topic" else named


def sums(reviews):
    stars = [each["rating"] for each in reviews if each["rating"]]
    return {
        "reviews": len(reviews),
        "negative": sum(each["sentiment"] == "negative" for each in reviews),
        "unread": sum(each["sentiment"] is None for each in reviews),
        "remarks": sum(each["level"] == "remark" for each in reviews),
        "complaining": sum(each["level"] in ("complaint", "urgent") for each in reviews),
        "urgent": sum(each["level"] == "urgent" for each in reviews),
        "stars_given": round(sum(stars) / len(stars), 2) if stars else None,
    }


def known(counts):
    return counts.model_dump(include=set(sums([])))


def commonest(reviews, kind):
    counts = Counter(name for review in reviews for name in said(review, kind))
    return sorted(counts.items(), key=lambda each: (-each[1], each[0]))


def check_figures(store, asked, plain):
    reviews, figures = plain.reviews, store.figures
    assert known(figures.counts(asked)) == sums(reviews)
    assert store.reviews.page(asked, 1).total == len(reviews)
    given = [sum(each["rating"] == n for each in reviews) for n in range(1, 6)]
    assert [each.given for each in figures.stars(asked)] == given
    price = next(each for each in figures.aspects(asked) if each.aspect == "price")
    assert price.praises == sum("太贵" in said(each, "praise") for each in reviews)
    assert price.complaints == sum("太贵" in said(each, "theme") for each in reviews)
    assert {name: known(counts) for name, counts in figures.variants(asked)} == {
        name: sums([each for each in reviews if each["variant"] == name])
        for name in {each["variant"] for each in reviews} - {None}
    }
    days, trend = sorted(filter(None, map(plain.day, reviews))), figures.trend(asked)
    assert figures.span(asked) == ((days[0], days[-1]) if days else None)
    assert sum(each.reviews for each in trend.periods) == len(days)
    assert [known(each) for each in trend.periods] == [sums(plain.within(p)) for p in trend.periods]
    return trend


def check_mentions(store, asked, plain, trend, kind):
    counts, name = commonest(plain.reviews, kind), "defect" if kind == "topic" else "漏水"
    assert store.mentions.commonest(kind, asked) == counts
    assert [(m.name, m.reviews, m.stars_given) for m in store.mentions.counts(kind, asked)] == [
        (each, n, sums([r for r in plain.reviews if each in said(r, kind)])["stars_given"])
        for each, n in counts
    ]
    if not asked.theme:
        assert store.reviews.page(asked.but(**{kind: name}), 1).total == dict(counts).get(name, 0)
    assert store.mentions.trends(kind, [name], asked, trend)[name] == [
        sum(name in said(each, kind) for each in plain.within(period)) for period in trend.periods
    ]
    most = sorted(
        (-count, product, shop or "")
        for (product, shop), own in plain.by_product().items()
        if (count := sum(name in said(each, kind) for each in own))
    )
    found = store.mentions.products(kind, [name], asked, 3)[name]
    assert [(-each.reviews, each.product_id, each.shop_id or "") for each in found] == most[:3]


def check_products(store, asked, plain, chance):
    order = chance.choice(["reviews", "complaining", "urgent", "stars"])
    search, offset = chance.choice(["", "", "P1"]), chance.choice([0, 0, 1, 50])
    owns = {key: own for key, own in plain.by_product().items() if search.lower() in key[0]}

    def rank(key):
        stars = [each["rating"] for each in owns[key] if each["rating"]]
        mean = sum(stars) / len(stars) if stars else 6
        first = mean if order == "stars" else -sums(owns[key])[order]
        return first, -len(owns[key]), key[0], key[1] or ""

    keys = sorted(owns, key=rank)[offset:][:2]
    page = store.products.page(asked, search, order, offset, 2)
    assert page.total == len(owns)
    assert [((p.product_id, p.shop_id), known(p)) for p in page.products] == [
        (key, sums(owns[key])) for key in keys
    ]
    themes = store.mentions.commonest_of_products("theme", asked, keys)
    assert themes == {key: commonest(owns[key], "theme") for key in keys}
    for key, trend in store.figures.product_trends(asked, keys).items():
        own = Plain(owns[key], asked, plain.zone)
        assert sum(p.reviews for p in trend.periods) == sum(bool(own.day(r)) for r in own.reviews)
        for period in trend.periods:
            assert period.complaining == sums(own.within(period))["complaining"]


def check(store, reviews, chance, times):
    for _ in range(times):
        asked = any_selection(chance)
        plain = Plain(reviews, asked, store.settings.time_zone)
        trend = check_figures(store, asked, plain)
        check_mentions(store, asked, plain, trend, chance.choice(["theme", "topic", "praise"]))
        check_products(store, asked, plain, chance)
