import random

from zhenping_training.labelling.picking import pick


def verdict(number, p, text=None, rating=5):
    own = {"review_id": str(number), "shop_id": None, "follow_up": None, "rating": rating}
    return own | {"text": text or f"第{number}条", "p_complaint": p}


# One in twenty is in doubt, and one in twenty is a sure complaint.
STREAM = [verdict(n, {0: 0.5, 1: 0.999}.get(n % 20, 0.001)) for n in range(10_000)]


def ids(verdicts):
    return [each["review_id"] for each in verdicts]


def share_in_doubt(verdicts):
    return sum(each["p_complaint"] == 0.5 for each in verdicts) / len(verdicts)


def test_picks_are_mostly_in_doubt_and_the_test_is_a_fair_sample_apart_from_them():
    picked = pick(STREAM, 200, 2000)
    assert (len(picked.teach), len(picked.test), picked.read) == (200, 2000, 10_000)
    assert 0.65 < share_in_doubt(picked.teach) < 0.9
    assert 0.035 < share_in_doubt(picked.test) < 0.065
    assert set(ids(picked.teach)).isdisjoint(ids(picked.test))


def test_neither_the_order_of_the_reviews_nor_the_model_changes_the_test():
    first = pick(STREAM, 50, 50)
    assert pick(random.Random(0).sample(STREAM, len(STREAM)), 50, 50) == first
    assert ids(pick([v | {"p_complaint": 0.3} for v in STREAM], 50, 50).test) == ids(first.test)


def test_copies_are_picked_once_but_tested_as_often_as_they_come():
    copies = [verdict(n, 0.5, "一般" + "！" * n) for n in range(40)]
    unread = [verdict(99, None)]
    assert len(pick(copies + unread, 10, 0).teach) == 1
    picked = pick(copies, 10, 10)
    assert (len(picked.teach), len(picked.test)) == (0, 10)


def test_of_few_reviews_the_test_takes_half():
    picked = pick(STREAM[:31], 1000, 1000)
    assert (len(picked.teach), len(picked.test)) == (16, 15)
