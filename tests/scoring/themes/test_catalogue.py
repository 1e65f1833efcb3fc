import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scoring.themes.records import record, themes_in
from zhenping.themes import Themes
from zhenping.themes.catalogue import catalogue
from zhenping.themes.plain import plain
from zhenping_schemas.complaints import TOPICS

THEMES = Themes.load()


@pytest.mark.parametrize(
    ("marked", "topic", "theme"),
    [
        ("[掉电快]", "performance", "续航"),
        ("[不耐用]", "performance", "续航"),
        ("[一天三充]", "performance", "续航"),
        ("[續航很差]", "performance", "续航"),
        ("[ＷｉＦｉ老是断]", "defect", "连接"),
        ("[玩一会就烫手]", "performance", "发热"),
        ("[外机声音有点大]", "performance", "噪音"),
        ("耳机[声音有点小]", "performance", "音质"),
        ("[内机往下滴水]", "defect", "漏水"),
        ("空调[开了半天还不凉]", "performance", "制冷效果"),
        ("空调[耗电快]", "performance", "耗电"),
        ("手机[耗电快]", "performance", "续航"),
        ("鞋子[不耐用]", "defect", "耐用性"),
        ("[安装费太贵]", "price", "安装收费"),
        ("[打孔收了一百]", "installation", "安装收费"),
        ("[一个星期没人来安装]", "installation", "安装时效"),
        ("空调的[师傅态度很差]", "service", "安装服务"),
        ("空调的[送货师傅态度很差]", "service", "配送服务"),
        ("[刚买就便宜了三百]", "price", "降价"),
        ("裤子[有点小]", "fit", "尺码"),
        ("苹果[有点小]", "fit", "大小"),
        ("[一箱烂了五个]", "freshness", "新鲜度"),
        ("主子[不爱吃]", "taste", "适口性"),
        ("[吃了软便]", "safety", "肠胃不适"),
        ("[上菜太慢]", "service", "上菜速度"),
        ("这道菜[味道一般]", "other", "口味"),
        ("洗发水[味道一般]", "other", "气味"),
        ("[有点小贵]", "price", "价格"),
        ("[屏幕裂开了]", "defect", "屏幕"),
        ("[风太小了声音也大]", "performance", "噪音"),
        ("[果断卸载]", "other", None),
        ("[客服反应慢]", "service", "客服"),
        ("[没有发票]", "mismatch", "发票"),
        ("[太失望了]", "other", None),
        ("[抖音上吹得太过了]", "other", None),
    ],
)
def test_a_complaint_gets_the_theme_that_it_is_about(marked, topic, theme):
    assert themes_in(THEMES, marked, topic) == [theme]


def test_praise_gets_themes_and_the_same_words_can_mean_another():
    marked = "手机[声音很大]，[物流很快]，[很满意]"
    assert themes_in(THEMES, marked, sentiment="positive") == ["音质", "配送速度", None]


def test_a_gift_that_came_is_part_of_the_price_and_one_that_did_not_is_a_mismatch():
    verdicts = [record("[赠品很多]", sentiment="positive"), record("[没有赠品]", "mismatch")]
    THEMES.assign(verdicts)
    found = [(each["theme"], each["topic"]) for v in verdicts for each in v["opinions"]]
    assert found == [("赠品", "price"), ("赠品", "mismatch")]


def test_a_theme_sets_the_topic_and_aspect_and_no_theme_leaves_them():
    verdict = record("[安装费太贵]，[真是无语]", "price")
    THEMES.assign([verdict])
    assert [(each["topic"], each["aspect"]) for each in verdict["opinions"]] == [
        ("installation", "service"),
        ("price", "price"),
    ]


@pytest.mark.parametrize(
    ("marked", "themes"),
    [
        ("待机时间：[很一般]", ["续航"]),
        ("续航[有点短]", ["续航"]),
        ("说说续航，[很一般]", [None]),
        ("续航不错就是[很一般]", [None]),
        ("[续航差][很一般]", ["续航", None]),
        ("等物流的时候[很一般]", [None]),
    ],
)
def test_a_subject_is_sought_only_in_the_opinions_own_statement(marked, themes):
    assert themes_in(THEMES, marked, "performance") == themes


