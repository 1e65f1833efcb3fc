import random
from datetime import date

import pytest

from tests.store.verdicts import complaint, deletion, no_text, on, opinion, verdict
from zhenping_schemas.versions import Source
from zhenping_store import Selection, Store, StoreSettings, selection
from zhenping_store.rows import prepare


def found(store, **filters):
    page = store.reviews.page(Selection(**filters))
    assert page.total == len(page.reviews) == store.figures.counts(Selection(**filters)).reviews
    return [review.review_id for review in page.reviews]


@pytest.fixture
def shop(store):
    quiet = [opinion("很安静", "performance", "噪音", "positive")]
    store.add(
        [
            complaint("leak", "水箱漏水", created_at=on(1), order_id="A100", variant="白色"),
            complaint("hot", "外壳很烫", "safety", "发烫", created_at=on(2), level="urgent"),
            verdict("quiet", "很安静，WiFi 100%稳", created_at=on(2, 16), opinions=quiet),
            verdict("later", "水很好，不漏", follow_up="有点烫手", created_at=on(4), rating=4),
            no_text("bare", product_id="p2", rating=3),
            complaint("leak", "也漏水", shop_id="s2", rating=None, created_at=on(5), flags=[]),
        ]
    )
    return store


@pytest.mark.parametrize("rare", [5000, 0])
def test_search_finds_any_part_of_a_text_or_follow_up(shop, rare, monkeypatch):
    monkeypatch.setattr(selection, "RARE", rare)
    assert found(shop, q="烫") == ["later", "hot"]
    assert found(shop, q="漏水") == ["leak", "leak"]
    assert found(shop, q="wifi 1") == found(shop, q="%") == found(shop, q="，W") == ["quiet"]
    assert found(shop, q="A100") == ["leak"]
    for nothing in "水漏", "_", '"', "漏\0", "a100", "NOT *":
        assert found(shop, q=nothing) == found(shop, q=nothing, product_id="p1") == []
    assert found(shop, q="A100", product_id="p1") == ["leak"]
    assert found(shop, q="烫", start=date(2026, 5, 3), end=date(2026, 5, 9)) == ["later"]


@pytest.mark.parametrize("rare", [5000, 3, 2, 0])
@pytest.mark.parametrize("words", ["水", "漏水"])
def test_a_search_is_counted_exactly_or_up_to_a_floor(store, words, rare, monkeypatch):
    monkeypatch.setattr(selection, "RARE", rare)
    store.add([*(complaint(f"r{n}", "漏水") for n in range(3)), complaint("dry", "不漏")])
    store.add([complaint("order", "太吵", order_id="漏水"), complaint("turned", "水漏了")])
    pages = [store.reviews.page(Selection(q=words), count_up_to=most) for most in (None, 4, 3, 1)]
    totals = [(page.total, page.total_is_floor) for page in pages]
    assert totals == [(4, False), (4, False), (3, True), (1, True)]


def test_the_filters_combine(shop):
    assert found(shop) == ["leak", "later", "quiet", "hot", "leak", "bare"]
    assert found(shop, shop_id="s2") == found(shop, rating=0) == ["leak"]
    assert found(shop, product_id="p2") == found(shop, sentiment="unread") == ["bare"]
    assert found(shop, level="urgent") == found(shop, topic="safety") == ["hot"]
    assert found(shop, praise="噪音") == ["quiet"]
    assert found(shop, theme="噪音") == found(shop, theme="漏水", topic="safety") == []
    assert found(shop, theme="漏水", topic="defect", variant="白色", q="水") == ["leak"]
    assert found(shop, complains=True, fake_positive=True, aspect="product") == ["hot", "leak"]


def test_days_are_the_shops_own_and_an_undated_review_is_on_none(shop):
    assert found(shop, start=date(2026, 5, 3), end=date(2026, 5, 3)) == ["quiet"]
    assert found(shop, end=date(2026, 5, 2), product_id="p1") == ["hot", "leak"]
    assert found(shop, end=date(2026, 5, 2), theme="漏水") == ["leak"]
    assert len(found(shop, start=date.min, end=date.max, q="水")) == 3
    assert found(shop, dated=False) == ["bare"]


@pytest.mark.parametrize("order", ["newest", "oldest"])
def test_pages_join_up(store, order):
    store.add([complaint(f"r{n}", created_at=on(1 + n % 3)) for n in range(10)])
    for filters in Selection(), Selection(theme="漏水"):
        seen, cursor = [], None
        for _ in range(4):
            page = store.reviews.page(filters, 3, cursor, order)
            seen, cursor = seen + [int(each.review_id[1]) for each in page.reviews], page.cursor
        oldest_first = [0, 3, 6, 9, 1, 4, 7, 2, 5, 8]
        assert (seen, cursor) == (oldest_first[:: 1 if order == "oldest" else -1], None)


