import random

import pytest

from zhenping import Scorer
from zhenping_files.file_scoring import distinct_verdicts

COMPLAINT = "用了两天就坏了，客服一直不理人，太失望了"


@pytest.fixture(scope="module")
def scorer():
    return Scorer()


@pytest.fixture
def imported(opened, scorer):
    """The latest verdict under each id, and the counts."""

    def imported(*lines):
        file = opened("\n".join(lines))
        verdicts = [verdict for some in distinct_verdicts(file, scorer) for verdict in some]
        return {verdict["review_id"]: verdict for verdict in verdicts}, file.counts

    return imported


@pytest.mark.parametrize("name", ["编号", "id", "序号", ""])
def test_row_1_of_two_files_are_two_reviews(imported, name):
    may, _ = imported(f"{name},评分,评论", f"1,5,{COMPLAINT}")
    june, _ = imported(f"{name},评分,评论", "1,5,很好")
    assert len(may | june) == 2


def test_a_buyers_id_is_not_taken_for_the_reviews(imported):
    assert len(imported("用户,评论,ID", "甲,很好,88123", "甲,太差了,88123")[0]) == 2


def test_reviews_whose_id_is_a_formulas_error_stay_apart(imported):
    rows = [f"{7000 + n},第{n}条" for n in range(5)] + ["#REF!,很好", "#REF!,太差了"]
    verdicts, counts = imported("评论ID,评论", *rows)
    assert (len(verdicts), counts.unreadable) == (7, {"评论ID": 2})


def test_stored_ids_stay_as_they_are(imported):
    verdicts, _ = imported("商品ID,评分,时间,评论", "p1,5,2026-05-01 09:00:07,很好", "p1,5,,很好")
    assert list(verdicts) == ["c8d4efa65656d9e84cf2", "98bb2c661122e84bd185"]


@pytest.mark.parametrize("time", ["2026-05-01 09:00:07", ""])
def test_overlapping_exports_give_the_same_ids(imported, time):
    rng = random.Random(0)
    reviews = [f"{time},第{n}条" for n in range(40)]
    ids = set()
    for _ in range(5):
        some = rng.sample(reviews, 30)
        rows = [f"{at},{rng.randrange(99)},{review}" for at, review in enumerate(some, 1)]
        ids |= set(imported("编号,点赞数,时间,评论", *rows)[0])
    assert len(ids) == 40


def test_a_repeated_row_counts_once(imported):
    rows = [f"{n},甲,2026-05-0{n % 3 + 1},5,{COMPLAINT}" for n in range(9)]
    verdicts, counts = imported("序号,用户,日期,评分,评论", *rows, "9,1,2,3,4,5")
    assert (len(verdicts), counts.reviews, counts.alerts) == (3, 3, 3)
    assert counts.describe() == "Repeated rows merged: 6. Bad rows left out: 1."


def test_two_buyers_who_write_the_same_are_two_reviews(imported):
    places = enumerate(["浙江", "江苏", "浙江"])
    rows = [f"{number},t***1,2026-05-01,{place},好评" for number, place in places]
    verdicts, counts = imported(",用户,日期,地区,评论", *rows)
    assert (len(verdicts), counts.merged) == (2, 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("known_by", [("评论ID", "7001"), ("时间", "2026-05-01 09:00:07")])
def test_the_copy_with_the_follow_up_wins(imported, known_by, order):
    name, cell = known_by
    rows = [f"{cell},5,很好,", f"{cell},5,很好,{COMPLAINT}"][::order]
    verdicts, counts = imported(f"{name},评分,评论,追评", *rows)
    assert [verdict["alert"] for verdict in verdicts.values()] == ["fake_positive"]
    assert (counts.reviews, counts.merged, counts.alerts) == (1, 1, 1)
