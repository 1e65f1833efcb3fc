import random
from datetime import UTC, date, datetime, timedelta

import pytest

from tests.store.verdicts import complaint, no_text, on, verdict
from zhenping_desk.findings import findings_of, periods
from zhenping_desk.findings.movement import Share, movement_of
from zhenping_store import Selection


def may(first, last):
    return Selection(start=date(2026, 5, first), end=date(2026, 5, last))


def praise(day, count):
    return [verdict(f"good-{day}-{n}", created_at=on(day)) for n in range(count)]


def saying(theme, day, count, **fields):
    return [
        complaint(f"{theme}-{day}-{n}", theme=theme, created_at=on(day), **fields)
        for n in range(count)
    ]


def test_a_rise_that_began_in_the_period_before_dates_from_the_first_day(store):
    said = [each for day in range(1, 15) for each in praise(day, 20)]
    store.add(said + [each for day in range(7, 15) for each in saying("漏水", day, 5)])
    [leak] = findings_of(store, may(8, 14)).changes
    assert (leak.movement, leak.since) == ("rising", date(2026, 5, 8))


def test_a_week_against_the_one_before(store):
    said = [each for day in range(1, 15) for each in praise(day, 20)]
    said += saying("漏水", 2, 1) + saying("漏水", 12, 8, product_id="kettle", rating=1)
    said += saying("漏水", 13, 4, product_id="pot", rating=1)
    said += saying("异味", 9, 4, topic="build")
    said += saying("噪音", 3, 13, topic="performance", product_id="fan")
    said += saying("太贵", 4, 5, topic="price") + saying("太贵", 11, 6, topic="price")
    store.add(said)
    found = findings_of(store, may(8, 14))

    assert found.before == may(1, 7)
    assert (found.counts.reviews, found.counts_before.reviews) == (162, 159)
    assert [(f.name, f.movement, f.reviews, f.before) for f in found.changes] == [
        ("漏水", "rising", 12, 1),
        ("异味", "new", 4, 0),
        ("噪音", "falling", 0, 13),
    ]
    leak, _, noise = found.changes
    assert leak.since == date(2026, 5, 12)
    assert [(each.product_id, each.reviews) for each in leak.products] == [
        ("kettle", 8),
        ("pot", 4),
    ]
    assert [each.product_id for each in noise.products] == ["fan"]
    assert leak.trend == [0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 4, 0]
    # 762 stars over 162 reviews is 4.704, and all the others gave five.
    assert leak.stars_cost == pytest.approx(0.296, abs=0.001)


def test_a_topic_that_rises_with_no_theme_is_a_change_too(rig):
    rig.send(*praise(1, 100), *praise(2, 100), *saying(None, 2, 9, topic="safety"))
    [change] = findings_of(rig.store, may(2, 2)).changes
    assert (change.kind, change.name, change.movement) == ("topic", "safety", "new")


@pytest.mark.parametrize(
    ("now", "before", "movement"),
    [
        ((100, 2000), (10, 200), None),
        ((60, 1000), (20, 1000), "rising"),
        ((20, 1000), (60, 1000), "falling"),
        ((9, 1000), (6, 1000), None),
        ((11_000, 10**6), (10_000, 10**6), None),
        ((3, 1000), (0, 1000), "new"),
        ((2, 1000), (0, 1000), None),
        ((5, 1000), (0, 30), None),
        ((0, 0), (9, 30), None),
    ],
)
def test_only_a_clear_change_in_the_share_is_a_movement(now, before, movement):
    assert movement_of(Share(*now), Share(*before)) == movement


def test_a_steady_theme_seems_to_move_about_once_in_a_hundred_periods():
    chance = random.Random(1)

    def month():
        return Share(sum(chance.random() < 0.04 for _ in range(500)), 500)

    assert 5 <= sum(bool(movement_of(month(), month())) for _ in range(2000)) <= 35


@pytest.mark.parametrize(
    ("period", "before"),
    [
        ("2026-03-01 2026-03-31", "2026-02-01 2026-02-28"),
        ("2026-01-01 2026-03-31", "2025-10-01 2025-12-31"),
        ("2026-03-02 2026-03-08", "2026-02-23 2026-03-01"),
        ("0001-01-05 9999-12-31", "0001-01-01 0001-01-04"),
    ],
)
def test_the_period_before_is_as_many_days_or_whole_months(period, before):
    start, end = period.split()
    found = periods.period_before(Selection(start=start, end=end))
    assert f"{found.start} {found.end}" == before


def test_an_old_export_opens_on_its_own_last_days_whatever_a_stray_date_says(rig):
    rig.send(*praise(3, 60), *praise(20, 60), no_text("undated"))
    rig.send(verdict("typo", created_at=datetime.now(UTC) + timedelta(900)))
    opened = periods.latest_period(rig.store, Selection())
    assert (opened.start, opened.end) == (date(2026, 4, 21), date(2026, 5, 20))
    assert periods.period_to_compare(rig.store, opened) == may(12, 20)


def test_reviews_that_are_mostly_undated_open_on_all_of_them(rig):
    rig.send(*praise(3, 2), *(verdict(f"r{n}") for n in range(9)))
    assert periods.latest_period(rig.store, Selection()) == Selection()
    assert periods.period_to_compare(rig.store, Selection()) is None
