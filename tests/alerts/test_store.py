"""The store and its queries, on real and on embedded Redis."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.alerts.samples import OWNER, alert, summary, withdrawal
from zhenping_alerts import NewerFormat
from zhenping_alerts.lease import Lease
from zhenping_alerts.owner import Owner, PrefixTaken
from zhenping_alerts.store import AlertStore, StoreChanged


def test_an_alert_reads_back_as_it_was_raised(shop):
    raised = alert("900000000000000001", '坏了\x00"\\ 😡', extra={"shop": 900000000000000001})
    shop.send(raised)
    assert shop.client.get("900000000000000001") == raised
    assert shop.client.list() == ([raised], None)
    assert shop.client.get("other") is None


def test_pages_hold_still_while_alerts_come_and_go(shop):
    same_time = datetime.now(UTC) - timedelta(minutes=1)
    shop.send(*(alert(f"r{number}", raised_at=same_time) for number in range(6)))
    first = shop.client.list(2)
    shop.send(alert("new"), withdrawal("r4"), withdrawal("r2"))
    second = shop.client.list(3, cursor=first.cursor)
    assert [found.review_id for found in first.alerts] == ["r5", "r4"]
    assert [found.review_id for found in second.alerts] == ["r3", "r1", "r0"]
    assert second.cursor is None


@pytest.mark.parametrize("arguments", [{"limit": 0}, {"limit": 1001}, {"cursor": "page 2"}])
def test_a_wrong_page_request_is_refused(shop, arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        shop.client.list(**arguments)


def test_products_with_awkward_ids_stay_apart(shop):
    products = ["a", "a/1", "a/", "a:", "*", "手机", "a\x00", None]
    shop.send(*(alert(f"r/{n}", product_id=product) for n, product in enumerate(products)))
    for number, product in enumerate(products[:-1]):
        assert shop.ids(product_id=product) == [f"r/{number}"]
    assert (shop.client.count(), shop.client.count("a"), shop.client.count("b")) == (8, 1, 0)


def test_a_repeat_is_no_news_even_from_a_new_model(shop):
    watcher = shop.client.watch()
    first = alert("r1")
    shop.send(first, alert("r1"))
    shop.send(alert("r1", model="default-2", p_negative=0.7, evidence=["开不了机"]))
    assert summary(watcher.read()) == [("raised", "r1")]
    assert shop.client.list().alerts == [first]


def test_a_follow_up_updates_the_alert_and_an_edit_can_move_it(shop):
    watcher = shop.client.watch()
    shop.send(alert("r1"))
    shop.send(alert("r1", follow_up="售后也不理人", product_id="p2"))
    assert summary(watcher.read()) == [("raised", "r1"), ("updated", "r1")]
    assert shop.client.get("r1").follow_up == "售后也不理人"
    assert (shop.ids(), shop.ids(product_id="p9"), shop.ids(product_id="p2")) == (
        ["r1"],
        [],
        ["r1"],
    )


def test_a_delete_leaves_no_text_anywhere(shop):
    shop.send(alert("r1", "call 13800000000"))
    assert "13800000000" in str(shop.everything_stored())
    shop.send(withdrawal("r1"))
    assert "13800000000" not in str(shop.everything_stored())
    assert (shop.client.count(), shop.client.count("p9")) == (0, 0)


def test_a_stale_record_never_beats_a_newer_one(shop):
    shop.send(alert("kept"), source_offset=1)
    shop.send(alert("kept"), source_offset=9)
    shop.send(withdrawal("kept"), withdrawal("gone"), source_offset=5)
    shop.send(alert("gone"), source_offset=2)
    assert shop.ids() == ["kept"]


def test_the_later_updated_at_beats_the_later_offset(shop):
    noon = datetime(2026, 5, 1, 12, tzinfo=UTC)
    shop.send(alert("r1", updated_at=noon), withdrawal("r1", updated_at=noon - timedelta(hours=1)))
    assert shop.ids() == ["r1"]


def test_two_shops_with_one_review_id_have_an_alert_each(shop):
    follower = shop.client.follow("care")
    shop.send(alert("1", "漏水", shop_id="a"), alert("1", "坏了", shop_id="b"))
    assert [(e.shop_id, e.alert.text) for e in follower.read()] == [("a", "漏水"), ("b", "坏了")]
    assert [shop.client.get("1", each).text for each in "ab"] == ["漏水", "坏了"]
    assert (shop.client.get("1", "c"), shop.client.count("p9")) == (None, 2)
    with pytest.raises(ValueError, match="pass shop_id"):
        shop.client.get("1")

    shop.send(withdrawal("1", shop_id="a"))
    assert [(e.kind, e.review_id, e.shop_id) for e in follower.read()] == [("withdrawn", "1", "a")]
    assert [found.text for found in (shop.client.get("1"), *shop.client.scan())] == ["坏了"] * 2
    shop.days_later = 31
    assert (shop.store.expire(), shop.everything_stored()) == (2, [{}, {}, [], []])


@pytest.mark.parametrize(
    "stranger",
    [
        Owner("other.alerts", "cluster", ("a", "b")),
        Owner("reviews.alerts", "other", ()),
        Owner("reviews.alerts", "cluster", ("c", "d")),
    ],
)
def test_the_keys_stay_with_their_stream_until_an_operator_frees_them(shop, stranger):
    shop.send(alert("r1"))
    shop.store.open(OWNER._replace(topic_ids=("b", "made anew")), shop.progress)
    with pytest.raises(PrefixTaken, match="ZHENPING_REDIS_PREFIX"):
        shop.store.open(stranger, shop.progress)
    assert shop.ids() == ["r1"]
    shop.redis.delete(shop.key("meta"))
    assert (shop.store.open(stranger, shop.progress), shop.ids()) == (True, [])


def test_retention_leaves_nothing_behind(shop):
    shop.send(alert("r1"), alert("r2", product_id=None), alert("r3"), withdrawal("r3"))
    shop.days_later = 29.9
    assert (shop.store.expire(), shop.client.count()) == (0, 2)
    shop.days_later = 30.1
    assert shop.store.expire() == 3
    assert shop.everything_stored() == [{}, {}, [], []]
    shop.flush()
    shop.copy()
    assert shop.everything_stored() == [{}, {}, [], []]


@pytest.mark.parametrize("lost", ["meta", "alerts", "versions", "facets", "events"])
def test_an_evicted_key_is_noticed_and_made_good(shop, lost):
    shop.send(alert("r1"))
    shop.redis.delete(shop.key(lost))
    assert shop.store.stored_position()[0] == []
    with pytest.raises(StoreChanged):
        shop.store.expire()
    with pytest.raises(StoreChanged):
        shop.store.known(["r1"])
    shop.copy()
    assert (shop.ids(), shop.store.stored_position()[0]) == (["r1"], [1])


def test_a_replaced_writer_can_write_nothing(shop):
    shop.send(alert("r1"))
    AlertStore(shop.redis, shop.settings).open(OWNER, shop.progress)
    with pytest.raises(StoreChanged):
        shop.store.apply([], [7], shop.progress)
    assert shop.store.stored_position()[0] == [1]


def test_one_replica_holds_the_lease_until_it_gives_it_up(shop):
    a, b = (Lease(shop.redis, shop.key("lease")) for _ in "ab")
    assert [a.hold(), b.hold(), b.release(), a.hold()] == [True, False, None, True]
    a.release()
    assert b.hold()


def test_a_newer_layout_is_refused_and_left_alone(shop):
    shop.send(alert("r1"))
    shop.redis.hset(shop.key("meta"), mapping={"layout": 2, "sizes": "other"})
    for call in shop.copy, shop.client.list, shop.client.watch:
        with pytest.raises(NewerFormat, match="layout 2"):
            call()
    assert shop.redis.hlen(shop.key("alerts")) == 1


@pytest.mark.parametrize("seed", range(3))
def test_any_history_ends_as_its_last_versions_through_flushes(shop, seed):
    chance = random.Random(seed)
    expected = {}
    for _ in range(25):
        events = []
        for _ in range(chance.randrange(6)):
            review_id, text = (
                chance.choice(["a", "b", "a@1"]),
                chance.choice(["坏了", "漏水", None]),
            )
            whose = {"shop_id": chance.choice([None, "x", "y"])}
            events.append(
                alert(review_id, text, **whose) if text else withdrawal(review_id, **whose)
            )
            expected[whose["shop_id"], review_id] = text
        if chance.random() < 0.2:
            shop.flush()
        shop.send(*events)
        stored = {(a.shop_id, a.review_id): a.text for a in shop.client.scan(page_size=2)}
        assert stored == {review: text for review, text in expected.items() if text}
        assert shop.client.count("p9") == len(stored)
