import pytest

from tests.training.reviews import ENGLISH, made_up
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.tuning.shop_data import Given, sift

CLEANING = load_bundle(DEFAULT_BUNDLE).spec.cleaning


def sifted(rows, **others):
    parts = {"rows": rows, **others}
    given = Given(**{name: [LabelledReview(**row) for row in own] for name, own in parts.items()})
    return sift(given, CLEANING, ["phone"])


def by_text(reviews):
    return {review.text: review.level or review.sentiment for review in reviews}


def test_copies_become_one_review_and_every_row_is_accounted_for():
    rows = [
        {"text": "垃圾 退貨", "rating": 5},
        {"text": "垃圾，退货！", "rating": 1},
        {"text": "垃圾退货", "rating": 1},
        {"text": "此用户未填写评价内容", "rating": 5},
        {"text": "没有星级"},
    ]
    data = sifted(made_up(200) + rows)
    labels = by_text(data.train + data.test)
    assert [labels.get(row["text"]) for row in rows] == [None, "negative", None, None, None]
    assert data.counts == {
        "Read": 205,
        "Dropped: no label": 1,
        "Dropped: empty, or a default sentence": 1,
        "Dropped: duplicates": 2,
        "Held out": 40,
        "To learn from: stars or a category": 161,
        "To test on": 40,
    }


def test_the_fuller_label_wins_and_nothing_of_the_test_is_learnt():
    def rows(texts, **label):
        return [{"text": text, **label} for text in texts]

    data = sifted(
        made_up(200) + rows("甲乙丙丁戊", rating=5) + rows("甲乙戊", level="remark"),
        marks=rows("甲戊", level="urgent"),
        decisions=rows("甲乙丙戊", sentiment="negative"),
        test=rows(["戊。"], level="none"),
    )
    learnt = by_text(data.train)
    assert [learnt.get(text) for text in "甲乙丙丁戊"] == [
        "urgent",
        "remark",
        None,
        "positive",
        None,
    ]
    assert by_text(data.decisions) == {"丙": "negative"}
    assert by_text(data.test) == {"戊。": "none"}


def test_a_category_with_too_few_reviews_is_named_and_dropped():
    names = ["灯具"] * 30 + ["雨伞"] * 3 + ["phone"] * 2 + [None] * 165
    rows = [row | {"category": name} for row, name in zip(made_up(200), names, strict=True)]
    data = sifted(rows, test=made_up(2, seed=1))
    assert data.categories == ["phone", "灯具"]
    assert list(data.counts.items())[-2:] == [
        ("Category added: 灯具", 30),
        ("Category dropped, as under 20: 雨伞", 3),
    ]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"rows": made_up(60) * 5}, "needs 50 .* are 0, 24 and 24"),
        ({"rows": made_up(400)[::2]}, "are 0, 160 and 0"),
        ({"rows": made_up(200, ENGLISH)}, "not Chinese"),
        ({"rows": [], "decisions": made_up(100)}, "no reviews to test on"),
        ({"rows": made_up(200), "test": [{"text": "没标"}]}, "None of the reviews to test on"),
        (
            {"rows": made_up(200), "test": [{"text": "此用户未填写评价内容", "level": "none"}]},
            "None of the reviews to test on",
        ),
    ],
)
def test_what_cannot_teach_or_test_is_refused(parts, message):
    with pytest.raises(TrainingError, match=message):
        sifted(**parts)
