"""What the queue and the team's page show."""

import re
from datetime import UTC, datetime, timedelta

from tests.desk.rig import act, complaint
from zhenping_store.database import Database

ENGLISH = {"Accept-Language": "en"}


def ago(**time):
    return datetime.now(UTC) - timedelta(**time)


def words(html):
    return " ".join(re.sub(r"<[^>]*>", " ", html).split())


def test_it_is_a_call_list_with_the_backlog_apart_and_each_tile_counts_its_list(database_url, rig):
    rig.send(
        complaint("old urgent", level="urgent", created_at=ago(days=400)),
        complaint("today", created_at=ago(hours=1)),
        complaint("yesterday", created_at=ago(days=1)),
        complaint("urgent", level="urgent", created_at=ago(minutes=1)),
    )
    desk = rig.open()
    page = desk.get("/").text
    assert re.findall(r'data-review="(.*?)"|<h2 class="(backlog)', page) == [
        *(("urgent", ""), ("yesterday", ""), ("today", "")),
        *(("", "backlog"), ("old urgent", "")),
    ]
    tiles = re.findall(r'class="tile \w+" href="(.*?)".*?data-count="(\d+)"', page, re.DOTALL)
    listed = [desk.get(to.replace("&amp;", "&")).text.count("<article") for to, _ in tiles]
    assert listed == [int(count) for _, count in tiles] == [3, 1, 0, 0, 1, 0]


def test_a_card_has_the_reviews_date_its_product_its_columns_and_the_last_note(rig):
    fields = {"product_name": "<b>电水壶", "extra": {"会员": "PLUS"}, "shop_id": "jd"}
    rig.send(complaint("a", "开不了机&hellip;", created_at="2017-03-01T20:00:00Z", **fields))
    desk = rig.open()
    for text in "第一次没接", "明天再打":
        act(desk, "a", "note", note=text).raise_for_status()
    page = desk.get("/").text
    for shown in "2017-03-02 04:00", "&lt;b&gt;电水壶", "会员 PLUS", "明天再打", "…":
        assert shown in words(page)
    assert "第一次没接" not in page and "hellip" not in page
    assert "第一次没接" in desk.get("/alert?id=a&shop_id=jd").text


def test_a_viewer_gets_no_buttons_and_only_a_lead_the_teams_page(rig):
    rig.send(complaint("a"))
    desk = rig.open(desk_user_header="X-User", desk_roles={"li": "lead", "vi": "viewer"})
    for name, statuses in ("vi", [403, 403]), ("ann", [200, 403]), ("li", [200, 200]):
        desk.headers["X-User"] = name
        assert [desk.get(path).status_code for path in ("/label", "/team")] == statuses
        assert ('value="claim"' in desk.get("/").text) == (name != "vi")
        step = {"number": 1, "step": "note", "note": "!", "by": name}
        assert desk.post("/act", data=step).status_code == (403 if name == "vi" else 303)


def test_a_lead_sees_each_agents_work_and_the_backlog_does_not_count_in_times(rig, monkeypatch):
    def at(hours):
        monkeypatch.setattr(Database, "now", lambda _: ago(hours=hours))

    at(50)
    rig.send(complaint("old", created_at=ago(days=400)))
    at(5)
    rig.send(*map(complaint, "abcd"))
    desk = rig.open()
    at(4.5)
    act(desk, "a", "claim")
    at(2)
    act(desk, "a", "resolve", outcome="refund")
    act(desk, "old", "resolve", outcome="no_answer")
    act(desk, "b", "dismiss", "bo")
    act(desk, "c", "resolve", "bo")
    act(desk, "c", "undo", "bo")
    act(desk, "d", "claim", "cy")
    page = desk.get("/team", headers=ENGLISH).text
    assert list(map(words, re.findall("<tr>(.*?)</tr>", page, re.DOTALL)[1:])) == [
        "ann 0 2 30 min 3.0 h 1 0 0 1 0 0 0",
        "bo 0 1 3.0 h 3.0 h 0 0 0 0 0 1 0",
        "cy 1 0 – – 0 0 0 0 0 0 0",
    ]
    assert ">ann<" not in desk.get("/team?from=2020-01-01&to=2020-12-31").text