def test_a_review_with_no_text_counts_in_the_stars(shop):
    counts = shop.figures.counts(Selection())
    assert (counts.reviews, counts.negative, counts.unread, counts.rated) == (6, 3, 1, 5)
    assert (counts.stars_given, counts.stars_deserved) == (4.4, 3.0)
    trend = shop.figures.trend(Selection())
    assert [period.reviews for period in trend.periods] == [1, 1, 1, 1, 1]


def test_products_are_found_by_any_part_of_the_name_or_id(store):
    store.add([verdict("1", product_name="美的 Air 电热水器"), complaint("2", product_id="X-77")])
    store.add([verdict("3", created_at=on(1))])
    for filters in Selection(), Selection(rating=5):
        [heater] = store.products.page(filters, "热水").products
        assert (heater.product_name, heater.reviews) == ("美的 Air 电热水器", 2)
        assert store.products.page(filters, "x-7").total == 1
        assert store.products.page(filters, order="negative").products[0].product_id == "X-77"
        assert store.products.page(filters, order="stars", limit=1).total == 2


def test_themes_have_counts_stars_trends_and_products(shop):
    for filters in Selection(), Selection(product_id="p1"), Selection(complains=True):
        counts = shop.mentions.counts("theme", filters)
        assert [(m.name, m.topic, m.reviews, m.stars_given) for m in counts] == [
            ("漏水", "defect", 2, 5.0),
            ("发烫", "safety", 1, 5.0),
        ]
        days = shop.figures.trend(filters)
        assert shop.mentions.trends("theme", ["漏水"], filters, days) == {"漏水": [1, 0, 0, 0, 1]}
        behind = shop.mentions.products("theme", ["漏水"], filters)["漏水"]
        assert [(p.shop_id, p.reviews) for p in behind] == [(None, 1), ("s2", 1)]


def test_the_roll_ups_agree_with_the_reviews_after_any_edits(store):
    chance, latest = random.Random(1), {}
    for turn in range(12):
        batch = []
        for _ in range(15):
            make = chance.choice([verdict, complaint, complaint, no_text, deletion])
            fields = {"product_id": chance.choice("ab"), "rating": chance.choice([None, 2, 5])}
            fields["created_at"] = chance.choice([None, on(1), on(2)])
            batch.append(make(f"r{chance.randrange(30)}", **fields))
        source = Source("reviews", 0, 0, turn)
        store.intake.add([prepare(each, source, store.settings.time_zone) for each in batch])
        latest |= {each["review_id"]: each for each in batch}
        kept = [each for each in latest.values() if "deleted" not in each["flags"]]
        leaks = sum(each["sentiment"] == "negative" for each in kept)
        counts = store.figures.counts(Selection())
        assert (counts.reviews, counts.negative) == (len(kept), leaks)
        assert store.reviews.page(Selection(q="漏")).total == leaks
        assert store.reviews.page(Selection(theme="漏水")).total == leaks
        assert store.figures.aspects(Selection())[0].complaints == leaks
        assert store.products.page(Selection()) == store.products.page(Selection(q=""))


def test_a_products_variants_are_counted_apart(store):
    red = [complaint("r1", variant="红"), verdict("r2", variant="红")]
    store.add([*red, verdict("r3", variant="蓝"), verdict("r4")])
    found = store.figures.variants(Selection(product_id="p1"))
    assert [(name, c.reviews, c.complaining) for name, c in found] == [("红", 2, 1), ("蓝", 1, 0)]


def test_sqlite_answers_for_one_product_without_reading_the_others(tmp_path):
    with Store(StoreSettings(database_url=f"sqlite:///{tmp_path}/store.db")) as store:
        store.add([complaint(f"r{n}", product_id="big", created_at=on(1)) for n in range(3000)])
        store.add([complaint("only", product_id="small", created_at=on(2))])
        store.keep_up()
        thousands_of_steps, small = [], Selection(product_id="small")
        with store.database.reading() as connection:
            driver = connection.connection.driver_connection
            driver.set_progress_handler(lambda: thousands_of_steps.append(1), 1000)
        assert store.mentions.counts("theme", small)[0].reviews == 1
        assert store.reviews.page(small.but(complains=True)).total == 1
        assert store.figures.span(small) == (date(2026, 5, 2), date(2026, 5, 2))
        assert len(thousands_of_steps) < 3
        store.reviews.page(Selection(variant="none"))
        assert len(thousands_of_steps) > 3
