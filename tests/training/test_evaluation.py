from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.metrics import average_precision_score
from typer.testing import CliRunner

from zhenping_cli.main import app
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.evaluation.figures import evaluate
from zhenping_training.evaluation.html_report import html_report
from zhenping_training.evaluation.intervals import average_precision, estimates, ratio
from zhenping_training.evaluation.report import Team


def verdict(level="none", p=0.0, p_negative=0.1, topics=(), category=None, opinions=()):
    return {
        "level": level,
        "p_complaint": p,
        "p_negative": p_negative,
        "sentiment": p_negative and ("negative" if p_negative >= 0.5 else "positive"),
        "topics": list(topics),
        "category": category,
        "opinions": list(opinions),
    }


def measured(pairs, **options):
    records = [record for _, record in pairs]
    scorer = SimpleNamespace(model="fixed", threshold=0.5, score_records=lambda _: records)
    return evaluate(scorer, [LabelledReview(**{"text": "a", **row}) for row, _ in pairs], **options)


def problem(start, end):
    return {"aspect": "product", "sentiment": "negative", "span": (start, end)}


LEVELLED = [
    (
        {"text": "好看，但是漏水", "level": "complaint", "topics": ["defect"], "quote": "漏水"},
        verdict("complaint", 0.9, topics=["defect", "build"], opinions=[problem(5, 7)]),
    ),
    (
        {"text": "冒烟了，退货", "level": "urgent", "topics": ["safety"], "quote": "冒烟"},
        verdict("complaint", 0.8, topics=["service"], opinions=[problem(4, 6)]),
    ),
    ({"level": "remark", "rating": 5}, verdict("complaint", 0.6, topics=["fit"])),
    ({"level": "complaint", "rating": 4}, verdict("remark", 0.3, topics=["fit"])),
    ({"level": "complaint"}, verdict(None, None, None)),
    ({"level": "none"}, verdict()),
    ({"level": "complaint", "rating": 1}, verdict("complaint", 0.99, topics=["fit"])),
    ({}, verdict("complaint", 0.7, topics=["fit"])),
]


def test_levels_topics_and_evidence_are_measured_on_the_rows_that_have_them():
    levels = measured(LEVELLED).levels
    assert {name: round(e.value, 3) for name, e in levels.estimates.items()} == {
        "Alert precision": 0.667,
        "Alert recall": 0.5,
        "Alert F1": 0.571,
        "Average precision": 0.854,
        "Urgent recall": 0,
        "Urgent F1": 0,
        "Urgent, found as at least a complaint": 1,
        "At least a remark: precision": 1,
        "At least a remark: recall": 0.833,
        "At least a remark: F1": 0.909,
        "Complaints found as at least a remark": 0.8,
        "Topic F1": 0.4,
        "First topic is a labelled one": 0.5,
        "Evidence overlaps the quote": 0.5,
        "Share of the text marked": 0.462,
    }
    assert levels.confusion[2] == [0, 1, 2, 0, 1]


def test_a_one_star_complaint_counts_only_where_it_would_alert():
    assert measured(LEVELLED, alert_on=["complaint"]).levels.estimates["Alert recall"].value == 0.6


def test_a_team_gets_the_lowest_threshold_that_keeps_within_its_alerts():
    result = measured(LEVELLED)
    point = Team(reviews_a_day=80, alerts_a_day=35).fitting(result)
    assert (point.threshold, point.alert_share) == (0.6001, 3 / 8)
    assert (point.precision, point.recall) == (1, 0.5)
    assert Team(80, 80).fitting(result).threshold == 0.0001


def test_average_precision_is_scikit_learns_with_ties_and_weights():
    rng = np.random.default_rng(0)
    for _ in range(20):
        truth, scores = rng.random(60) < 0.3, rng.random(60).round(1)
        weights = rng.integers(0, 4, 60).astype(float)
        ours = average_precision(truth, scores, np.ones(60, bool))(weights)
        assert ours == pytest.approx(average_precision_score(truth, scores, sample_weight=weights))


def test_the_interval_of_a_share_is_the_textbook_one():
    [share] = estimates({"": ratio(np.arange(400) < 200, np.ones(400, bool))}, 400).values()
    assert (share.low, share.high) == pytest.approx((0.451, 0.549), abs=0.006)


STARRED = [
    ({"rating": 1, "category": "<b>果</b>"}, verdict(p_negative=0.95, category="<b>果</b>")),
    ({"rating": 1, "category": "<b>果</b>"}, verdict(p_negative=0.6)),
    ({"rating": 5, "category": "phone"}, verdict(p_negative=0.99, category="phone")),
    ({"rating": 5, "category": "phone"}, verdict(p_negative=0.05, category="<b>果</b>")),
    ({"rating": 5}, verdict(None, None, None)),
]


def test_stars_measure_sentiment_and_not_alerts_and_null_counts_as_wrong():
    result = measured(STARRED)
    assert result.levels is None
    assert result.sentiment.accuracy == 0.6
    assert result.sentiment.confusion == [[1, 0, 1, 1], [0, 0, 0, 0], [0, 0, 2, 0]]
    assert result.category.accuracy == 0.5
    assert "No review has a level" in html_report(result, Team(1000))


def test_opinions_are_compared_as_pairs_and_as_characters():
    service = {"aspect": "service", "sentiment": "positive", "span": (6, 8)}
    pair = {"opinions": [problem(0, 4), service]}, verdict(opinions=[problem(2, 4)])
    figures = measured([pair]).opinions
    assert (round(figures.f1, 3), figures.f1_negative, figures.span_f1) == (0.667, 1, 0.5)


def test_the_report_has_three_plots_and_keeps_a_category_name_as_text():
    page = html_report(measured(STARRED + LEVELLED), Team(1000))
    assert page.count("<svg") == 3
    assert "<b>" not in page
    assert "&lt;b&gt;果" in page


def test_the_command_takes_levels_without_stars(tmp_path):
    path = tmp_path / "labels.csv"
    path.write_text("text,level\n质量太差了，用了一天就坏，垃圾,2\n非常好用，很满意,0\n", "utf-8")
    options = ["--reviews-a-day", "10", "--alerts-a-day", "5"]
    result = CliRunner().invoke(app, ["evaluate", str(path), *options])
    assert "Alert F1 1.000" in " ".join(result.stdout.split())
    assert "For 5.0 alerts a day, set ZHENPING_ALERT_THRESHOLD=" in result.stdout
