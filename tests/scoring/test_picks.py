import pytest

from tests.scoring.themes.records import record
from zhenping.picks import pick_rank
from zhenping.themes import Themes

GOOD = "[屏幕很清晰]，[续航很给力]"
HAPPY = {"level": "none", "sentiment": "positive", "p_negative": 0.01, "rating": 5}


def rank(marked, follow_up=None, **changes):
    verdict = record(marked, sentiment="positive", follow_up=follow_up) | HAPPY | changes
    Themes.load().assign([verdict])
    return pick_rank(verdict)


def test_praise_of_more_things_ranks_higher_and_short_praise_is_still_a_pick():
    assert rank(f"{GOOD}，[拍照很清楚]") > rank(GOOD) > rank("[非常好用]") > 0
    assert rank(GOOD) > rank(f"宝贝收到，好评，{GOOD}") > 0
    assert rank(f"屏幕音效：{GOOD}") > rank(f"屏幕音效{GOOD}") > 0
    assert rank(f"{GOOD}，没有任何问题", rating=None) > 0


@pytest.mark.parametrize(
    "marked",
    [
        f"{GOOD}。下面谈谈缺点",
        f"{GOOD}，就是有點沉",
        f"{GOOD}，还没开始用",
        f"{GOOD}，过几天再看",
        f"{GOOD}，是新款吗？",
        "[这是正宗的]冷笑话",
        f"{GOOD}，再轻些就好了",
        f"除后盖外{GOOD}",
        f"对了，{GOOD}",
        f"{GOOD}，好评，{GOOD}",
        f"{GOOD}，真他妈爽",
        f"{GOOD}，床上也能用，你懂的",
        f"{GOOD}，比淘宝的强",
        f"{GOOD}，加我微信",
        f"{GOOD}，１３８ 0000 0000",
        f"{GOOD}，凑字数",
        f"{GOOD}&hellip;",
        "早上起来去地里给菜浇水，太阳晒得人发晕，中午回家睡了一觉，下午接着浇，[很好看]",
        "[物流很快]，[包装完好]",
        "[好看好看好看好看]",
        "[好]",
        GOOD + "".join(map(chr, range(0x5000, 0x50C8))),
    ],
)
def test_a_text_that_could_not_go_on_a_shops_page_is_no_pick(marked):
    assert rank(marked) == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"level": "remark"},
        {"rating": 3},
        {"p_negative": 0.3},
        {"follow_up": "用了一个月，可惜不行了"},
        {"opinions": record("[屏幕很清晰]")["opinions"]},
    ],
)
def test_any_sign_of_a_fault_rules_a_review_out(changes):
    assert rank(GOOD, **changes) == 0


def test_a_verdict_of_the_first_release_is_no_pick():
    assert pick_rank({"sentiment": "positive", "rating": 5, "opinions": []}) == 0
