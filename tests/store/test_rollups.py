import random
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.store.plain_counts import check, fill
from tests.store.verdicts import deletion, verdict
from zhenping_store import Selection, Store, StoreSettings, products


@pytest.mark.parametrize(("seed", "most_candidates"), [(1, 2000), (2, 8)])
def test_every_figure_is_the_plain_count(store, seed, most_candidates, monkeypatch):
    monkeypatch.setattr(products, "_MOST_CANDIDATES", most_candidates)
    chance = random.Random(seed)
    check(store, fill(store, chance), chance, 30)


def test_every_figure_follows_a_change_of_time_zone(store):
    chance = random.Random(3)
    reviews = fill(store, chance)
    store.keep_up()
    elsewhere = dict(store.settings) | {"time_zone": ZoneInfo("America/Lima")}
    with Store(StoreSettings(**elsewhere)) as moved:
        moved.keep_up()
        check(moved, reviews, chance, 8)


def test_a_product_leaves_a_period_with_its_last_review_there(store):
    may, june = (datetime(2026, month, 9, tzinfo=UTC) for month in (5, 6))
    store.add([verdict(f"r{n}", product_id=f"p{n}", created_at=june) for n in range(3)])
    store.add([verdict("old", product_id="p1", created_at=may)])
    store.add([deletion("r1")])
    assert store.products.page(Selection(start=date(2026, 6, 1)), limit=1).total == 2


@pytest.mark.parametrize("days_of_large", [[9], [9, 9]])
def test_a_small_product_can_lead_a_period(store, days_of_large):
    days = {"large": [1, 1, 1, *days_of_large], "next": [1, 1, 1, 9], "early": [1, 1, 9]}
    store.add(
        verdict(f"{name}{n}", product_id=name, created_at=datetime(2026, 6, day, tzinfo=UTC))
        for name, its in (days | {"few": [9, 9]}).items()
        for n, day in enumerate(its)
    )
    [first] = store.products.listed(Selection(start=date(2026, 6, 5)), limit=1)
    assert (first.product_id, first.reviews) == ("few", 2)


def test_a_variant_of_any_length_is_stored(store):
    long = "".join(chr(0x20000 + n * 37) for n in range(1000))
    store.add([verdict("r1", variant=long), verdict("r2", variant=long[:256])])
    assert store.figures.total(Selection(product_id="p1", variant=long[:256])) == 1
