"""Prints the model card's figures for a bundle, beside a linear SVM trained on the same sets.

python benchmarks/accuracy/run.py DATA [--model BUNDLE] [--split dev] [--left-out SET]
"""

import argparse
import csv
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from zhenping import Scorer
from zhenping.arrays import Floats
from zhenping_cli.labels import read_labelled
from zhenping_training.data.labelled import LabelledReview, corrected, read_hashes
from zhenping_training.data.noise import character_ngrams
from zhenping_training.evaluation.alerts import COMPLAINT_RATE, alert_curve
from zhenping_training.evaluation.figures import evaluate

HERE = Path(__file__).parent
SHOP_SETS = ("shopping", "takeaway", "jd_stars", "jd21")

Svm = Callable[[Sequence[LabelledReview]], Floats]


def polar(reviews: Sequence[LabelledReview]) -> list[LabelledReview]:
    return [review for review in reviews if review.is_polar]


def complains(reviews: Sequence[LabelledReview]) -> np.ndarray:
    return np.array([review.sentiment == "negative" for review in reviews])


def train_svm(reviews: Sequence[LabelledReview]) -> Svm:
    svm = make_pipeline(character_ngrams(), LinearSVC(C=0.5, random_state=0))
    svm.fit([review.text for review in reviews], complains(reviews))
    return lambda reviews: svm.decision_function([review.text for review in reviews])


def row(name: str, ours: float, peer: float | None = None) -> None:
    print(f"| {name} | {ours:.3f} | {'' if peer is None else f'{peer:.3f}'} |")


def sentiment_row(name: str, scorer: Scorer, svm: Svm, reviews: list[LabelledReview]) -> None:
    figures = evaluate(scorer, reviews, COMPLAINT_RATE).sentiment
    assert figures
    row(name, figures.accuracy, float(np.mean((svm(reviews) > 0) == complains(reviews))))


def alert_rows(name: str, scorer: Scorer, svm: Svm, reviews: list[LabelledReview]) -> None:
    alerts = evaluate(scorer, reviews, COMPLAINT_RATE).alerts
    assert alerts
    row(f"Alert precision, {name}", alerts.precision)
    row(f"Alert recall, {name}", alerts.recall)
    peer = alert_curve(complains(reviews), svm(reviews))
    row(f"Recall at precision 0.9, {name}", alerts.curve.recall_at(0.9), peer.recall_at(0.9))


def opinion_rows(name: str, scorer: Scorer, path: Path) -> None:
    opinions = evaluate(scorer, read_labelled([path]), COMPLAINT_RATE).opinions
    assert opinions
    row(f"Opinion F1, {name}", opinions.f1)
    row(f"Negative opinion F1, {name}", opinions.f1_negative)
    row(f"Span overlap F1, {name}", opinions.span_f1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--left-out", choices=SHOP_SETS, help="a set that the bundle never saw")
    args = parser.parse_args()

    def read(name: str, split: str) -> list[LabelledReview]:
        return polar(read_labelled([args.data / name / f"{split}.jsonl.gz"]))

    scorer = Scorer(args.model)
    seen = [name for name in (*SHOP_SETS, "clauses") if name != args.left_out]
    svm = train_svm([review for name in seen for review in read(name, "train")])
    shops = {name: read(name, args.split) for name in SHOP_SETS}

    print(f"| Measure | {scorer.model} | SVM |\n| --- | --- | --- |")
    pooled = [review for reviews in shops.values() for review in reviews]
    hashes = read_hashes(HERE / "mislabelled.txt")
    alert_rows("corrected labels", scorer, svm, corrected(pooled, hashes))
    alert_rows("labels as given", scorer, svm, pooled)
    for name, reviews in shops.items():
        sentiment_row(f"Sentiment accuracy, `{name}`", scorer, svm, reviews)
    books = read("books_zh", args.split)
    sentiment_row("Sentiment accuracy, `books_zh`, which neither saw", scorer, svm, books)
    shopping = evaluate(scorer, shops["shopping"], COMPLAINT_RATE)
    assert shopping.category and shopping.sentiment
    row("Calibration error, `shopping`", shopping.sentiment.calibration_error)
    row("Category accuracy, `shopping`", shopping.category.accuracy)
    opinion_rows("`aspects`", scorer, args.data / "aspects" / f"{args.split}.jsonl.gz")
    opinion_rows("other goods", scorer, HERE / "opinions_other_goods.jsonl")

    with (HERE / f"sentences_{args.split}.tsv").open(encoding="utf-8") as file:
        sentences = sorted(csv.DictReader(file, delimiter="\t"), key=lambda line: line["kind"])
    sentiment_row("Hard sentences", scorer, svm, [LabelledReview(**line) for line in sentences])
    for kind, lines in groupby(sentences, lambda line: line["kind"]):
        sentiment_row(f"… {kind}", scorer, svm, [LabelledReview(**line) for line in lines])


if __name__ == "__main__":
    main()
