import pytest

from zhenping_desk.summary.phrases import phrase_of
from zhenping_desk.summary.showing import merit

REAL = "水壶烧一升水只要四分钟，手柄不烫，倒水不挂滴，晚上用也听不到多大声音"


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
        REAL + "，电话 138-1234-5678",
        REAL + "，一三八一二三四五六七八",
        REAL + "，加Ｖ领券",
        REAL + "，薇信：kettle88",
        REAL + "，详见 shop.example.com",
        REAL + "，凑字数凑字数",
        REAL + "，为了京豆写的",
        "外形外观：好看 屏幕音效：好 拍照效果：好 运行速度：快 待机时间：长 其他特色：好",
        "很好很好非常好" * 12,
        "宝贝收到了，和卖家描述的一样，物有所值，发货给力，五星好评，下次还来，祝生意兴隆",
    ],
)
def test_spam_and_filler_have_no_merit(text):
    assert merit(text, public=True) == 0


@pytest.mark.parametrize(
    "text",
    [REAL, f"外形外观：{REAL}", REAL + "，微信和视频都不卡", REAL + "，2026.05.01 到的，1800W"],
)
def test_a_real_account_has_merit(text):
    assert merit(text, public=True) > 0


def test_a_complaint_may_quote_a_contact():
    assert merit("壶底渗水找售后，客服让我加微信私下处理，加了以后再也没有回音", public=False) > 0
