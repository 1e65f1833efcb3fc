from types import SimpleNamespace

import numpy as np
import pytest

from zhenping import Verdict
from zhenping_training.data.labelled import LabelledReview, TrainingError, text_hash
from zhenping_training.evaluation.alerts import alert_curve
from zhenping_training.evaluation.figures import evaluate
from zhenping_training.evaluation.html_report import html_report
from zhenping_training.fitting.calibration import alert_threshold


def verdict(p_negative, category=None, opinions=()):
    return Verdict(
        review_id="-",
        product_id=None,
        rating=5,
        sentiment=p_negative and ("negative" if p_negative >= 0.5 else "positive"),
        p_negative=p_negative,
        flags=["fake_positive"] if (p_negative or 0) >= 0.9 else [],
        category=category,
        model="fixed",
        created_at=None,
        opinions=opinions,
    )


def measured(pairs, **options):
    scorer = SimpleNamespace(model="fixed", score=lambda reviews: [v for _, v in pairs])
    return evaluate(scorer, [LabelledReview(**row) for row, _ in pairs], 0.03, **options)


PAIRS = [
    ({"text": "a", "rating": 1, "category": "<b>果</b>"}, verdict(0.95, "<b>果</b>")),
    ({"text": "b", "rating": 1, "category": "<b>果</b>"}, verdict(0.6)),
    ({"text": "c", "rating": 5, "category": "phone"}, verdict(0.99, "phone")),
    ({"text": "d", "rating": 5, "category": "phone"}, verdict(0.05, "<b>果</b>")),
    ({"text": "e", "rating": 5}, verdict(None)),
]


def test_null_counts_as_wrong_and_alerts_are_weighted_to_the_complaint_rate():
    result = measured(PAIRS, mislabelled=frozenset([text_hash("c")]))
    assert result.sentiment.accuracy == 0.6
    assert result.sentiment.confusion == [[1, 0, 1, 1], [0, 0, 0, 0], [0, 0, 2, 0]]
    assert result.category.accuracy == 0.5
    assert (result.alerts.recall, round(result.alerts.precision, 4)) == (0.5, 0.0443)
    assert result.corrected_alerts.precision == pytest.approx(1)


def test_opinions_are_compared_as_pairs_and_as_characters():
    price = {"aspect": "price", "sentiment": "negative", "span": (0, 4), "words": ""}
    service = {"aspect": "service", "sentiment": "positive", "span": (6, 8), "words": ""}
    found = verdict(0.6, opinions=[{**price, "span": (2, 4)}])
    figures = measured([({"text": "a", "opinions": [price, service]}, found)]).opinions
    assert (round(figures.f1, 3), figures.f1_negative, figures.span_f1) == (0.667, 1, 0.5)


def test_reviews_without_labels_are_refused():
    with pytest.raises(TrainingError, match="No review has a label"):
        measured([({"text": "a"}, verdict(0.6))])


def test_the_report_has_three_plots_and_keeps_a_category_name_as_text():
    page = html_report(measured(PAIRS))
    assert page.count("<svg") == 3
    assert "<b>" not in page
    assert "&lt;b&gt;果" in page


def test_the_threshold_is_the_lowest_at_which_alerts_are_precise_in_a_real_stream():
    # One praise in a thousand scores 0.9 and ten score 0.7, which would be a quarter of the alerts.
    praise = [0.9] + [0.7] * 10 + [0.1] * 989
    complaints = [0.95] * 60 + [0.8] * 30 + [0.6] * 10
    curve = alert_curve(np.arange(1100) >= 1000, np.array(praise + complaints))
    assert alert_threshold(curve) == 0.8
