import pytest

from zhenping_desk.findings.phrases import phrase_of
from zhenping_desk.findings.picks import merit

REAL = "壶底渗水找售后，客服让我加微信私下处理，加了以后再也没有回音"


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("质量非常好！", "质量好"),
        ("质量真的很好", "质量好"),
        ("而且物流也太慢了", "物流慢"),
        ("尺码有点小", "尺码小"),
        ("质量不太好", "质量不太好"),
        ("不是很舒服", "不是很舒服"),
        ("等了很久", "等了很久"),
        ("还没发货", "还没发货"),
        ("太阳一晒就掉色", "太阳一晒就掉色"),
        ("面料挺括", "面料挺括"),
        ("ＷｉＦｉ 老断", "wifi老断"),
        ("还不错", None),
        ("非常满意", None),
        ("差评", None),
        ("打13812345678", None),
        ("用了三天以后屏幕上就出现了一条绿线", None),
    ],
)
def test_words_reduce_to_a_phrase(words, phrase):
    assert phrase_of(words) == phrase


@pytest.mark.parametrize(
    "text",
    [
        REAL + "，凑字数凑字数",
        "外形外观：难看 屏幕音效：差 拍照效果：差 运行速度：慢 待机时间：短 其他特色：差",
        "很差很差非常差" * 12,
    ],
)
def test_filler_has_no_merit(text):
    assert merit(text) == 0


def test_a_real_account_has_merit_even_if_it_quotes_a_contact():
    assert merit(REAL) > 0
