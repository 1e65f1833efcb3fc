"""The headers are shaped like those of real exports. The rows are model-written."""

import json
import random
from pathlib import Path

import pytest

from zhenping_files import UnclearColumns
from zhenping_schemas.review import FIELD_NAMES

EXPORTS = Path(__file__).with_name("exports")
TEXTS = ["水烧得快，很好用", "用了两天就坏了，客服不理人", "包装严实，送货也快"]
CELLS = {
    "text": TEXTS,
    "follow_up": ["", "", "一周后漏水了"],
    "reply": ["感谢支持，欢迎再来", "很抱歉，请联系客服", "谢谢，祝您愉快"],
    "rating": ["5", "4", "1"],
    "other_stars": ["3", "5", "2"],
    "created_at": ["2026-05-01 09:00:01", "2026-05-02 09:00:02", "2026-05-03 09:00:03"],
    "updated_at": ["", "", "2026-05-10 09:00:00"],
    "other_time": ["2026-04-01 09:00:00"] * 3,
    "review_id": ["20293808054", "20291334868", "20377925242"],
    "product_id": ["100012043978"] * 3,
    "product_name": ["示例牌电热水壶1.7升"] * 3,
    "variant": ["颜色分类:白色", "颜色分类:黑色", "颜色分类:白色"],
    "shop_id": ["518986"] * 3,
    "name": ["j***1", "小***鱼", "t***9"],
    "count": ["0", "12", "3"],
    "row": ["1", "2", "3"],
}


def table(columns):
    """From `header:kind` words to CSV."""
    names, kinds = zip(*(column.split(":") for column in columns), strict=True)
    return "\n".join(map(",".join, [names, *zip(*map(CELLS.get, kinds), strict=True)]))


@pytest.mark.parametrize(
    "header",
    [
        "会员:name 级别:other_stars 评价星级:rating 评价内容:text 时间:created_at 点赞数:count "
        "追评时间:updated_at 追评内容:follow_up 商品属性:variant 页面标题:product_name",
        "id:review_id creationTime:created_at referenceTime:other_time score:rating contents:text "
        "referenceId:product_id referenceName:product_name productColor:variant days:other_stars",
        "displayUserNick:name rateDate:created_at auctionSku:variant rateContent:text reply:reply "
        "appendComment:follow_up tamllSweetLevel:other_stars sellerId:shop_id",
        "ID:row 用户昵称:name 购买SKU:variant 首评时间:created_at 首评内容:text 追评天数:count "
        "追加评论:follow_up 商家回复:reply 评分:rating",
        "cus_id:name comment_time:created_at comment_star:rating cus_comment:text "
        "kouwei:other_stars shopID:shop_id comment_len:count",
        "评论ID:review_id 用户ID:count 用户等级:other_stars 评论内容:text 发布时间:created_at "
        "总评分:rating 景色评分:other_stars 景点ID:product_id 入住时间:other_time",
        "reviewId:review_id userName:name content:text score:rating thumbsUpCount:count "
        "at:created_at replyContent:reply repliedAt:other_time appId:product_id",
        "序号:row 星:rating 买家的话:text 购买时间:other_time 评论日期:created_at sku:variant",
        "a:name b:created_at c:text d:count",
        "评价:rating 评论:text comment:count 店铺评分:other_stars 是否追评:count",
        "评论用户:name 用户评论:text 评价商品:product_name 级别:other_stars 星期:other_stars",
        "评论类型:name 心里话:text 评论:count good:count",
    ],
    ids=range(12),
)
def test_each_field_is_found_in_any_order_of_columns(opened, header):
    columns, rng = header.split(), random.Random(0)
    pairs = (column.split(":") for column in columns)
    wanted = {kind: name for name, kind in pairs if kind in FIELD_NAMES}
    for _ in range(3):
        assert opened(table(columns)).layout.taken == wanted
        rng.shuffle(columns)


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        ("empty_follow_up.xlsx", "follow_up", [None, None, "用了一周就漏水，太差了"]),
        ("empty_follow_up.xlsx", "product_id", ["纯棉毛巾", "纯棉毛巾", "保温杯"]),
        ("snake_case_follow_up.csv", "follow_up", ["用了两周就黑屏了，售后也不管", None]),
        ("stars_in_tens.csv", "rating", [5, 5, 1]),
        ("app_store.xlsx", "rating", [5, 5]),
        ("several_scores.csv", "rating", [5, 5]),
        ("several_scores.csv", "product_id", ["101", "101"]),
        ("unknown_text_name.csv", "rating", [5, 1]),
        ("product_by_title.csv", "product_id", ["示例水壶", "示例风扇"]),
        ("blank_text_header.xlsx", "rating", [5, 5, 1]),
        ("no_header.csv", "review_id", ["1", "2", "3"]),
        ("odd_optional_fields.csv", "rating", [5, 5, 4, None]),
    ],
)
def test_exports_are_read_with_no_option(read, name, field, values):
    reviews, reports = read((EXPORTS / name).read_bytes())
    assert ([getattr(review, field) for review in reviews], reports) == (values, [])


