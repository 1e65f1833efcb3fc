import pytest

from tests.desk.rig import act, complaint
from zhenping_desk.masking import masked_cell
from zhenping_store.masking import masked


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("打13812345678找我", "打138******78找我"),
        ("138 1234 5678", "138********78"),
        ("１３８１２３４５６７８", "１３８******７８"),
        ("一三八一二三四五六七八", "一三八******七八"),
        ("座机 8765-4321", "座机 *********"),
        *((f"138{mark}1234{mark}5678", "138********78") for mark in "/、，,／|~+。：丨杠🌹"),
        ("138 / 1234 / 5678一直打不通", "138************78一直打不通"),
        ("1381/2345/678", "138********78"),
        ("幺三八、一二三四、五六七八", "幺三八********七八"),
        ("+86138/1234/5678", "+861**********78"),
        ("13812345678、139/1234/5678", "138******78、139********78"),
        ("0755/8765/4321", "075*********21"),
        ("1381 2345 678 9012", "138*************12"),
        ("400/123/4567", "************"),
        ("电话：8765/4321", "电话：*********"),
        ("2026/05/01 138/1234/5678 99元", "2026/05/01 138********78 99元"),
    ],
)
def test_phone_numbers_are_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "2026-05-01 10:00 花 1299 买的",
        "电话 2026/05/01 10:00:00 打的",
        "2026.05.01-2026.05.07",
        "05/01、05/07、05/09",
        "1299/1599/1999",
        "1399、1599、999元",
        "159.9/169.9/199",
        "12999.00，原价 1299.00-1599.00",
        "1299-1599元",
        "36/37/38/39/40",
        "155/160/165/170",
        "170/88A、175/92A",
        "120*200*30 和 1200*2000mm",
    ],
)
def test_dates_prices_and_sizes_are_not_masked(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    "private",
    [
        "浙江省杭州市西湖区文三路138号3栋2单元501室",
        "幸福路88弄5号302",
        "阳光花园12幢1603",
        "3号楼2单元502",
        "李家村三组",
        "金地大厦A座18楼",
        "浙江省杭州市西湖区文三路",
        "昌平区天通苑",
        "河南省滑县上官镇李家村",
        "中山路阳光花园小区",
        "wang.xm@mail.example.cn",
    ],
)
def test_an_address_is_masked_whole(private):
    assert masked(f"地址：{private}，快来修") == f"地址：{'*' * len(private)}，快来修"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("我家住在阳光花园，快来修", "我家住在****，快来修"),
        ("请寄到海泰大厦前台", "请寄到****前台"),
        ("我在杭州市西湖区文三路等了一天", "我在*********等了一天"),
        ("加我微信：wxm_2020吧", "加我微信：********吧"),
        ("坏了，我叫王小明，快回电", "坏了，我叫***，快回电"),
        ("我是欧阳娜娜，等了三天", "我是****，等了三天"),
        ("收货人：阿依古丽 没收到", "收货人：**** 没收到"),
        ("收件人是李娜，我姓张", "收件人是**，我姓*"),
        ("请联系陈建国13812345678", "请联系***138******78"),
        ("坏了。刘洋，电话：13812345678", "坏了。**，电话：138******78"),
        ("13812345678 赵女士", "138******78 ***"),
        ("寄到幸福路88号 周雨桐收", "******** ***收"),
    ],
)
def test_what_is_given_as_a_name_or_a_place_is_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize(
    "text",
    [
        "直接放小区门口，没送到我们小区",
        "住在老旧小区，送到农村也快",
        "比超市便宜，市区道路也送",
        "我叫外卖等了一小时，我是顾客，本人高中生",
        "没人联系安装，也找不到联系方式",
        "李宁的鞋不错，王师傅态度很差",
        "5号电池用了3天",
        "走路38号正好",
        "住6楼没电梯",
        "11月3号下单，半路5号才到",
        "买了2组，一座难求",
    ],
)
def test_sizes_floors_brands_and_common_places_stay(text):
    assert masked(text) == text


def test_a_passed_through_column_keeps_its_order_number():
    cells = {"单号": "900000000000000001", "hotel": "西湖店", "手机": 13812345678, "n": [3]}
    assert masked_cell(cells) == cells | {"手机": "138******78"}


def test_a_passed_through_column_is_masked_by_its_name_too():
    cells = {"收货地址": "杭州西湖边", "收货人": "王某", "buyer.tel": "87654321"}
    assert masked_cell(cells) == dict.fromkeys(cells, "***")


def test_a_landline_in_a_note_and_a_number_split_by_escapes_are_masked():
    assert (
        masked_cell("回电0755-87654321，单号 7531234567890")
        == "回电075********21，单号 7531234567890"
    )
    assert masked("打138&nbsp;1234&nbsp;5678") == f"打138{'*' * 18}78"


def test_only_the_agent_who_holds_a_case_sees_the_buyers_number(rig):
    text = "水箱一直漏水，找了三次售后都没人上门来修，打13812345678，住文三路138号"
    flags = ["fake_positive", "deep_negative"]
    rig.send(complaint("r1", text, "打1381234", flags=flags, extra={"手机": "13812345678"}))
    desk = rig.open()
    held = act(desk, "r1", "claim", note="打过13812345678").json()
    assert held["alert"]["text"] == text
    paths = ["alerts", "alerts/r1", "alerts.csv", "reviews", "reviews.csv", "shop", "products/p9"]
    seen = [desk.get(f"/api/{path}").text for path in paths]
    seen += [act(desk, "r1", "resolve").text, desk.get("/api/decisions.jsonl").text]
    for answer in seen:
        assert "水箱一直漏水" in answer
        assert "1381234" not in answer and "文三路" not in answer
