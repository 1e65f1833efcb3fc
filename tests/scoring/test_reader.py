import numpy as np
import pytest

from zhenping.graph import BEGINS, FIRST_TOPIC, MARK_CHANNELS, NEUTRAL, PRAISE, PROBLEM, SENTIMENTS
from zhenping.reader import Reader
from zhenping.spec import Calibration, Thresholds
from zhenping_schemas.complaints import ASPECTS, TOPICS

TEXT = "猫狗鱼鸟"
# Too long for an opinion to take in.
REST = "羊" * 5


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


def inside_a_statement(read, text, marks, **logits):
    marks = {
        channel: np.pad(np.broadcast_to(values, 4), (len(REST), 7), constant_values=-9)
        for channel, values in marks.items()
    }
    text = REST + text + REST
    return words(read(marks=marks, text=text, **logits), text)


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
    found = inside_a_statement(read, TEXT, {PRAISE: inside, BEGINS: begins}, level=(-5, -5, -5))
    assert found == [(each, "positive") for each in expected]


@pytest.mark.parametrize(
    ("text", "inside", "begins", "expected"),
    [
        ("猫不鱼鸟", [3, 3, -9, -9], -9, ["猫不鱼"]),
        ("猫狗我鸟", [3, 3, 3, -9], -9, ["猫狗"]),
        ("猫不，鸟", [3, 3, -9, -9], -9, ["猫不"]),
        ("猫鱼不。", [-9, 3, 3, -9], -9, ["鱼不"]),
        ("猫狗量鸟", [-9, -9, 3, -9], -9, ["量鸟"]),
        ("猫狗量鸟", [-9, 3, 3, -9], -9, ["狗量"]),
        ("猫狗量。", [-9, -9, 3, -9], -9, []),
        ("猫：鱼鸟", 3, [3, -9, 3, -9], ["猫：鱼鸟"]),
    ],
)
def test_an_opinion_does_not_end_in_the_middle_of_a_thought(read, text, inside, begins, expected):
    found = inside_a_statement(read, text, {PROBLEM: inside, BEGINS: begins})
    assert found == [(each, "negative") for each in expected]


@pytest.mark.parametrize(
    ("text", "inside", "expected"),
    [
        ("猫狗鱼鸟", [-9, 3, -9, -9], ["猫狗鱼鸟"]),
        ("猫！鱼鸟", [-9, -9, -9, 3], ["鱼鸟"]),
        ("猫狗。鸟", [3, -9, -9, -9], ["猫狗"]),
        ("猫但是鱼鸟", [-9, -9, 3, -9], ["鱼鸟"]),
        ("猫狗鱼鸟", [3, -9, -9, 3], ["猫", "鸟"]),
        ("京东，猫狗", [3, -9, -9, 3], ["猫狗"]),
    ],
)
def test_an_opinion_takes_in_the_short_rest_of_its_own_statement(read, text, inside, expected):
    found = words(read(marks={PROBLEM: inside}, text=text), text)
    assert found == [(each, "negative") for each in expected]


@pytest.mark.parametrize(("channel", "expected"), [(PRAISE, []), (PROBLEM, ["希望猫狗鱼"])])
def test_a_hope_is_no_praise_but_may_name_a_problem(read, channel, expected):
    text, level = "希望猫狗鱼", 5 if channel == PROBLEM else -5
    readings = read((level, -5, -5), {channel: [-9, 3, 3, 3]}, text)
    assert [found for found, _ in words(readings, text)] == expected


@pytest.mark.parametrize(
    ("text", "channel", "inside", "expected"),
    [
        ("猫不鱼鸟", PROBLEM, [-9, -9, 3, 3], [("不鱼鸟", "negative")]),
        ("猫不鱼鸟", PRAISE, [-9, -9, 3, 3], []),
        ("猫不很鸟", PROBLEM, [-9, -9, -9, 3], [("不很鸟", "negative")]),
        ("猫不很鸟", PRAISE, [-9, -9, -9, 3], []),
        ("猫狗很鸟", PRAISE, [-9, -9, -9, 3], [("鸟", "positive")]),
        ("猫不，鸟", PRAISE, [-9, -9, -9, 3], [("鸟", "positive")]),
    ],
)
def test_no_opinion_is_cut_off_from_its_negation(read, text, channel, inside, expected):
    level = 5 if channel == PROBLEM else -5
    assert inside_a_statement(read, text, {channel: inside}, level=(level, -5, -5)) == expected


def test_a_negation_does_not_reach_into_the_next_review(scorer):
    [alone], [_, after] = scorer.score(["很好用"]), scorer.score(["划痕一点也没有", "很好用"])
    assert [each.words for each in alone.opinions] == ["很好用"]
    assert after.opinions == alone.opinions


def test_a_problem_does_not_grow_into_praise(read):
    marks = {PROBLEM: [-9, 3, -9, -9], PRAISE: [-9, -9, -9, 3], BEGINS: 3}
    found = words(read(marks=marks, text="猫不很鸟"), "猫不很鸟")
    assert found[0] == ("猫不很", "negative")


def test_problems_that_grow_together_after_a_negation_are_one(read):
    text = "猫不很鸟"
    assert words(read(marks={PROBLEM: [-9, 3, -9, 3], BEGINS: 3}, text=text), text) == [
        (text, "negative")
    ]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ({PROBLEM: -5}, [(TEXT, "positive")]),
        ({PROBLEM: -1}, []),
        ({PROBLEM: -1, NEUTRAL: 3}, [(TEXT, "neutral")]),
    ],
)
def test_praise_that_is_nearly_a_problem_is_left_out(read, marks, expected):
    assert words(read((-5, -5, -5), {PRAISE: 1.5} | marks)) == expected


@pytest.mark.parametrize("habit", ["习惯好评", "习惯性好评", "默认好评"])
def test_stars_out_of_habit_are_no_praise(scorer, habit):
    [verdict] = scorer.score([f"{habit}，不过用了三天就开不了机"])
    assert [each.sentiment for each in verdict.opinions] == ["negative"]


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
