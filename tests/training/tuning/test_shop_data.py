import pytest

from tests.training.reviews import ENGLISH, made_up
from zhenping_training.data.cleaning_rules import standard_cleaning
from zhenping_training.data.labelled import LabelledReview, TrainingError
from zhenping_training.tuning.shop_data import balanced, sift


@pytest.fixture
def sifted(tmp_path):
    def sifted(rows, decisions=()):
        reviews, decided = ([LabelledReview(**row) for row in part] for part in (rows, decisions))
        return sift(reviews, decided, standard_cleaning(), 0, tmp_path)

    return sifted


def labels(data):
    return {review.text: review.sentiment for review in (*data.train, *data.dev, *data.test)}


def test_copies_become_one_review_with_their_commonest_label(sifted):
    rows = [
        {"text": "垃圾 退貨", "rating": 5},
        {"text": "垃圾，退货！", "rating": 1},
        {"text": "垃圾退货", "rating": 1},
        {"text": "此用户未填写评价内容", "rating": 5},
        {"text": "没有星级"},
    ]
    data = sifted(made_up(200) + rows)
    assert [labels(data).get(row["text"]) for row in rows] == [None, "negative", None, None, None]
    assert list(data.counts.values())[:4] == [205, 1, 1, 2]
    assert [len(data.train), len(data.dev), len(data.test)] == [161, 20, 20]


def test_a_five_star_complaint_loses_its_label_except_in_the_test(sifted):
    fakes = [row | {"rating": 5} for row in made_up(24, seed=1)[1::2]]
    data = sifted(made_up(600) + fakes)
    tested = {review.text for review in data.test}
    for row in fakes:
        assert labels(data)[row["text"]] == ("positive" if row["text"] in tested else None)


def test_a_decision_replaces_the_stars_and_is_never_doubted(sifted):
    rows = made_up(200)
    data = sifted(rows, [{"text": rows[0]["text"] + "\n", "sentiment": "negative", "rating": 5}])
    assert rows[0]["text"] not in labels(data)
    assert [review.sentiment for review in data.decisions] == ["negative"]


def test_the_rarer_class_is_repeated():
    reviews = [LabelledReview(text="", rating=stars) for stars in [5] * 12 + [1] * 3 + [3]]
    assert sorted(review.rating for review in balanced(reviews)) == [1] * 12 + [3] + [5] * 12


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (made_up(60) * 5, "at least 50 .* has 30 and 30"),
        (made_up(400)[::2], "has 200 and 0"),
        (made_up(200, ENGLISH), "not Chinese"),
    ],
)
def test_an_export_that_cannot_teach_is_refused(sifted, rows, message):
    with pytest.raises(TrainingError, match=message):
        sifted(rows)
