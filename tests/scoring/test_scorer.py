import gc
import random
import subprocess
import sys

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from zhenping import Review, Verdict, build_alert

PRAISE = "物流很快，包装严实，用着非常顺手，满意"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
LONG_PRAISE = (
    "非常满意的一次购物，快递第二天就到了，包装很严实，打开一看做工精细，颜色也很漂亮，"
    "用了一个星期特别顺手，客服耐心又热情，价格比实体店便宜不少，强烈推荐给大家。"
)
LONG_COMPLAINT = (
    "非常糟糕的一次购物，快递拖了十天才到，箱子已经压烂了，打开一看做工粗糙，到处都是划痕，"
    "用了一天就开不了机，客服爱理不理，退货还要自己出运费，大家千万别买。"
)


def one(scorer, text, rating=5, **fields):
    [verdict] = scorer.score([{"text": text, "rating": rating, **fields}])
    return verdict


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_callers_garbage_collector_is_left_as_it_was(scorer, is_enabled):
    def reviews():
        for _ in range(3):
            assert gc.isenabled() == is_enabled
            yield PRAISE * 5000

    (gc.enable if is_enabled else gc.disable)()
    try:
        assert len(scorer.score(reviews())) == 3
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("text", "rating", "sentiment", "flags"),
    [
        (PRAISE, 5, "positive", []),
        (COMPLAINT, 5, "negative", ["fake_positive"]),
        (COMPLAINT, 4, "negative", ["fake_positive"]),
        (COMPLAINT, 3, "negative", []),
        (COMPLAINT, None, "negative", []),
        (PRAISE, 2, "positive", ["fake_negative"]),
        (PRAISE, 3, "positive", []),
        (LONG_PRAISE, 5, "positive", ["deep_positive"]),
        (LONG_COMPLAINT, 1, "negative", ["deep_negative"]),
        (LONG_COMPLAINT, 5, "negative", ["fake_positive", "deep_negative"]),
        ("昨天晚上下的单", 5, "neutral", []),
        ("东西很好用，很喜欢，就是颜色比图片稍微深一点", 5, "positive", []),
    ],
)
def test_flags_follow_the_text_and_the_stars(scorer, text, rating, sentiment, flags):
    verdict = one(scorer, text, rating)
    assert (verdict.sentiment, verdict.flags) == (sentiment, flags)
    assert verdict.text == text


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "。。。",
        "&nbsp;",
        "此用户未填写评价内容",
        "此用户未及时填写评价内容，系统默认评价！",
        "此用户没有填写评论!",
        "此用户没有填写评价。",
        "您没有填写内容，默认好评",
        "您没有填写评价内容",
        "评价方未及时做出评价,系统默认好评!",
        "評價方未及時做出評價，系統默認好評！",
        "系统默认好评",
        "该用户觉得商品不错",
        "NO_MESSAGE",
        "外形外观：\n屏幕音效：\\n拍照效果：",
    ],
)
def test_empty_reviews_and_default_sentences_have_no_text(scorer, text):
    verdict = one(scorer, text)
    assert (verdict.flags, verdict.sentiment, verdict.p_negative) == (["no_text"], None, None)


@pytest.mark.parametrize(
    "text",
    [
        "Der Akku war nach zwei Tagen kaputt und niemand hat geantwortet.",
        "The phone is very good but it stopped working after two days.",
        "二日で壊れました。とてもがっかりです。",
        "이틀 만에 고장났어요",
        "Сломался через два дня",
    ],
)
def test_other_languages_are_unreadable(scorer, text):
    verdict = one(scorer, text)
    assert (verdict.flags, verdict.sentiment, verdict.opinions) == (["unreadable"], None, [])


@pytest.mark.parametrize("text", ["ThinkPad X1 Carbon 很好", "好评(≧▽≦)", "666", "👍👍👍"])
def test_model_names_smileys_and_slang_are_readable(scorer, text):
    assert one(scorer, text).p_negative < 0.5


