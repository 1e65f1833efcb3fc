import numpy as np
import pytest

from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping_training.data.examples import Example, Span, as_example, with_level_from_stars
from zhenping_training.data.labelled import LabelledOpinion, LabelledReview
from zhenping_training.data.noise import doubted
from zhenping_training.data.recombining import recombined
from zhenping_training.distillation.answers import taught
from zhenping_training.distillation.second_opinion import with_svm
from zhenping_training.distillation.variations import variations
from zhenping_training.fitting.batches import Batches


@pytest.mark.parametrize(
    ("target", "opinion", "span"),
    [((0, 2), (4, 8), (0, 8)), ((5, 7), (1, 3), (1, 7)), ((0, 2), (20, 22), (20, 22))],
)
def test_a_span_takes_in_a_target_that_is_near(target, opinion, span):
    found = LabelledOpinion(aspect="price", sentiment="positive", target=target, opinion=opinion)
    assert found.span == span


def spans_of(example):
    return [*(example.problems or ()), *(example.praise or ())]


def test_no_written_sample_keeps_its_marks_or_has_a_span_outside_it(written):
    assert not [example.text for example in written if "{" in example.text]
    assert all(0 <= a < b <= len(e.text) for e in written for a, b, *_ in spans_of(e))


def test_recombined_opinions_point_at_the_words_they_had_in_their_piece(written):
    known = {(e.text[a:b], about) for e in written for a, b, about, _ in spans_of(e)}
    made = recombined(written, 2000, seed=0)
    spans = {(e.text[a:b], about) for e in made for a, b, about, _ in spans_of(e)}
    assert len(spans) > 500
    assert spans <= known


def test_a_recombined_review_is_as_bad_as_its_worst_piece(written):
    pieces = [("甲甲甲", "remark"), ("乙乙乙", "complaint"), ("丙丙丙", "urgent")]
    real = [as_example(LabelledReview(text=text, level=level)) for text, level in pieces]
    made = recombined([*written, *real], 500, seed=0)
    levels = [{(e.remark, e.complaint, e.urgent) for e in made if t in e.text} for t, _ in pieces]
    assert levels == [{(1, 0, 0)}, {(1, 1, 0)}, {(1, 1, 1)}]


@pytest.mark.parametrize(
    ("labels", "problems"),
    [
        ({"level": "none"}, ()),
        ({"level": "remark", "topics": ["fit"], "quote": "有点重"}, (Span(3, 6, 3),)),
        ({"level": "remark", "topics": ["fit", "price"], "quote": "有点重"}, None),
        ({"level": "remark", "topics": ["fit"], "quote": "太重"}, None),
        ({"rating": 5}, None),
    ],
)
def test_problems_are_known_only_where_all_of_them_are_placed(labels, problems):
    assert as_example(LabelledReview(text="好用，有点重", **labels)).problems == problems


@pytest.mark.parametrize(
    ("rating", "levels"), [(5, (0, 0, 0)), (3, (None,) * 3), (1, (1, 1, None))]
)
def test_stars_stand_in_for_levels_but_never_say_what_is_urgent(rating, levels):
    example = with_level_from_stars(as_example(LabelledReview(text="文", rating=rating)))
    assert (example.remark, example.complaint, example.urgent) == levels


def test_variations_are_new_distinct_and_seeded(written):
    made = variations(written[:500], 1000, seed=3)
    assert len(set(made)) == len(made) > 300
    assert not set(made) & {example.text for example in written[:500]}
    assert made == variations(written[:500], 1000, seed=3)


def test_tokens_take_the_marks_of_their_opinions():
    example = Example("今天，物流很快，谢谢", 0.0, praise=(Span(3, 7, 11),))
    batches = Batches([example], load_bundle(DEFAULT_BUNDLE).spec, size=4)
    [(_, targets)] = batches.shuffled(np.random.default_rng(0))
    assert targets["marks"][0].T.tolist() == [[-1] * 8, [0, 0, 24, 23, 0, 0, -1, -1]]
    assert (targets["negative"].item(), targets["neutral"].item()) == (0, -1)


def test_a_five_star_complaint_is_doubted_and_its_neighbours_are_not():
    reviews = [LabelledReview(text=f"很好很满意{n}", rating=5) for n in range(60)]
    reviews += [LabelledReview(text=f"坏了太差了{n}", rating=1) for n in range(60)]
    reviews.append(LabelledReview(text="坏了太差了", rating=5))
    assert np.flatnonzero(doubted(reviews, seed=0)).tolist() == [120]


def test_a_teacher_fills_gaps_shares_real_labels_and_leaves_written_ones():
    answers = {
        "negative": np.array([0.5, 0.5, 0.5, np.nan]),
        "neutral": np.zeros(4),
        "levels": np.full((4, 3), 0.5),
        "topics": np.zeros((4, 16)),
        "category": np.zeros((0, 4)),
        "opinion_counts": np.array([1, 0, 1, 0]),
        "opinions": np.array([[0, 0], [1, 1], [2, 2], [0, 0], [5, 5]]),
    }
    real = Example("乙", 1.0, complaint=0.0)
    examples = [Example("甲"), real, Example("丙", 1.0, complaint=1.0, problems=(), kind="slang")]
    result = taught([*examples, Example("unreadable")], answers)
    assert [(e.negative, e.complaint, e.problems) for e in result] == [
        (0.5, 0.5, (Span(0, 1, 5),)),
        (0.75, 0.25, ()),
        (1, 1, ()),
    ]
    mixed = with_svm(answers, {"negative": np.full(4, 2 * np.log(3))}, share=0.5)
    assert mixed["negative"][:3] == pytest.approx(0.75)
