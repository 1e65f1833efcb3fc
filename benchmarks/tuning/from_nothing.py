"""`train` on one shop's stars alone, against a linear SVM, on goods that neither has seen.

python benchmarks/tuning/from_nothing.py DATA [--split dev]

The shop is three kinds of goods of `jd21`.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from curve import rows, scorer_of
from rich.progress import Progress
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from zhenping_training.data.labelled import LabelledReview
from zhenping_training.data.noise import character_ngrams
from zhenping_training.evaluation.figures import polar
from zhenping_training.evaluation.levels import Levels, judged
from zhenping_training.recipes import Options
from zhenping_training.train import train

SHOP = ("吹风机", "无线耳机", "智能手表")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    args = parser.parse_args()

    def reviews(name: str, split: str, of_shop: bool = False) -> list[LabelledReview]:
        own = (r for r in rows(args.data, name, split) if (r.get("product_id") in SHOP) == of_shop)
        return [LabelledReview(**row) for row in own]

    shop = reviews("jd21", "train", of_shop=True)
    svm = make_pipeline(character_ngrams(), LinearSVC(C=0.5, random_state=0))
    svm.fit([r.text for r in shop], [r.complains for r in shop])
    with TemporaryDirectory() as folder, Progress(disable=True) as progress:
        scorer = scorer_of(train("default", shop, (), Options(), Path(folder), progress))

    print(f"Trained on {len(shop):,} reviews.\n| | train | SVM |")
    for name in ("jd_stars", "jd21", "shopping"):
        test = [review for review in reviews(name, args.split) if review.is_polar]
        negative, _, right = polar(judged(scorer, test))
        theirs = np.mean(svm.predict([r.text for r in test]) == negative)
        print(f"| {name}: accuracy | {right.mean():.1%} | {theirs:.1%} |")
    test = reviews("complaints", args.split)
    ours, theirs = (
        average_precision_score([r.complains for r in test], scores)
        for scores in (
            Levels.of(judged(scorer, test)).p_complaint,
            svm.decision_function([r.text for r in test]),
        )
    )
    print(f"| complaints: average precision | {ours:.2f} | {theirs:.2f} |")


if __name__ == "__main__":
    main()
