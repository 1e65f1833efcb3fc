import hmac
import time
from base64 import b64encode
from urllib.parse import parse_qs, urlsplit

import pytest
import standardwebhooks

from tests.alerts import samples
from tests.desk.notifications.conftest import SECRET, TOKEN
from zhenping_cli.settings import load_settings
from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.harmless import inert
from zhenping_desk.notifications.posting import NotDelivered, Refused, post
from zhenping_desk.notifications.services import configured
from zhenping_runtime.settings import SettingsError
from zhenping_store import Case


def alert(*said, **fields):
    return Case.model_construct(number=7, backlog=False, alert=samples.alert(*said, **fields))


ONE = Digest([alert("r1")])
TEXT = "【真评】1 条新预警\n• 5★ 商品 p9 订单 o3 「用了三天就开不了机」"


def send(chat, name, digest=ONE, **settings):
    (service,) = configured(chat.settings(name, **settings))
    post(service, service.fitted(digest))
    return chat.calls[-1]


def signed(key, message):
    return b64encode(hmac.new(key.encode(), message.encode(), "sha256").digest()).decode()


def test_dingtalk_is_signed_in_the_query(chat):
    call = send(chat, "dingtalk")
    query = {name: value for name, (value,) in parse_qs(urlsplit(call.path).query).items()}
    assert abs(int(query["timestamp"]) / 1000 - time.time()) < 60
    assert (query["key"], query["sign"]) == (
        TOKEN,
        signed(SECRET, f"{query['timestamp']}\n{SECRET}"),
    )
    assert call.json == send(chat, "wecom").json == {"msgtype": "text", "text": {"content": TEXT}}


def test_feishu_is_signed_in_the_body(chat):
    body = send(chat, "feishu").json
    timestamp = body.pop("timestamp")
    assert abs(int(timestamp) - time.time()) < 60
    sign = signed(f"{timestamp}\n{SECRET}", "")
    assert body == {"msg_type": "text", "content": {"text": TEXT}, "sign": sign}


def test_slack_gets_plain_text_in_english_with_the_link(chat):
    body = send(chat, "slack", notify_language="en", notify_link="https://desk.example/?a&b").json
    assert body["mrkdwn"] is False
    assert body["text"].splitlines() == [
        "[zhenping] New alerts: 1",
        "• 5★ product p9 order o3 「用了三天就开不了机」",
        "https://desk.example/alert/7",
        "All alerts: https://desk.example/?a&amp;b",
    ]


KEY = b64encode(b"a key of 25 bytes, padded").decode()


@pytest.mark.parametrize(
    ("secret", "receivers"),
    [
        (f"whsec_{KEY}", f"whsec_{KEY}"),
        (KEY, KEY),
        (KEY, KEY.encode()),
        ("a-plain-secret", "a-plain-secret"),
        ("五字的密钥abcde", "五字的密钥abcde".encode()),
    ],
)
def test_the_webhook_passes_the_standards_own_check(chat, secret, receivers):
    digest = Digest([alert("r1", "坏了，请打13812345678")])
    call = send(chat, "webhook", digest, notify_webhook_secret=secret)
    receiver = standardwebhooks.Webhook(receivers)
    (sent,) = receiver.verify(call.body, call.headers)["alerts"]
    assert (sent["review_id"], sent["text"]) == ("r1", "坏了，请打138******78")
    assert b"12345" not in call.body.replace(sent["raised_at"].encode(), b"")


@pytest.mark.parametrize(
    ("name", "limit", "listed"), [("wecom", 2048, 3), ("dingtalk", 20_000, 10)]
)
def test_a_digest_fits_and_counts_what_it_leaves_out(chat, name, limit, listed):
    long = [
        alert(str(n), "😡" * 900, product_id="货" * 256, order_id="单" * 256) for n in range(50)
    ]
    text = send(chat, name, Digest(long, more=7)).json["text"]["content"]
    assert len(text.encode()) <= limit
    assert text.startswith("【真评】57 条")
    assert (text.count("•"), text.splitlines()[-1]) == (listed, f"另有 {57 - listed} 条未列出")


@pytest.mark.parametrize(
    ("name", "reply", "kind", "reason", "pause"),
    [
        ("dingtalk", (200, '{"errcode": 430102}', {}), Refused, "430102", 0),
        ("dingtalk", (200, '{"errcode": 410100}', {}), NotDelivered, "too many", 600),
        ("dingtalk", (200, '{"errcode": 310000}', {}), NotDelivered, "signing secret", 0),
        (
            "wecom",
            (200, f'{{"errcode": 93000, "errmsg": "{TOKEN}"}}', {}),
            NotDelivered,
            "address",
            0,
        ),
        ("wecom", (200, "<html>Sign in</html>", {}), NotDelivered, "no errcode", 0),
        ("feishu", (400, '{"code": 19021}', {}), NotDelivered, "clock", 0),
        ("feishu", (400, '{"code": 9499}', {}), NotDelivered, "too many", 0),
        ("feishu", (200, '{"code": 19001}', {}), NotDelivered, "address", 0),
        ("dingtalk", (200, '{"errcode": 300005}', {}), NotDelivered, "address", 0),
        ("dingtalk", (200, '{"errcode": 90030}', {}), NotDelivered, "allowance", 600),
        ("slack", (429, "", {"Retry-After": "30"}), NotDelivered, "HTTP 429", 30),
        ("slack", (400, "invalid_payload", {}), Refused, "HTTP 400", 0),
        ("webhook", (503, "", {}), NotDelivered, "HTTP 503", 0),
        ("webhook", (302, "", {"Location": "/moved"}), NotDelivered, "HTTP 302", 0),
    ],
)
def test_errors_are_read_from_the_reply(chat, name, reply, kind, reason, pause):
    chat.objection = lambda call: reply
    with pytest.raises(NotDelivered, match=reason) as caught:
        send(chat, name)
    assert (caught.type, caught.value.pause, len(chat.calls)) == (kind, pause, 1)
    assert TOKEN not in str(caught.value)


