import pytest

from zhenping_training.data.labelled import LabelledReview
from zhenping_training.tuning.contest import contest

# The first hundred complain.
LEVELLED = [
    LabelledReview(text=str(n), level="complaint" if n < 100 else "none") for n in range(275)
]
STARRED = [LabelledReview(text=str(n), rating=1 if n < 100 else 5) for n in range(275)]


class Model:
    """Finds these numbers negative and complaining, and no others."""

    model = "made-up"

    def __init__(self, found):
        self._found = set(found)

    def score_records(self, reviews):
        return [self._verdict(int(review.text) in self._found) for review in reviews]

    def _verdict(self, complains):
        p, level = (0.9, "complaint") if complains else (0.1, "none")
        return {"level": level, "p_complaint": p, "p_negative": p, "topics": [], "opinions": []}


@pytest.mark.parametrize("test", [LEVELLED, STARRED], ids=["levels", "stars"])
@pytest.mark.parametrize(
    ("found", "gains", "losses"),
    [
        (range(80), 0, 0),
        # All one way, four happen by chance once in 8 times, and eight once in 128.
        (range(76), 0, 0),
        (range(72), 0, 2),
        (range(88), 2, 0),
        (range(17, 100), 0, 0),
    ],
    ids=["same", "four lost", "eight lost", "eight won", "others found"],
)
def test_a_difference_within_chance_is_none(test, found, gains, losses):
    result = contest(Model(range(80)), Model(found), test)
    assert (len(result.gains), len(result.losses)) == (gains, losses)


def test_false_alerts_are_a_loss_and_the_reviews_that_changed_are_listed():
    result = contest(Model(range(100)), Model(range(110)), LEVELLED)
    assert "Alert F1 -0.048" in result.losses
    assert result.changes == [(str(n), "none", "none", "complaint") for n in range(100, 110)]
