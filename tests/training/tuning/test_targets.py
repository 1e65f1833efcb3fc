import pytest
from rich.progress import Progress

from tests.training.reviews import made_up
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.tuning.shop_data import ShopData
from zhenping_training.tuning.targets import examples_for

HIDDEN = "用了一天就坏了，客服也不理人，太差了"
DISMISSED = "质量太差，第二天就开不了机"
ROWS = [
    *made_up(200),
    {"text": HIDDEN, "rating": 5},
    {"text": "非常满意[追评]第三天就坏了", "level": "urgent"},
    {"text": "有戊土气[追评]稍微有点慢", "level": "complaint", "quote": "戊土气"},
    {"text": "旧的坏了[追评]新的很好", "level": "none"},
]


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    old = load_bundle(DEFAULT_BUNDLE)
    decisions = [LabelledReview(text=DISMISSED, sentiment="positive")]
    data = ShopData([LabelledReview(**row) for row in ROWS], decisions, [], [], {})
    folder = tmp_path_factory.mktemp("targets")
    examples = examples_for(data, old, old.spec, 0, folder, Progress(disable=True))
    return {example.text: example for example in reversed(examples)}


def test_five_stars_do_not_teach_that_a_complaint_is_fine(targets):
    assert targets[HIDDEN].complaint > 0.8
    assert targets[HIDDEN].negative > 0.8


def test_one_star_raises_a_level(targets):
    bad = [targets[row["text"]] for row in made_up(200)[1::2]]
    assert all(each.negative == each.remark == 1 and each.complaint >= 0.5 for each in bad)


def test_a_level_goes_to_the_part_that_it_is_about(targets):
    assert targets["第三天就坏了"].urgent == targets["有戊土气"].complaint == 1
    assert targets["旧的坏了"].remark == targets["新的很好"].remark == 0


def test_a_dismissal_says_only_that_there_is_no_complaint(targets):
    assert targets[DISMISSED].complaint == 0
    assert targets[DISMISSED].remark > 0.8
