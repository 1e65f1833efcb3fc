"""Chooses the training reviews whose labels would teach most, and writes them out to be read.

python training/shipped/pick.py DATA FOLDER [--model BUNDLE]
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from zhenping import Scorer
from zhenping.arrays import Bools, Floats

SETS = ("jd_stars", "jd21", "shopping", "takeaway", "mixed_goods", "aspects")
LONGEST = 300
PER_SHEET = 400


def read(data: Path, name: str) -> list[dict[str, Any]]:
    with gzip.open(data / name / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) | {"set": name} for line in lines]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/train.jsonl.gz")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=Path)
    args = parser.parse_args()

    labelled = read(args.data, "complaints")
    known = {row["text"] for row in labelled}
    rows = [
        row
        for name in SETS
        for row in read(args.data, name)
        if row["text"] not in known and 4 <= len(row["text"]) <= LONGEST
    ]
    texts = [row["text"] for row in rows]
    ngrams = TfidfVectorizer(analyzer="char", ngram_range=(1, 3), min_df=2, sublinear_tf=True)
    seen, unseen = ngrams.fit_transform(row["text"] for row in labelled), ngrams.transform(texts)

    def margin(*levels: str) -> Floats:
        svm = LinearSVC(C=0.5, random_state=0).fit(seen, [r["level"] in levels for r in labelled])
        return np.asarray(svm.decision_function(unseen))

    complaint, urgent = margin("complaint", "urgent"), margin("urgent")
    fault = margin("remark", "complaint", "urgent")
    negative = np.array([verdict.p_negative or 0 for verdict in Scorer(args.model).score(texts)])
    # Either model's suspicion is enough, so the reviews on which they disagree come in too.
    suspicion = np.max([rankdata(scores) for scores in (complaint, fault, negative)], axis=0)

    sets = np.array([row["set"] for row in rows])
    starred = ~np.isin(sets, ("mixed_goods", "aspects"))
    good = np.array([r.get("rating", 0) >= 4 or r.get("sentiment") == "positive" for r in rows])
    bad = starred & ~good
    goods = np.array([row.get("category") not in ("hotel", "books") for row in rows])
    long = np.array([len(text) > 100 for text in texts])
    rng = np.random.default_rng(0)
    chance = rng.random(len(rows))
    taken = np.zeros(len(rows), bool)

    def take(count: int, among: Bools, scores: Floats) -> None:
        left = np.flatnonzero(among & ~taken)
        taken[left[np.argsort(-scores[left])[:count]]] = True

    take(17_000, good & goods, suspicion)
    take(1_200, good & goods & long, suspicion)
    take(800, good & goods & (sets == "jd_stars"), suspicion)
    take(500, good & ~goods, suspicion)
    take(11_000, sets == "mixed_goods", suspicion)
    take(1_500, sets == "aspects", suspicion)
    take(3_500, bad & goods, urgent)
    # Low stars over a mild text come nearest to a polite buyer's complaint.
    take(8_000, bad & goods, -negative)
    take(5_000, bad & goods, -np.abs(complaint + 0.3))
    take(3_000, bad & goods, chance)
    take(500, bad & ~goods, chance)

    chosen = [texts[at] for at in rng.permutation(np.flatnonzero(taken))]
    args.folder.mkdir(parents=True, exist_ok=True)
    for sheet, at in enumerate(range(0, len(chosen), PER_SHEET)):
        page = json.dumps(chosen[at : at + PER_SHEET], ensure_ascii=False)
        (args.folder / f"{sheet:03}.json").write_text(page, "utf-8")
    print(f"{len(chosen)} reviews, {sum(map(len, chosen))} characters")


if __name__ == "__main__":
    main()