def test_no_answer_names_the_cause_and_not_the_address(chat):
    chat.close()
    with pytest.raises(NotDelivered, match=r"^no answer \(Connection refused\)$"):
        send(chat, "slack")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ('<at user_id="all">所有人</at>', '＜at user_id="all"＞所有人＜/at＞'),
        ("<!channel> <@U1> @所有人 &lt;", "＜!channel＞ ＜＠U1＞ ＠所有人 ＆lt;"),
        ("[点我](https://shop.example/a)", "［点我］(https：//shop·example/a)"),
        (
            "见 www.123.example 或 shop。example 或 192.0.2.1",
            "见 www·123·example 或 shop·example 或 192·0·2.1",
        ),
        ("假的\n【真评】\u202e倒", "假的 【真评】 倒"),
        ("3.5 寸的屏。坏了", "3.5 寸的屏。坏了"),
    ],
)
def test_a_buyers_text_mentions_nobody_and_links_nowhere(text, shown):
    assert inert(text, 80) == shown


def test_a_line_names_the_level_and_the_product_and_hides_an_address():
    text = "冒烟了&hellip;来幸福路12号3栋看"
    urgent = alert("r1", text, rating=None, level="urgent", product_name="电水壶 <1.5L>")
    line = Digest([urgent]).as_text("zh", None).splitlines()[1]
    assert line.startswith("• 【紧急】 电水壶 ＜1.5L＞ 订单 o3 「冒烟了…") and "12号" not in line


def test_no_chat_or_webhook_learns_who_the_buyer_is():
    digest = Digest([alert("r1", "开不了机，我叫王小明，住在阳光花园，微信wxm_2020")])
    shown = "开不了机，我叫***，住在****，微信********"
    assert digest.as_text("zh", None).endswith(f"「{shown}」")
    [sent] = digest.as_json(None)["alerts"]
    assert (sent["quote"], sent["text"]) == (shown, shown)


def test_a_quote_comes_from_the_complaint_and_holds_no_part_of_a_number():
    late = alert(
        "r1",
        "很好",
        follow_up="好" * 90 + "138 1234 5678坏了" + "唉" * 90,
        evidence=["5678坏了"],
        product_id="<@all>",
    )
    line = Digest([late]).as_text("zh", None).splitlines()[1]
    assert line.startswith("• 5★ 商品 ＜＠all＞ 订单 o3 「…**78坏了唉")


@pytest.mark.parametrize(
    ("text", "evidence", "quote"),
    [
        ("坏" * 55 + " battery died", "坏", "坏" * 55 + "…"),
        ("坏" * 53 + "battery died", "坏", "坏" * 53 + "battery…"),
        ("A wonderful " + "好" * 53 + "坏了", "坏了", "…" + "好" * 53 + "坏了"),
        ("坏" + "a" * 99, "坏", "坏" + "a" * 59 + "…"),
    ],
)
def test_a_quote_is_not_cut_inside_a_latin_word(text, evidence, quote):
    (sent,) = Digest([alert("r1", text, evidence=[evidence])]).as_json(None)["alerts"]
    assert sent["quote"] == quote


def test_an_address_is_read_from_a_file_and_is_never_shown(chat, tmp_path, monkeypatch):
    (file := tmp_path / "url").write_text(f"{chat.url} \r\n")
    monkeypatch.setenv("ZHENPING_NOTIFY_WECOM_URL_FILE", str(file))
    settings = load_settings()
    post(*configured(settings), ONE)
    assert chat.texts() == [TEXT]
    assert TOKEN not in repr(settings)

    file.write_text(f"robot.example/{TOKEN}")
    with pytest.raises(SettingsError, match="ZHENPING_NOTIFY_WECOM_URL") as caught:
        load_settings()
    assert TOKEN not in str(caught.value)


def test_a_webhook_needs_a_secret(chat, monkeypatch):
    monkeypatch.setenv("ZHENPING_NOTIFY_WEBHOOK_URL", chat.url)
    with pytest.raises(SettingsError, match="needs ZHENPING_NOTIFY_WEBHOOK_SECRET"):
        load_settings()
