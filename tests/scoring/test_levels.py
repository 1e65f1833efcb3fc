import pytest
from pydantic import ValidationError

from zhenping import Scorer
from zhenping.evidence import alert_of
from zhenping.settings import ScoringSettings

PRAISE = "物流很快，包装严实，用着非常顺手，满意"
REMARK = "很好用，就是稍微有点重"
COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"
URGENT = "充电的时候冒烟起火了，手都烫伤了"


@pytest.mark.parametrize("rating", [None, 1, 3, 5])
def test_the_level_does_not_depend_on_the_stars(scorer, rating):
    texts = [PRAISE, REMARK, COMPLAINT, URGENT, ""]
    verdicts = scorer.score({"text": text, "rating": rating} for text in texts)
    assert [v.level for v in verdicts] == ["none", "remark", "complaint", "urgent", None]
    assert [set(v.topics) for v in verdicts[:3]] == [set(), {"fit"}, {"defect", "service"}]
    assert verdicts[3].topics[0] == "safety"
    assert verdicts[4].p_complaint is None


@pytest.mark.parametrize(
    ("alert_on", "reasons"),
    [
        ("urgent,fake_positive,unrated", ["fake_positive", None, "unrated", "urgent", "urgent"]),
        ("fake_positive", ["fake_positive", None, None, "fake_positive", None]),
        ("complaint, urgent", ["complaint"] * 5),
    ],
)
def test_an_alert_has_the_first_reason_that_holds(alert_on, reasons):
    given = [(COMPLAINT, 5), (COMPLAINT, 1), (COMPLAINT, None), (URGENT, 5), (URGENT, 1)]
    reviews = [{"text": text, "rating": rating} for text, rating in [*given, (REMARK, 5)]]
    assert [v.alert for v in Scorer(alert_on=alert_on).score(reviews)] == [*reasons, None]


def test_the_threshold_decides_what_is_a_complaint(scorer):
    [usual] = scorer.score([REMARK])
    settings = ScoringSettings(alert_threshold=usual.p_complaint)
    [strict] = Scorer.from_settings(settings).score([{"text": REMARK, "rating": 5}])
    assert (usual.level, strict.level, strict.alert) == ("remark", "complaint", "fake_positive")
    assert strict.p_complaint == usual.p_complaint


@pytest.mark.parametrize("options", [{"threshold": 0}, {"threshold": 1.5}, {"alert_on": "angry"}])
def test_a_wrong_choice_is_refused(options):
    with pytest.raises(ValidationError):
        Scorer(**options)


@pytest.mark.parametrize(
    ("fields", "evidence"),
    [
        ({"text": "质量很好，12315"}, "12315"),
        ({"text": "12315"}, "12315"),
        ({"text": PRAISE, "follow_up": "很好，外壳鼓包"}, "外壳鼓包"),
    ],
)
def test_a_watch_word_is_urgent_and_quoted_wherever_it_stands(tmp_path, fields, evidence):
    (tmp_path / "themes.toml").write_text('[watch]\nwords = ["鼓包", "12315"]', "utf-8")
    [verdict] = Scorer(themes=tmp_path / "themes.toml").score([fields | {"rating": 3}])
    assert (verdict.level, verdict.p_complaint, verdict.alert) == ("urgent", 1, "urgent")
    assert evidence in alert_of(verdict.model_dump()).evidence


@pytest.mark.parametrize(
    ("text", "is_urgent"),
    [
        ("洗衣机挺好，就是碰到门框有点麻手", True),
        ("用着还行，电池好像有点鼓起来了", True),
        ("有点重，好在不漏电", False),
        ("旧手机电池鼓包了才换的，这台很好用", False),
    ],
)
def test_a_mildly_put_hazard_is_urgent_unless_it_is_denied_or_past(scorer, text, is_urgent):
    [verdict] = scorer.score([text])
    assert (verdict.level == "urgent") == is_urgent
