"""Prints the model card's figures for a bundle.

python benchmarks/accuracy/run.py DATA [--model BUNDLE] [--split dev]
"""

import argparse
import csv
import gzip
import json
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from zhenping import Scorer
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.evaluation.figures import evaluate
from zhenping_training.evaluation.report import with_interval

HERE = Path(__file__).parent
SHOP_SETS = ("shopping", "takeaway", "jd_stars", "jd21")
PHONES = ("小米手机", "红米手机", "iPhone")
KNOWN_GOODS = (*PHONES, "平板电脑", "MacBook")

Row = dict[str, Any]


def row(name: str, value: float | str) -> None:
    print(f"| {name} | {value if isinstance(value, str) else f'{value:.3f}'} |")


def complaint_rows(scorer: Scorer, rows: list[Row]) -> None:
    def figures(source: str | None = None) -> dict[str, str]:
        own = [LabelledReview(**each) for each in rows if source in (None, each["source"])]
        levels = evaluate(scorer, own).levels
        assert levels
        return {name: with_interval(value) for name, value in levels.estimates.items()}

    for name, value in figures().items():
        row(name, value)
    for source in SHOP_SETS:
        own = figures(source)
        for name in ("Alert F1", "Average precision"):
            row(f"{name}, `{source}`", own[name])
    urgent = scorer.score(each["text"] for each in rows if each["level"] == "urgent")
    row("Levels of the urgent reviews", str(dict(Counter(verdict.level for verdict in urgent))))


def term_f1(scorer: Scorer, rows: list[Row]) -> float:
    """A term matches an opinion of its sentiment if either holds the words of the other."""
    rows = [each for each in rows if each["terms"]]
    found = given = right = recalled = 0
    for each, verdict in zip(rows, scorer.score(each["text"] for each in rows), strict=True):
        match = np.array(
            [
                [
                    term["sentiment"] == opinion.sentiment
                    and (term["opinion"] in opinion.words or opinion.words in term["opinion"])
                    for opinion in verdict.opinions
                ]
                for term in each["terms"]
            ],
            bool,
        )
        given, found = given + match.shape[0], found + match.shape[1]
        recalled, right = recalled + match.any(axis=1).sum(), right + match.any(axis=0).sum()
    return 2 / (found / right + given / recalled)


def category_rows(scorer: Scorer, jd_stars: list[Row], jd21: list[Row]) -> None:
    phones = [each for each in jd_stars if not each["product_id"].isdecimal()]
    phones += [each for each in jd21 if each["product_id"] in PHONES]
    given = [v.category for v in scorer.score(each["text"] for each in phones) if v.category]
    row("Phones: given a category", len(given) / len(phones))
    row("Phones: right, of those", given.count("phone") / len(given))
    others = scorer.score(each["text"] for each in jd21 if each["product_id"] not in KNOWN_GOODS)
    row("Other goods: null", np.mean([verdict.category is None for verdict in others]))


def sentences(name: str) -> list[dict[str, str]]:
    with (HERE / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def alert_sentence_rows(scorer: Scorer, lines: list[dict[str, str]]) -> None:
    wanted = {"urgent": {"urgent"}, "alert": {"urgent", "fake_positive"}, "quiet": {None}}
    verdicts = scorer.score({"text": line["text"], "rating": 5} for line in lines)
    wrong = [
        a["kind"] for a, b in zip(lines, verdicts, strict=True) if b.alert not in wanted[a["want"]]
    ]
    row("Alert sentences", f"{len(lines) - len(wrong)} of {len(lines)}; wrong: {' '.join(wrong)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    args = parser.parse_args()

    def read(name: str) -> list[Row]:
        with gzip.open(args.data / name / f"{args.split}.jsonl.gz", "rt", encoding="utf-8") as file:
            return [json.loads(line) for line in file]

    def measured(rows: list[Row]) -> Any:
        return evaluate(scorer, [LabelledReview(**each) for each in rows])

    scorer = Scorer(args.model)
    print(f"| Measure | {scorer.model} |\n| --- | --- |")
    complaint_rows(scorer, read("complaints"))
    alert_sentence_rows(scorer, sentences(f"alerts_{args.split}.tsv"))

    results = {name: measured(read(name)) for name in (*SHOP_SETS, "books_zh")}
    results["hard sentences"] = measured(sentences(f"sentences_{args.split}.tsv"))
    for name, result in results.items():
        row(f"Sentiment accuracy, {name}", result.sentiment.accuracy)
    row("Category accuracy, shopping", results["shopping"].category.accuracy)
    category_rows(scorer, read("jd_stars"), read("jd21"))

    opinions = measured(read("aspects")).opinions
    row("F1 of (aspect, sentiment), aspects", opinions.f1)
    row("The same, negative", opinions.f1_negative)
    row("F1 of (opinion, sentiment), mixed_goods", term_f1(scorer, read("mixed_goods")))


if __name__ == "__main__":
    main()
