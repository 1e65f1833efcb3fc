import logging
import re
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
from structlog.testing import capture_logs

from stack import wait_until
from tests.desk.notifications.conftest import SECRET, TOKEN
from tests.desk.rig import act, complaint
from tests.store import verdicts
from zhenping_desk.notifications import sender
from zhenping_desk.notifications.weekly import last_due

BUSY = 200, '{"errcode": -1}', {}


def alerts(*names, **fields):
    return [complaint(name, order_id=name, **fields) for name in names]


def orders(chat):
    return sorted(re.findall(r"订单 (\w+)", "\n".join(chat.texts())))


def counted(chat, kind="新预警"):
    return sum(map(int, re.findall(rf"(\d+) 条{kind}", "\n".join(chat.texts()))))


def test_replicas_send_each_alert_once_and_a_digest_at_a_time(database_url, group, chat):
    group.send(*alerts("before"))
    group.start()
    group.start()
    for wave in range(2):
        group.send(*alerts(*(f"r{wave}x{n}" for n in range(150))))
        group.settle()
    assert counted(chat) == 300
    assert len(orders(chat)) == len(set(orders(chat))) == 20
    assert all(later.at - call.at >= 0.99 for call, later in pairwise(chat.calls))


def test_the_urgent_come_first_and_each_line_links_to_its_alert(group, chat):
    desk = group.start(notify_link="https://desk.example/")
    group.send(*alerts("a"), complaint("b/..", "插头冒烟了", "冒烟", level="urgent"))
    group.settle()
    _, first, address, *_ = chat.texts()[0].splitlines()
    assert "【紧急】" in first and address == "https://desk.example/alert/2"
    assert "冒烟" in desk.get("/alert/2").text


def test_a_refused_text_blocks_no_other(group, chat):
    chat.objection = lambda call: "禁".encode() in call.body and (200, '{"errcode": 430102}', {})
    group.start()
    banned = complaint("c", "禁词", "禁词", order_id="c")
    group.send(*alerts("a", "b"), banned, *alerts("d", product_id="禁"))
    group.settle()
    assert (orders(chat), counted(chat)) == (["a", "b", "c"], 4)
    assert "订单 c （原文被拒收，未显示）" in "".join(chat.texts())
    assert "".join(chat.texts()).count("开不了机") == 2


def test_an_outage_between_the_parts_of_a_digest_repeats_none(group, chat):
    replies = iter([(200, '{"errcode": 430102}', {}), None, BUSY])
    chat.objection = lambda call: next(replies, None)
    group.start()
    group.send(*alerts(*"abcd"))
    group.settle()
    assert (orders(chat), counted(chat)) == (list("abcd"), 4)


def test_an_outage_loses_nothing_skips_what_was_closed_and_logs_no_secret(group, chat, caplog):
    caplog.set_level(logging.DEBUG)
    chat.objection = lambda call: BUSY
    with capture_logs() as logs:
        desk = group.start()
        group.send(*alerts("a", "b", "gone", "closed"))
        wait_until(lambda: len(chat.calls) >= 2, "a retry")
        act(desk, "closed", "resolve").raise_for_status()
        group.send(verdicts.deletion("gone"), complaint("a", "屏幕裂了", "裂了", order_id="a"))
        desk.stop()
        chat.objection = lambda call: None
        group.start()
        group.settle()
    assert (orders(chat), counted(chat)) == (["a", "b"], 2)
    assert "屏幕裂了" in chat.texts()[0] and "it is busy" in str(logs)
    assert not any(hidden in f"{logs}{caplog.text}" for hidden in (TOKEN, SECRET, "开不了机"))


def test_a_backfill_is_five_lines_and_a_count_and_a_late_follow_up_is_news(group, chat):
    group.start()
    last_month = datetime.now(UTC) - timedelta(30)
    group.send(*alerts(*map(str, range(300)), created_at=last_month))
    group.settle()
    group.send(*alerts("old", created_at=last_month))
    group.send(*alerts("late", created_at=last_month, follow_up="坏了"))
    group.settle()
    assert len(chat.taken) == 2
    assert orders(chat) == ["0", "1", "2", "3", "4", "late"]
    assert (counted(chat), counted(chat, "历史评论")) == (1, 301)


def test_a_spike_is_told_once_and_one_of_last_year_not_at_all(group, chat):
    for product, days in ("now", 0), ("then", 400):
        end = datetime.now(UTC) - timedelta(days)
        usual = [
            verdicts.verdict(f"{product}{n}", product_id=product, created_at=end - timedelta(n + 1))
            for n in range(120)
        ]
        faults = {"product_id": product, "created_at": end, "alert": None}
        group.send(*usual, *(verdicts.complaint(f"{product}!{n}", **faults) for n in range(9)))
    desk = group.start()
    wait_until(lambda: chat.taken, "the spike")
    desk.stop()
    group.start()
    group.send(*alerts("a"))
    group.settle()
    assert re.findall(r"▲ (\w+) 故障损坏", "".join(chat.texts())) == ["now"]


def test_the_webhook_gets_every_alert_that_is_still_open(group, chat):
    group.start("webhook").stop()
    group.send(*alerts(*map(str, range(251))))
    group.store.steps.take(251, "dismiss", "ann")
    group.start("webhook")
    group.settle()
    sent = [each["review_id"] for call in chat.taken for each in call.json["alerts"]]
    assert sorted(map(int, sent)) == list(range(250))
    assert max(len(call.json["alerts"]) for call in chat.taken) == 100


@pytest.mark.parametrize(
    ("now", "day"),
    [("2026-05-18 08:59", 11), ("2026-05-18 09:00", 18), ("2026-05-24 23:59", 18)],
)
def test_a_summary_falls_due_at_nine(now, day):
    assert last_due(datetime.fromisoformat(now), "monday") == date(2026, 5, day)


def test_the_weekly_summary_goes_once_when_it_falls_due(group, chat, monkeypatch):
    on = verdicts.on
    group.send(*(verdicts.verdict(f"v{n}", created_at=on(5 + n % 2 * 7)) for n in range(200)))
    leak = {"created_at": on(17), "product_name": "电水壶", "rating": 4}
    group.send(*(verdicts.complaint(f"c{n}", **leak) for n in range(25)))
    monkeypatch.setattr(sender, "last_due", lambda *_: date(2026, 5, 11))
    desk = group.start(notify_link="https://desk.example")
    wait_until(lambda: group.mark("week"), "the first look")
    monkeypatch.setattr(sender, "last_due", lambda *_: date(2026, 5, 18))
    wait_until(lambda: group.mark("week") == "2026-05-18", "the summary")
    desk.stop()
    group.start()
    group.send(*alerts("a"))
    group.settle()
    [summary] = [text for text in chat.texts() if "周报" in text]
    assert summary.splitlines() == [
        "【真评】周报 2026-05-11 至 2026-05-17",
        "这一周：评论 125 条，抱怨 25 条（20%），平均 4.80 星",
        "前一周：评论 100 条，抱怨 0 条（0%），平均 5.00 星",
        "这一周的抱怨中，紧急 0 条，藏在好评里的 25 条",
        "▲ 新出现 漏水：25 条（前一周 0），最多的是 电水壶",
        "处理了 0 条预警；现有 0 条未完成，0 条已超时",
        "https://desk.example/shop?from=2026-05-11&to=2026-05-17",
    ]
