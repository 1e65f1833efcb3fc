import re
from pathlib import Path

import pytest

from tests.scoring.themes.records import record, themes_in
from zhenping import Scorer
from zhenping.themes import Themes, ThemesError

REMOTE = """
[themes."遥控器"]
topic = "usability"
words = ["遥控"]

[watch]
words = ["鼓包", "12315"]
"""


def test_a_scorer_gives_the_shops_theme_and_a_watch_word_is_urgent(tmp_path):
    (path := tmp_path / "themes.toml").write_text(REMOTE, "utf-8")
    texts = ["遥控器太难用了，非常失望", "很好用，非常满意，电池鼓包"]
    remote, swollen = Scorer(themes=path).score(texts)
    assert ("遥控器", "usability") in [(each.theme, each.topic) for each in remote.opinions]
    assert swollen.level == "urgent"


def test_a_shops_word_wins_over_the_catalogue_in_the_opinion_or_as_its_subject(shop):
    marked = "[遙控的电池不耐用]，遥控器[声音大]，[电池不耐用]，遥控不错就是[噪音大]"
    assert themes_in(shop(REMOTE), marked, "performance") == ["遥控器", "遥控器", "续航", "噪音"]


def test_the_longest_of_a_shops_words_wins_and_a_latin_one_is_whole(shop):
    themes = shop("""themes."甲" = {topic = "other", words = ["App", "滤网"]}
        themes."乙" = {topic = "other", words = ["滤网盖"]}""")
    assert themes_in(themes, "[APP难用]，[apple的]，[滤网盖松]") == ["甲", None, "乙"]


def test_examples_reach_like_phrases_and_no_further(shop):
    themes = shop("""[themes."小程序登录"]
        topic = "usability"
        examples = ["小程序登录不上", "验证码收不到"]""")
    marked = "[一直收不到验证码]，[小程序老是登不上去]，[收不到货]，[验货麻烦]"
    assert [theme == "小程序登录" for theme in themes_in(themes, marked)] == [
        *(True, True, False, False)
    ]


def test_themes_are_renamed_merged_removed_and_extended(shop):
    themes = shop("""
        themes."电池" = {replaces = ["续航"], en = "Battery"}
        themes."安装服务" = {replaces = ["安装时效", "安装收费"]}
        themes."发热" = {remove = true}
        themes."噪音" = {words = ["像飞机"], topic = "defect"}""")
    verdict = record("[掉电快]，[安装费贵]，[没人安装]，[烫手]，[像飞机起飞]，[噪音大]")
    verdict["topics"] = ["performance", "installation"]
    themes.assign([verdict])
    assert [(each["theme"], each["topic"]) for each in verdict["opinions"]] == [
        ("电池", "performance"),
        ("安装服务", "installation"),
        ("安装服务", "installation"),
        (None, "other"),
        ("噪音", "defect"),
        ("噪音", "defect"),
    ]
    assert not {"续航", "安装收费", "发热"} & set(themes.by_name)
    assert [themes.english(name) for name in ("电池", "续航")] == ["Battery", "Battery life"]


def test_watch_words_are_found_in_any_form_but_not_inside_a_longer_number(shop):
    texts = ["很好", "😀电池鼓包，打１２３１５", "订单9912315007", "鼓", "包"]
    assert shop(REMOTE).watched(texts) == {1: [(3, 5), (7, 12)]}
    assert Themes.load().watched(texts) == {}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_file_saved_by_notepad_reads_the_same(shop, encoding):
    themes = shop(REMOTE.replace("\n", "\r\n").encode(encoding))
    assert themes_in(themes, "[遥控不灵]") == ["遥控器"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[themes.遥控器]", "line 1"),
        ('[themes."甲"]\nwords = ["a"，"b"]', "ASCII commas"),
        ('[theme."甲"]', "theme: there is no such key. The keys here are themes, watch"),
        ('[themes."甲"]\nword = ["a"]', "themes.甲.word: there is no such key"),
        ('[watch]\nword = ["a"]', "The keys here are words"),
        ('[[themes]]\nname = "甲"', "themes: it must be a table"),
        ('[themes."甲"]\nwords = ["a"]', "needs a topic: defect, performance"),
        ('[themes."甲"]\ntopic = "fit"', "needs words, examples or replaces"),
        ('[themes."甲"]\ntopic = "质量"', "themes.甲.topic: it must be one of defect"),
        ('[themes."续航"]\nwords = "电"', "it must be a list"),
        ('[themes."续航"]\nwords = ["电，池"]', "is several words"),
        ('[themes." 甲"]', "no space at either end"),
        ("[watch]\nwords = [12315]", "it must stand in quotes"),
        ('[watch]\nwords = [" "]', "has no letter or digit"),
        ('[themes."甲"]\nreplaces = ["续航力"]', "has no 续航力 (is it 续航?)"),
        ('[themes."甲"]\nremove = true', "has no 甲"),
        ('[themes."续航"]\nremove = true\nen = "a"', "takes no other key"),
        ('themes."甲".replaces = ["续航"]\nthemes."续航".en = "a"', "no table of its own"),
        ('themes."甲".replaces = ["续航"]\nthemes."乙".replaces = ["续航"]', "both 甲 and 乙"),
        ('themes."发热".words = ["電"]\nthemes."续航".words = ["电"]', "both 发热 and 续航"),
        (b"\x81\xff\xff", "Save it as UTF-8"),
        pytest.param("#" * 1_000_001, "larger than 1,000,000 bytes", id="large"),
        pytest.param("a = " + "[" * 5000, "nested too deeply", id="deep"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(shop, content, cause):
    with pytest.raises(ThemesError, match=rf"themes\.toml is refused: .*{re.escape(cause)}"):
        shop(content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ThemesError, match=r"nothing\.toml: No such file"):
        Themes.load(tmp_path / "nothing.toml")


def test_each_file_in_the_docs_loads(shop):
    page = (Path(__file__).parents[3] / "docs/themes.md").read_text("utf-8")
    [first, *_] = [shop(block) for block in re.findall(r"```toml\n(.*?)```", page, re.DOTALL)]
    assert "遥控器" in first.by_name
