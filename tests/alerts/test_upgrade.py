"""Keys as release 0.1 left them."""

import time
from datetime import UTC, datetime

import orjson

from tests.alerts.samples import alert, summary, withdrawal


def as_release_0_1_left_it(shop):
    """Three alerts, of which one is claimed, with a follower that has read none."""
    shop.flush()
    redis, now = shop.redis, int(time.time() * 1000)
    for offset, name in enumerate(["r0", "r1", "r2"]):
        shop.topic.append(None)
        old = alert(name, raised_at=datetime.fromtimestamp(now / 1000, UTC))
        redis.hset(shop.key("alerts"), name, old.model_dump_json(exclude_defaults=True))
        version = [["reviews", 0, offset, 0], now, "0123456789abcdef", "p9", ["product"], "low"]
        redis.hset(shop.key("versions"), name, orjson.dumps(version))
        for facet in "all/", "product/2/p9/", "q////ol/":
            redis.zadd(shop.key("facets"), {f"{facet}{now}/{name}": 0})
        event = {"kind": "raised", "id": f"{now}-0-{offset}", "review_id": name}
        redis.xadd(shop.key("events"), event | {"resume": f"[{offset}]"})
    redis.hset(shop.key("cases"), "r0", "[]")
    redis.zadd(shop.key("facets"), {f"case/claim/{now}/r0": 0})
    redis.hset(f"{shop.settings.redis_prefix}:{{products}}:reviews", "r0", "a text")
    redis.set(f"{shop.settings.redis_prefix}:{{notify}}:1:slack:since", now)
    for group in "care", "notify.wecom", "notify.slack":
        redis.xgroup_create(shop.key("events"), group, 0)
    meta = {"layout": 1, "topic": "reviews.alerts", "offsets": "[3]", "action_offsets": "[1]"}
    redis.hset(shop.key("meta"), mapping=meta | {"sizes": "3 3 10 3 1", "revision": "x"})


def test_the_alerts_and_their_followers_stay_and_the_desks_data_goes(shop):
    as_release_0_1_left_it(shop)
    assert shop.client.get("r1").review_id == "r1"
    shop.copy()
    assert (shop.ids(product_id="p9"), shop.store.acknowledged()) == (
        ["r2", "r1", "r0"],
        {"care": [0]},
    )
    assert len(shop.client.follow("care").read()) == 3
    left = shop.redis.keys(f"{shop.settings.redis_prefix}:*")
    assert sorted(key.rpartition(b":")[2] for key in left) == [
        b"alerts",
        b"events",
        b"facets",
        b"meta",
        b"versions",
    ]
    shop.days_later = 31
    shop.store.expire()
    assert shop.everything_stored() == [{}, {}, [], []]


def test_an_alert_whose_shop_was_not_read_is_ended_or_updated_by_that_shop(shop):
    as_release_0_1_left_it(shop)
    watcher = shop.client.watch()
    shop.send(withdrawal("r0", shop_id="a"), alert("r1", "漏水", shop_id="a"))
    assert summary(watcher.read()) == [("withdrawn", "r0"), ("updated", "r1")]
    shop.send(withdrawal("r1", shop_id="b"))
    assert [(each.shop_id, each.review_id) for each in shop.client.scan()] == [
        ("a", "r1"),
        (None, "r2"),
    ]