def test_a_follow_up_has_its_own_spans_and_the_products_name_tells_the_goods():
    fields = {"follow_up": "[太费电]", "product_name": "某牌 1.5匹 空调"}
    found = themes_in(THEMES, "[信号差]", "performance", **fields)
    assert found == ["信号", "耗电"]


def test_the_category_tells_the_goods_unless_the_product_has_a_name():
    assert themes_in(THEMES, "[太费电]", category="water_heater") == ["耗电"]
    assert themes_in(THEMES, "[太费电]", category="water_heater", product_name="手机") == ["续航"]
    assert themes_in(THEMES, "空调[太费电]", category="a shop's own") == ["耗电"]


@pytest.mark.parametrize(
    ("marked", "topics", "themes"),
    [
        ("[有噪音]", ["price"], ["噪音"]),
        ("[有噪音]，[太贵]", ["performance", "price"], ["噪音", "价格"]),
        ("[有噪音]，[太贵]", ["performance"], ["噪音", None]),
        ("[有噪音]，[没有发票]", ["other"], ["噪音", "发票"]),
        ("[太贵]，[质量差]，[不便宜]", ["performance"], ["价格", None, "价格"]),
        ("[坏了]", ["defect"], ["故障"]),
        ("[坏了]，[漏水]", ["defect"], [None, "漏水"]),
        ("[坏了]", ["price"], [None]),
    ],
)
def test_a_doubtful_theme_needs_the_models_topic_or_no_surer_theme(marked, topics, themes):
    assert themes_in(THEMES, marked, topics[-1], topics=topics) == themes


@pytest.mark.parametrize(
    ("words", "topic", "theme"),
    [
        ("花屏", "defect", "屏幕"),
        ("充电太慢", "performance", "充电"),
        ("按键失灵", "defect", "按键"),
        ("手机卡顿", "defect", "流畅度"),
        ("十天就掉漆", "defect", "掉色"),
        ("付完款才说没货", "delivery", "缺货"),
        ("花屏", "price", None),
    ],
)
def test_a_theme_that_spans_topics_is_kept_beside_another(words, topic, theme):
    assert themes_in(THEMES, f"[{words}]，[有异物]", topic, topics=[topic, "safety"]) == [
        theme,
        "异物",
    ]


@pytest.mark.parametrize(
    ("marked", "topic", "theme"),
    [
        ("空调安装完，[配件收了两百]", "price", "安装收费"),
        ("[配件很贵]", "price", "价格"),
        ("[就掉价]", "price", "降价"),
        ("[有点小失望]", "fit", None),
        ("[容易断]", "defect", "耐用性"),
    ],
)
def test_a_word_is_read_with_its_neighbours_and_the_rest_of_the_review(marked, topic, theme):
    assert themes_in(THEMES, marked, topic) == [theme]


def test_every_rule_can_be_met_and_every_theme_has_its_own_english_name():
    shipped = catalogue()
    for rule in shipped.rules:
        assert rule.moods <= {*TOPICS, "fault", "praise"}
        assert rule.also <= set(TOPICS) - {rule.theme.topic}
        assert rule.goods <= set(shipped.goods.values())
        assert len(rule.parts) <= 2
        words = [word for part in (*rule.parts, rule.elsewhere) for word in part]
        assert plain(words) == words and not set("#@$~!") & set("".join(words))
    assert {theme.topic for theme in shipped.themes.values()} == set(TOPICS)
    assert len({theme.english for theme in shipped.themes.values()}) == len(shipped.themes)
    assert THEMES.english("续航") == "Battery life" and THEMES.english("某物") == "某物"


pieces = st.lists(
    st.sampled_from(
        ["空调", "电池", "，", "&amp", ";", "😀", "\0", "\n", "[声音大]", "[不耐用]", "[差]"]
    )
).map("".join)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(pieces, st.sampled_from(TOPICS), pieces), max_size=5))
def test_a_reviews_themes_do_not_depend_on_its_batch(reviews):
    together = [record(text, topic, follow_up=added) for text, topic, added in reviews]
    alone = copy.deepcopy(together)
    THEMES.assign(together)
    for verdict in alone:
        THEMES.assign([verdict])
    assert together == alone
