"""What labels gain on goods that the starting model never saw: picked ones against random ones.

python benchmarks/tuning/curve.py DATA LABELLED BUNDLE [--split dev]

BUNDLE must never have seen `takeaway`. That of docs/own-model.md is FOLDER/bundle after:

    training/shipped/build DATA FOLDER --without takeaway

LABELLED is the labelled.jsonl that prepare.py writes with no set left out. takeaway.tsv has
model-labelled levels for the other well-rated `takeaway` training reviews, by their text's digest.

2,400 of those are the pool to pick from. The others test, with the `takeaway` reviews of the
`complaints` test split. On dev, a quarter of the pool stands in for them. What the model knew is
measured on the rest of that split, and on `shopping` and `aspects`.
"""

import argparse
import csv
import gzip
import json
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from rich.progress import Progress

from zhenping import Review, Scorer
from zhenping.bundle import Bundle
from zhenping_export.conversion import to_onnx
from zhenping_export.trained import TrainedModel
from zhenping_schemas.complaints import LEVELS
from zhenping_training.data.labelled import LabelledReview, text_hash
from zhenping_training.evaluation.figures import evaluate
from zhenping_training.evaluation.intervals import difference, estimates
from zhenping_training.evaluation.levels import judged, level_measures
from zhenping_training.evaluation.report import with_interval
from zhenping_training.labelling.picking import pick
from zhenping_training.recipes import Options
from zhenping_training.tuning.shop_data import Given, sift
from zhenping_training.tuning.starting import Start
from zhenping_training.tuning.tune import tuned

POOL, DEV_POOL = 2400, 1800
SHOWN = ("Average precision", "Alert F1", "At least a remark: F1", "Topic F1")
Reviews = Sequence[LabelledReview]


def rows(data: Path, name: str, split: str) -> list[dict]:
    with gzip.open(data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def takeaway(data: Path, labelled: Path) -> list[LabelledReview]:
    """With a level, topics and at most a quote, as `zhenping label` gets them."""
    with (Path(__file__).parent / "takeaway.tsv").open(encoding="utf-8") as file:
        labels = {
            line["digest"]: {"level": LEVELS[int(line["level"])], "topics": line["topics"].split()}
            for line in csv.DictReader(file, delimiter="\t")
        }
    for row in map(json.loads, labelled.read_text("utf-8").splitlines()):
        # The others were never read, and are only presumed to have no fault.
        if "topics" in row:
            labels[text_hash(row["text"])] = {"level": row["level"], "topics": row["topics"]}
    good = [
        row["text"] for row in rows(data, "takeaway", "train") if row["sentiment"] == "positive"
    ]
    return [LabelledReview(text=t, **labels[text_hash(t)]) for t in sorted(good, key=text_hash)]


def chosen(pool: Reviews, how: str, count: int, old: Scorer) -> Reviews:
    """The pool is in the order of a hash, so its first reviews are random ones."""
    if how == "random":
        return pool[:count]
    verdicts = old.score_records([Review(review_id=at, text=r.text) for at, r in enumerate(pool)])
    return [pool[int(verdict["review_id"])] for verdict in pick(verdicts, count, 0).teach]


def scorer_of(model: TrainedModel) -> Scorer:
    return Scorer(Bundle("trained", model.spec, to_onnx(model.network).SerializeToString()))


def trained(start: Start, labels: Reviews, test: Reviews) -> Scorer:
    old = start.bundle.spec
    data = sift(Given(labels, test=test), old.cleaning, old.settings.categories)
    with TemporaryDirectory() as folder, Progress(disable=True) as progress:
        return scorer_of(tuned(start, data, Options(), Path(folder), progress))


def knowledge(scorer: Scorer, goods: Reviews, shopping: Reviews, aspects: Reviews) -> list[float]:
    levels, known = level_measures(judged(scorer, goods)), evaluate(scorer, shopping)
    opinions = evaluate(scorer, aspects).opinions
    assert known.sentiment and known.category and opinions
    own = [levels[name](np.ones(len(goods))) for name in SHOWN]
    return [*own, known.sentiment.accuracy, known.category.accuracy, opinions.f1]


def splits(data: Path, labelled: Path, split: str) -> tuple[Reviews, Reviews, list[Reviews]]:
    """The pool, the test, and the sets that `knowledge` takes."""
    reviews, complaints = takeaway(data, labelled), rows(data, "complaints", split)
    size, end = (POOL, None) if split == "test" else (DEV_POOL, POOL)
    more = [LabelledReview(**row) for row in complaints if row["source"] == "takeaway"]
    known = (
        [row for row in complaints if row["source"] != "takeaway"],
        *(rows(data, name, split) for name in ("shopping", "aspects")),
    )
    return (
        reviews[:size],
        reviews[size:end] + more,
        [[LabelledReview(**row) for row in own] for own in known],
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("labelled", type=Path)
    parser.add_argument("bundle", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--sizes", type=int, nargs="+", default=(250, 500, 1000, 2000))
    args = parser.parse_args()

    pool, test, known = splits(args.data, args.labelled, args.split)
    start = Start.read(args.bundle)
    old = Scorer(start.bundle)
    results = {}

    def show(name: str, scorer: Scorer, since: float) -> None:
        seconds = time.process_time() - since
        results[name] = measures = level_measures(judged(scorer, test))
        found = estimates({each: measures[each] for each in SHOWN}, len(test)).values()
        kept = " ".join(f"{figure:.3f}" for figure in knowledge(scorer, *known))
        cells = name, *map(with_interval, found), kept, f"{seconds:.0f}"
        print(f"| {' | '.join(cells)} |", flush=True)

    print(f"Tested on {len(test):,} reviews, of which {sum(r.complains for r in test)} complain.")
    print("Other goods: the same four, then sentiment, category and opinions.")
    print(f"| Labels | {' | '.join(SHOWN)} | Other goods | CPU seconds |")
    show("0", old, time.process_time())
    for count in args.sizes:
        for how in ("random", "picked"):
            labels, since = chosen(pool, how, count, old), time.process_time()
            show(f"{count} {how}", trained(start, labels, test), since)
    for count in args.sizes:
        for other in (f"{2 * count} random", f"{count} random", "0"):
            if other in results:
                gaps = {
                    n: difference(results[f"{count} picked"][n], results[other][n]) for n in SHOWN
                }
                found = (with_interval(gap, "+") for gap in estimates(gaps, len(test)).values())
                print(f"| {count} picked, less {other} | {' | '.join(found)} |")


if __name__ == "__main__":
    main()
