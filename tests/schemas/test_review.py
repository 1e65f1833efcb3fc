import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from zhenping_schemas import Review
from zhenping_schemas.loose_json import read_json
from zhenping_schemas.review import FIELD_NAMES


def review(**fields):
    return Review.model_validate({"review_id": "r1", "text": "好"} | fields)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2026-05-01T10:00:00Z", "2026-05-01T10:00:00+00:00"),
        ("2026-05-01 10:00:00", "2026-05-01T10:00:00+08:00"),
        ("2026-05-01 10:00:00.0", "2026-05-01T10:00:00+08:00"),
        ("2021/8/15 0:12", "2021-08-15T00:12:00+08:00"),
        ("2026年5月1日 下午3:04", "2026-05-01T15:04:00+08:00"),
        ("2026/5/1 12:30:05 AM", "2026-05-01T00:30:05+08:00"),
        ("20260501", "2026-05-01T00:00:00+08:00"),
        (20260501090500, "2026-05-01T09:05:00+08:00"),
        (1777600000, "2026-05-01T01:46:40+00:00"),
        ("1777600000000", "2026-05-01T01:46:40+00:00"),
        (1777600000000000, "2026-05-01T01:46:40+00:00"),
        ("/Date(1777600000000+0800)/", "2026-05-01T01:46:40+00:00"),
        ("25/05/2026", "2026-05-25T00:00:00+08:00"),
        ("5/25/2026 9:05 PM", "2026-05-25T21:05:00+08:00"),
        ("May 3, 2026", "2026-05-03T00:00:00+08:00"),
        ("Sun, 03 May 2026 09:00:00 GMT", "2026-05-03T09:00:00+00:00"),
        ("Sun May 03 09:00:00 +0900 2026", "2026-05-03T09:00:00+09:00"),
        ("发表于 2026.05.01", "2026-05-01T00:00:00+08:00"),
    ],
)
def test_times_are_read_as_shops_write_them(written, meant):
    assert review(created_at=written).created_at.isoformat() == meant


@pytest.mark.parametrize("written", ["", 0, "0000-00-00 00:00:00"])
def test_a_blank_time_is_no_time(written):
    assert review(created_at=written).created_at is None


@pytest.mark.parametrize(
    ("stars", "spellings"),
    [
        (5, [5, 5.0, "5", "5.0", "5星", "五星", "★★★★★", "star5", "10/10", 4.8, "力荐"]),
        (4, [4.5, "四星半", "sml-rank-stars sml-str40 star", "4.0 out of 5 stars"]),
        (3, [3.5, "中评"]),
        (1, [0.5]),
        (None, [0, "0", float("nan"), "", "N/A"]),
    ],
)
def test_stars_are_read_as_shops_write_them(stars, spellings):
    read = [review(rating=spelling) for spelling in spellings]
    assert {(each.rating, each.unreadable) for each in read} == {(stars, ())}


@pytest.mark.parametrize(
    "written", ["空", "无", "无追评", "暂无追加评论", "该用户未追评", "nan", "[]"]
)
def test_a_word_for_no_follow_up_is_none(written):
    assert review(follow_up=written).follow_up is None


@pytest.mark.parametrize("written", ["无语", "空的", "没有用", "差", "未收到"])
def test_a_short_complaint_is_a_follow_up(written):
    assert review(follow_up=written).follow_up == written


def test_an_id_that_pandas_made_a_float_is_whole_again():
    read = review(review_id=7.0, product_id=123.0, shop_id="45.0")
    assert (read.review_id, read.product_id, read.shop_id) == ("7", "123", "45")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("created_at", "01/02/2026"),
        ("created_at", 46143),
        ("created_at", "2026/13/1"),
        ("created_at", "0001-01-01T00:00:00Z"),
        ("created_at", "1970-01-01T00:00:00Z"),
        ("updated_at", -1),
        ("rating", True),
        ("rating", 11),
        ("rating", "many"),
        ("product_id", 9e17),
        ("follow_up", {"zh": "好"}),
    ],
)
def test_an_unreadable_optional_field_is_left_empty_and_named(field, value):
    read = review(**{field: value})
    assert (getattr(read, field), read.unreadable) == (None, (field,))
    assert "unreadable" not in read.model_dump()


_ANYTHING = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.datetimes()
    | st.decimals()
    | st.text(st.characters())
    | st.text("0123456789-/:. +TZe年月日星"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=2,
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(_ANYTHING)
def test_no_value_of_an_optional_field_costs_the_review(value):
    read = review(**dict.fromkeys(set(FIELD_NAMES) - {"review_id", "text"}, value))
    assert Review.model_validate_json(read.model_dump_json()).unreadable == ()


def test_the_date_order_settles_a_doubtful_day():
    fields = {"review_id": 1, "text": "", "created_at": "01/02/2026"}
    days = [Review.model_validate(fields, context={"date_order": o}) for o in ("dmy", "mdy")]
    assert [each.created_at.month for each in days] == [2, 1]


@pytest.mark.parametrize("half", [rb"\ud83d", rb"\ude00", b"\xf0\x9f", b"\xed\xa0\xbd"])
def test_half_an_emoji_is_replaced(half):
    fields = read_json(rb'{"text": "\\ud83d\ud83d\ude00%s"}' % half)
    assert review(**fields).text == "\\ud83d😀\ufffd"
    assert review(text="坏\ud83d", follow_up="差\ud83d").follow_up == "差\ufffd"


@pytest.mark.parametrize(
    "fields",
    [{"review_id": 9e17}, {"review_id": ""}, {"text": "机密" * 50_001}, {"text": ["机密"]}],
)
def test_a_bad_id_or_text_is_refused_and_not_quoted(fields):
    with pytest.raises(ValidationError) as caught:
        review(**fields)
    assert "机密" not in str(caught.value)
