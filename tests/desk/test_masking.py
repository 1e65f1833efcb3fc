import pytest

from tests.desk.rig import act, complaint
from zhenping_desk.masking import masked, masked_cell


@pytest.mark.parametrize(
    "private",
    [
        "浙江省杭州市西湖区文三路138号3栋2单元501室",
        "幸福路88弄5号302",
        "阳光花园12幢1603",
        "3号楼2单元502",
        "李家村三组",
        "金地大厦A座18楼",
    ],
)
def test_an_address_is_masked_whole(private):
    assert masked(f"地址：{private}，快来修") == f"地址：{'*' * len(private)}，快来修"


@pytest.mark.parametrize(
    "text",
    [
        "5号电池用了3天",
        "走路38号正好",
        "住6楼没电梯",
        "11月3号下单，半路5号才到",
        "买了2组，一座难求",
    ],
)
def test_sizes_dates_and_floors_stay(text):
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
