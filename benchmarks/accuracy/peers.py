"""F1 of the alert against reviews a second, for the shipped model and its peers. Draws the chart.

scripts/uv run --with snownlp python -m benchmarks.accuracy.peers DATA FOLDER

FOLDER is where training/shipped/build ran. Each peer's threshold is the best on `dev`.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from sklearn.metrics import average_precision_score, f1_score, precision_recall_curve
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from snownlp import SnowNLP

from zhenping import Review, Scorer
from zhenping.arrays import Floats
from zhenping.graph import COMPLAINT
from zhenping.reader import Reader
from zhenping_cli.labels import read_labelled
from zhenping_export.trained import load_trained
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.data.noise import character_ngrams
from zhenping_training.distillation.distil import graph_of

OURS = "zhenping"
Score = Callable[[list[str]], Floats]


class Result(NamedTuple):
    f1: float
    average_precision: float
    per_second: float


def measured(score: Score, threshold: float, test: Sequence[LabelledReview]) -> Result:
    """By CPU time, so that a peer with several threads is counted on one core too."""
    truth, started = [review.complains for review in test], time.process_time()
    scores = np.nan_to_num(score([review.text for review in test]))
    per_second = len(test) / (time.process_time() - started)
    f1 = f1_score(truth, scores >= threshold)
    return Result(f1, average_precision_score(truth, scores), per_second)


def best_on(dev: Sequence[LabelledReview], score: Score) -> float:
    scores = score([review.text for review in dev])
    precision, recall, cuts = precision_recall_curve([r.complains for r in dev], scores)
    return float(cuts[np.argmax(precision * recall / (precision + recall + 1e-12))])


def svm(labelled: Path) -> Score:
    reviews = read_labelled([labelled])
    model = make_pipeline(character_ngrams(), LinearSVC(C=0.3, random_state=0))
    weights = [review.weight or 1 for review in reviews]
    texts, complains = [r.text for r in reviews], [r.complains for r in reviews]
    return model.fit(texts, complains, linearsvc__sample_weight=weights).decision_function


def snownlp(texts: list[str]) -> Floats:
    return np.array([1 - SnowNLP(text).sentiments for text in texts])


def bert(folder: Path, test: Sequence[LabelledReview]) -> Result:
    teacher = load_trained(folder)
    # An empty folder, so that no text's vectors are stored already.
    with TemporaryDirectory() as empty:
        reader = Reader(teacher.spec, graph_of(teacher, Path(empty)), 8192)
        reader.read(["还不错"])
        threshold = teacher.spec.settings.thresholds.alert
        return measured(lambda texts: reader.read(texts).p_levels[:, COMPLAINT], threshold, test)


def ours(test: Sequence[LabelledReview]) -> Result:
    scorer = Scorer()

    def whole_verdicts(texts: list[str]) -> Floats:
        verdicts = scorer.score_records([Review(review_id="r", text=text) for text in texts])
        return np.array([verdict["p_complaint"] or 0 for verdict in verdicts])

    return measured(whole_verdicts, scorer.threshold, test)


def draw(results: dict[str, Result], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, result in results.items():
        place = result.per_second, result.f1
        axes.scatter(*place, s=70, color="#b5362c" if name == OURS else "#8a8f98")
        beside = 0, 9 if name == OURS else -17
        axes.annotate(name, place, beside, textcoords="offset points", ha="center")
    axes.set(xscale="log", xlim=(20, 80_000), ylim=(0, 1))
    axes.set(xlabel="Reviews a second on one core", ylabel="F1 of the alert")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.grid(color="#e6e6e6")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    with rc_context({"svg.hashsalt": "zhenping", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chart", type=Path, default=Path(__file__).parents[2] / "docs/peers.svg")
    args = parser.parse_args()

    dev, test = (read_labelled([args.data / f"complaints/{s}.jsonl.gz"]) for s in ("dev", "test"))
    results = {OURS: ours(test), "BERT": bert(args.folder / "teacher", test)}
    peers = {"Linear SVM": svm(args.folder / "data/labelled.jsonl"), "SnowNLP": snownlp}
    results |= {name: measured(score, best_on(dev, score), test) for name, score in peers.items()}
    print("| Model | F1 | Average precision | Reviews a second |\n| --- | ---: | ---: | ---: |")
    for name, (f1, average_precision, per_second) in results.items():
        print(f"| {name} | {f1:.2f} | {average_precision:.2f} | {per_second:,.0f} |")
    draw(results, args.chart)


if __name__ == "__main__":
    main()