@pytest.mark.parametrize("repeats", [1, 3, 10, 1200])
def test_a_complaint_is_found_wherever_it_stands_in_a_long_review(scorer, repeats):
    praise = LONG_PRAISE * repeats
    half = LONG_PRAISE * (repeats // 2)
    assert one(scorer, f"{half}{COMPLAINT}。{half}").sentiment == "negative"
    for text in (praise + COMPLAINT, f"{COMPLAINT}。{praise}"):
        verdict = one(scorer, text)
        assert "fake_positive" in verdict.flags
        assert any(o.sentiment == "negative" and o.words in COMPLAINT for o in verdict.opinions)
        assert len(verdict.opinions) <= 51
    assert one(scorer, praise).flags == ["deep_positive"]


@pytest.mark.parametrize("fault", ["用了两天屏幕就碎了", "少发了一件还不给补", "吃完拉了一天肚子"])
def test_a_serious_complaint_amid_praise_is_an_alert(scorer, fault):
    verdict = one(scorer, f"{PRAISE}，就是{fault}，外观很漂亮，价格也很实惠")
    assert "fake_positive" in verdict.flags


@pytest.mark.parametrize("text", ["一般", "一般般", "马马虎虎", "中规中矩", "凑合"])
def test_so_so_is_no_alert(scorer, text):
    assert one(scorer, text).flags == []


@pytest.mark.parametrize("first", [LONG_PRAISE, "此用户未填写评价内容", ""])
def test_a_complaint_in_the_follow_up_raises_an_alert(scorer, first):
    verdict = one(scorer, first, follow_up=COMPLAINT)
    assert "fake_positive" in verdict.flags
    assert {o.source for o in verdict.opinions if o.sentiment == "negative"} == {"follow_up"}
    assert "fake_positive" in one(scorer, f"{first}[追评]:{COMPLAINT}").flags


def test_a_verdict_does_not_depend_on_its_batch(scorer, sample_texts):
    texts = random.Random(1).sample(sample_texts, len(sample_texts))
    for text, together in zip(texts, scorer.score(texts * 20), strict=False):
        alone = one(scorer, text, None)
        assert together.p_negative == pytest.approx(alone.p_negative, abs=0.001)
        assert together.opinions == alone.opinions


def test_spans_count_characters_of_the_original(scorer):
    text = "😀&hellip;&hellip;ＯＫ　物流很快，質量很差"
    found = [(o.aspect, o.sentiment, o.words, o.span) for o in one(scorer, text).opinions]
    assert found[-2:] == [
        ("logistics", "positive", "物流很快", (20, 24)),
        ("product", "negative", "質量很差", (25, 29)),
    ]


PIECES = st.sampled_from([PRAISE, COMPLAINT, "垃圾", "，", "&hellip;", "[追评]", "😡", " ", "x"])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=6).map("".join)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.tuples(TEXTS, st.none() | TEXTS), max_size=4))
def test_every_record_fits_the_schema_and_every_alert_quotes_its_review(scorer, texts):
    reviews = [Review(review_id="r", rating=5, text=a, follow_up=b) for a, b in texts]
    for review, record in zip(reviews, scorer.score_records(reviews), strict=True):
        verdict = Verdict.model_validate(record)
        assert orjson.loads(orjson.dumps(record)) == verdict.model_dump(mode="json")
        for opinion in verdict.opinions:
            assert opinion.words == getattr(review, opinion.source)[slice(*opinion.span)] != ""
        if "fake_positive" in verdict.flags:
            alert = build_alert(review, record)
            assert alert.evidence
            assert alert.aspects
            assert all(q in review.text or q in (review.follow_up or "") for q in alert.evidence)


def test_evidence_is_the_clause_that_complains(scorer):
    review = Review(review_id="r1", rating=5, text="习惯好评，不过用了三天就开不了机")
    alert = build_alert(review, scorer.score_records([review])[0])
    assert (alert.evidence, alert.aspects) == (["不过用了三天就开不了机"], ["product"])


def test_strings_and_dicts_are_numbered_from_one(scorer):
    verdicts = scorer.score(iter([PRAISE, {"text": PRAISE}, {"review_id": 7, "text": PRAISE}]))
    assert [verdict.review_id for verdict in verdicts] == ["1", "2", "7"]
    assert scorer.score([]) == []


def test_a_bare_string_and_an_overlong_text_are_refused(scorer):
    with pytest.raises(TypeError, match="list of reviews"):
        scorer.score(PRAISE)
    with pytest.raises(ValidationError, match="at most 100000"):
        scorer.score(["好" * 100_001])


def test_scoring_imports_no_transport_and_no_training_library():
    code = "import sys, zhenping; zhenping.Scorer().score(['好']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"kafka", b"redis", b"tensorflow", b"keras", b"jieba"} & set(loaded.split())
