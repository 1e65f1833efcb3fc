import pytest

from zhenping import Verdict
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.tuning.contest import contest

TEST = [
    LabelledReview(text=f"{side} {number}", sentiment=side)
    for side in ("positive", "negative")
    for number in range(200)
]


class Model:
    """Reads every sentiment right but for `misread` complaints, and alerts on the given numbers."""

    model = "made-up"

    def __init__(self, caught, flagged=(), misread=()):
        self._alerts = {"negative": caught, "positive": flagged}
        self._misread = misread

    def score(self, reviews):
        return [self._verdict(*review.text.split()) for review in reviews]

    def _verdict(self, side, number):
        negative = side == "negative" and int(number) not in self._misread
        return Verdict.model_construct(
            sentiment="negative" if negative else "positive",
            p_negative=0.9 if negative else 0.1,
            flags=["fake_positive"] if int(number) in self._alerts[side] else [],
        )


@pytest.mark.parametrize(
    ("new", "fault"),
    [
        (Model(range(100), range(10)), None),
        # Five lost and none gained happens by chance once in 32 times, and six once in 64.
        (Model(range(95), range(10)), None),
        (Model(range(94), range(10)), "its alerts catch 94 of 200 complaints, against 100 before"),
        (Model(range(30, 120), range(10)), None),
        (Model(range(100), range(15)), None),
        (
            Model(range(100), range(16)),
            "its alerts flag 16 of 200 positive reviews, against 10 before",
        ),
        (Model(range(80)), None),
        (Model(range(5)), "its alerts catch 5 of 200 complaints, against 100 before"),
        (
            Model(range(100), range(10), misread=range(196, 200)),
            "its balanced accuracy is 1.0 points lower",
        ),
    ],
    ids=[
        *("same", "five lost", "six lost", "other complaints", "five false", "six false"),
        *("a good bargain", "a bad bargain", "less accurate"),
    ],
)
def test_a_model_is_worse_by_its_accuracy_or_clearly_by_its_alerts(new, fault):
    result = contest(Model(range(100), range(10)), new, TEST)
    assert result.faults == ([fault] if fault else [])