def test_one_line_says_what_was_taken_and_left(opened):
    assert opened((EXPORTS / "app_store.xlsx").read_bytes()).describe() == (
        "Columns: text=内容, rating=评级, created_at=发表时间. Left: 标题 (text?). "
        "Sheets passed over: Sheet1."
    )


def test_unreadable_cells_are_counted_by_column(opened):
    file = opened((EXPORTS / "odd_optional_fields.csv").read_bytes())
    [rows] = file.read()
    assert [row.review.created_at and row.review.created_at.day for row in rows] == [
        None,
        25,
        3,
        None,
    ]
    assert file.counts.describe() == "Unreadable cells left empty: 2 in 评论时间."


@pytest.mark.parametrize(
    ("header", "field", "candidates"),
    [
        ("甲:text 乙:reply", "text", ["甲", "乙"]),
        ("评论:text 物流评分:rating 服务评分:other_stars", "rating", ["物流评分", "服务评分"]),
        ("评论:text time:created_at date:other_time", "created_at", ["time", "date"]),
    ],
)
def test_two_readings_are_both_named(opened, header, field, candidates):
    content = table(header.split())
    with pytest.raises(UnclearColumns, match=" or ".join(map(repr, candidates))) as caught:
        opened(content)
    assert (caught.value.field, caught.value.candidates) == (field, candidates)
    assert opened(content, f"{field}={candidates[1]}").layout.taken[field] == candidates[1]


def test_two_columns_that_agree_are_one_reading(read):
    reviews, _ = read("评论,comment_star,stars\n好,sml-str40,4.0\n差,sml-str10,1.0\n")
    assert [review.rating for review in reviews] == [4, 1]


@pytest.mark.parametrize(
    ("scores", "stars"),
    [
        ([10, 8, 5, 2], [5, 4, 2, 1]),
        ([50, 45, 30, 10, 0], [5, 4, 3, 1, None]),
        ([100, 80, 20], [5, 4, 1]),
        ([5, 5, 4.5, 11], [5, 5, 4, None]),
        ([0.93, 0.12], [None, None]),
        ([10] * 1500 + [50], [1] * 1500 + [5]),
        ([2] * 1500 + [10] * 500, [1] * 1500 + [5] * 500),
    ],
    ids=["ten", "fifty", "hundred", "a stray", "chances", "sorted tens", "sorted twos"],
)
def test_the_scale_is_settled_for_the_whole_column(read, scores, stars):
    reviews, _ = read("text,score\n" + "".join(f"好,{score}\n" for score in scores))
    assert [review.rating for review in reviews] == stars


def test_nothing_but_tens_needs_the_scale(read):
    with pytest.raises(UnclearColumns, match="rating=score/10 or /50"):
        read("text,score\n好,10\n")
    assert read("text,score\n好,10\n", "rating=score/10")[0][0].rating == 5


@pytest.mark.parametrize(("last", "month"), [("13/02/2026", 2), ("02/13/2026", 1)])
def test_a_late_date_settles_day_against_month(read, last, month):
    reviews, _ = read("text,date\n" + "好,01/02/2026\n" * 2500 + f"好,{last}\n")
    assert (len(reviews), reviews[0].created_at.month) == (2501, month)


def test_a_column_that_cannot_settle_its_dates_says_so(opened, read):
    content = "text,date\n好,01/02/2026\n"
    assert "date does not tell day from month" in opened(content).describe()
    assert read(content)[0][0].created_at is None
    assert read(content, date_order="dmy")[0][0].created_at.month == 2


@pytest.mark.parametrize(
    "cell",
    [
        {"days": 3, "content": "坏了"},
        {"hAfterUserComment": {"content": "坏了"}, "created": "2026-05-01"},
        [{"content": "坏了"}],
        "{'commentId': 1, 'content': '坏了'}",
    ],
)
def test_a_follow_up_is_found_inside_its_object_however_late(read, cell):
    rows = [{"content": "好"}] * 1001 + [{"content": "好", "afterUserComment": cell}]
    assert read("\n".join(map(json.dumps, rows)))[0][-1].follow_up == "坏了"


def test_the_time_of_a_follow_up_is_not_that_of_its_review(read):
    [review], _ = read("评论,追评,追评时间\n好,坏了,2026-05-10\n")
    assert (review.created_at, review.updated_at.day) == (None, 10)


def test_colour_and_size_make_one_variant(read):
    [review], _ = read("content,productColor,productSize\n好,冰河蓝,256GB\n")
    assert review.variant == "冰河蓝 256GB"


def test_a_list_of_texts_needs_no_header(read):
    assert [review.text for review in read("\n".join(TEXTS))[0]] == TEXTS


def test_a_damaged_cell_beside_the_text_costs_nothing(read):
    reviews, reports = read(("text,user\n" + "很好,买家\n" * 50).encode() + b"ok,\xe4\xb9\n")
    assert (len(reviews), reports) == (51, [])


def test_a_shop_with_no_products_is_known_by_its_name(read):
    [review], _ = read("shopID,shopName,comment,stars\n518,示例面馆,很好,50\n合计,,,50\n")
    assert (review.shop_id, review.product_id) == ("518", "示例面馆")
