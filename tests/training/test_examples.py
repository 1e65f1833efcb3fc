import numpy as np
import pytest

from zhenping.bundle import DEFAULT_BUNDLE, load_bundle
from zhenping.graph import OPINION_KINDS
from zhenping_training.data.examples import RECOMBINED, VARIED, Example
from zhenping_training.data.labelled import LabelledOpinion, LabelledReview
from zhenping_training.data.noise import doubted
from zhenping_training.data.recombining import recombined
from zhenping_training.data.written_samples import written_samples
from zhenping_training.distillation.answers import taught
from zhenping_training.distillation.second_opinion import with_svm
from zhenping_training.distillation.variations import variations
from zhenping_training.fitting.batches import Batches


@pytest.fixture(scope="module")
def written():
    return written_samples()


@pytest.mark.parametrize(
    ("target", "opinion", "span"),
    [((0, 2), (4, 8), (0, 8)), ((5, 7), (1, 3), (1, 7)), ((0, 2), (20, 22), (20, 22))],
)
def test_a_span_takes_in_a_target_that_is_near(target, opinion, span):
    found = LabelledOpinion(aspect="price", sentiment="positive", target=target, opinion=opinion)
    assert found.span == span


def test_no_written_sample_keeps_its_marks_or_has_a_span_outside_it(written):
    assert not [example.text for example in written if "{" in example.text]
    assert all(0 <= a < b <= len(e.text) for e in written for a, b, _ in e.opinions or ())


def test_recombined_opinions_point_at_the_words_they_had_in_their_piece(written):
    known = {(e.text[a:b], kind) for e in written for a, b, kind in e.opinions or ()}
    made = recombined(written, 2000, seed=0)
    spans = {(e.text[a:b], kind) for e in made for a, b, kind in e.opinions or ()}
    assert len(spans) > 500
    assert spans <= known
    assert 0.4 < np.mean([example.negative for example in made]) < 0.6


@pytest.mark.parametrize(
    ("kind", "negative", "overall", "serious"),
    [
        ("", 0.0, 0.0, 0.0),
        ("", 1.0, 1.0, None),
        ("", None, None, None),
        (VARIED, 0.9, 0.9, None),
        ("plain_fact", 1.0, 1.0, 1.0),
        ("reservation", 0.65, 0.65, 0.0),
        (RECOMBINED, 1.0, None, 1.0),
        (RECOMBINED, 0.1, None, 0.0),
    ],
)
def test_each_judgement_learns_only_from_what_tells_of_it(kind, negative, overall, serious):
    example = Example("文", negative, kind=kind)
    assert (example.overall, example.serious) == (overall, serious)


def test_a_buyers_negative_review_is_never_recombined_as_a_serious_complaint(written):
    real, sure = Example("甲甲甲甲甲甲甲", 1.0), Example("乙乙乙乙乙乙乙", 0.999, kind=VARIED)
    made = recombined([*written, *[real, sure] * 1000], 1000, seed=0)
    assert not [example for example in made if real.text in example.text]
    assert {example.serious for example in made if sure.text in example.text} == {1}


def test_variations_are_new_distinct_and_seeded(written):
    made = variations(written[:500], 1000, seed=3)
    assert len(set(made)) == len(made) > 300
    assert not set(made) & {example.text for example in written[:500]}
    assert made == variations(written[:500], 1000, seed=3)


def test_tokens_take_the_tags_of_their_opinions():
    kind = OPINION_KINDS.index(("logistics", "positive"))
    example = Example("今天，物流很快，谢谢", 0.0, opinions=((3, 7, kind),))
    batches = Batches([example], load_bundle(DEFAULT_BUNDLE).spec, size=4)
    [(_, targets)] = batches.shuffled(np.random.default_rng(0))
    assert targets["tags"].tolist() == [[0, 0, 8, 7, 0, 0, -1, -1]]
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
        "category": np.zeros((0, 4)),
        "opinion_counts": np.array([1, 0, 1, 0]),
        "opinions": np.array([[0, 0], [1, 1], [2, 5]]),
    }
    examples = [Example("甲"), Example("乙", 1.0), Example("丙", 1.0, opinions=(), kind="slang")]
    result = taught([*examples, Example("unreadable")], answers)
    assert [(e.negative, e.opinions) for e in result] == [(0.5, ((0, 1, 2),)), (0.75, ()), (1, ())]
    mixed = with_svm(answers, {"negative": np.full(4, 2 * np.log(3))}, share=0.5)
    assert mixed["negative"][:3] == pytest.approx(0.75)
