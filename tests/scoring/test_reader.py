import numpy as np
import pytest

from zhenping.graph import BEGINS, FIRST_TOPIC, MARK_CHANNELS, PRAISE, PROBLEM, SENTIMENTS
from zhenping.reader import Reader
from zhenping.spec import Calibration, Thresholds
from zhenping_schemas.complaints import ASPECTS, TOPICS

TEXT = "猫狗鱼鸟"


@pytest.fixture
def read(spec):
    """Reads TEXT with a graph that gives these logits, taken as they are."""
    plain = {"calibration": Calibration(), "level_calibration": (Calibration(),) * 3}
    settings = spec.settings.model_copy(update=plain | {"thresholds": Thresholds()})

    def reading(level=(5, -5, -5), marks=(), text=TEXT, **logits):
        def graph(ids):
            marked = np.full((*ids.shape, MARK_CHANNELS), -9.0)
            for channel, values in dict(marks).items():
                marked[0, :, channel] = values
            given = {
                name: np.array([[value]]) for name, value in ({"negative": 0} | logits).items()
            }
            return given | {"level": np.array([level], float), "marks": marked}

        return Reader(spec.model_copy(update={"settings": settings}), graph).read([text])

    return reading


def words(readings, text=TEXT):
    return [(text[start:end], SENTIMENTS[side]) for _, start, end, side, *_ in readings.opinions]


@pytest.mark.parametrize(
    ("inside", "begins", "expected"),
    [
        ([3, 3, -4, 3], [3, -3, 0, 3], ["猫狗", "鸟"]),
        ([3, 3, 3, 3], [3, -3, 3, -3], ["猫狗", "鱼鸟"]),
        ([3, -2, 3, -4], [3, 0, 0.5, 0], ["猫狗鱼"]),
        ([3, -2, 3, -4], [3, 0, 3, 0], ["猫", "鱼"]),
        ([-1, 3, -1, -4], [3, -3, -3, 0], ["猫狗鱼"]),
        ([-1, -1, -4, 1], [3, -3, 0, 3], ["鸟"]),
    ],
)
def test_doubtful_tokens_widen_an_opinion_but_make_none(read, inside, begins, expected):
    found = words(read(level=(-5, -5, -5), marks={PRAISE: inside, BEGINS: begins}))
    assert found == [(each, "positive") for each in expected]


@pytest.mark.parametrize(
    ("text", "inside", "begins", "expected"),
    [
        ("猫不鱼鸟", [3, 3, -9, -9], -9, ["猫不鱼"]),
        ("猫狗我鸟", [3, 3, 3, -9], -9, ["猫狗"]),
        ("猫不，鸟", [3, 3, -9, -9], -9, ["猫不"]),
        ("猫狗鱼不", [-9, -9, 3, 3], -9, ["鱼不"]),
        ("猫狗量鸟", [-9, -9, 3, -9], -9, ["量鸟"]),
        ("猫狗量鸟", [-9, 3, 3, -9], -9, ["狗量"]),
        ("猫狗鱼量", [-9, -9, -9, 3], -9, []),
        ("猫：鱼鸟", 3, [3, -9, 3, -9], ["猫：鱼鸟"]),
    ],
)
def test_an_opinion_does_not_end_in_the_middle_of_a_thought(read, text, inside, begins, expected):
    found = words(read(marks={PROBLEM: inside, BEGINS: begins}, text=text), text)
    assert found == [(each, "negative") for each in expected]


def test_a_review_above_level_none_shows_its_likeliest_problem(read):
    marks = {PROBLEM: [-9, -9, -3, -3.5], PRAISE: [3, 3, 3, -4]}
    assert words(read(marks=marks)) == [("猫狗", "positive"), ("鱼鸟", "negative")]


def test_a_fault_in_a_contented_review_is_neither_a_problem_nor_praise(read):
    assert words(read((-5, -5, -5), {PROBLEM: [3, 3, -9, -9], PRAISE: [3, 3, -9, -9]})) == []


def test_an_aspect_has_the_votes_of_all_its_topics(read):
    votes = {"price": 1.0, "defect": 0.9, "build": 0.8}
    marks = {FIRST_TOPIC + TOPICS.index(topic): logit for topic, logit in votes.items()}
    [[*_, aspect, topic]] = read(marks=marks | {PROBLEM: 3}).opinions
    assert (ASPECTS[aspect], TOPICS[topic]) == ("product", "defect")


def test_a_higher_level_is_never_likelier_than_a_lower_one(read):
    assert read(level=(-20, -20, 0)).p_levels.tolist() == [[0.5, 0.5, 0.5]]


@pytest.mark.parametrize(("neutral", "p_unhappy"), [(-20, 1), (0, 0.5), (20, 0)])
def test_negative_and_neutral_never_add_up_to_more_than_one(read, neutral, p_unhappy):
    assert read(negative=20, neutral=neutral).p_unhappy == pytest.approx([p_unhappy], abs=1e-6)
