"""Chooses labelled good-star reviews near the line between remark and complaint, to read again.

python training/shipped/pick_again.py LABELLED FOLDER

LABELLED is prepare.py's labelled.jsonl. It also writes examples of where `complaints/train` draws
that line, for the second reader to follow.
"""

import argparse
import json
from pathlib import Path

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

from zhenping_training.data.noise import character_ngrams

PER_SHEET = 400


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()

    rows = [json.loads(line) for line in args.labelled.read_text("utf-8").splitlines()]
    rows = [row for row in rows if "weight" in row]
    levels = np.array([row["level"] for row in rows])
    public = np.array(["quote" in row for row in rows])
    good = np.array([r.get("rating", 0) >= 4 or r.get("sentiment") == "positive" for r in rows])
    short = np.array([len(row["text"]) <= 45 for row in rows])
    features = character_ngrams().fit_transform(row["text"] for row in rows)
    svm = LinearSVC(C=0.3, tol=0.05, dual=True, random_state=0)
    complains = np.isin(levels, ("complaint", "urgent"))
    margins = cross_val_predict(svm, features, complains, cv=5, method="decision_function")

    def highest(count: int, among: np.ndarray, sign: int = 1) -> list[int]:
        found = np.flatnonzero(among & good)
        return list(map(int, found[np.argsort(-sign * margins[found])[:count]]))

    rng = np.random.default_rng(0)
    remarks, complaints = levels == "remark", levels == "complaint"
    chosen = highest(5600, remarks & ~public) + highest(400, complaints & ~public, -1)
    texts = [rows[at]["text"] for at in rng.permutation(chosen)]
    args.folder.mkdir(parents=True, exist_ok=True)
    for sheet, at in enumerate(range(0, len(texts), PER_SHEET)):
        page = json.dumps(texts[at : at + PER_SHEET], ensure_ascii=False)
        (args.folder / f"{sheet:03}.json").write_text(page, "utf-8")
    shown = highest(330, complaints & public & short, -1) + highest(330, remarks & public & short)
    lines = (f"{rows[at]['level']}\t{rows[at]['text']}\n" for at in rng.permutation(shown))
    (args.folder / "examples.txt").write_text("".join(lines), "utf-8")


if __name__ == "__main__":
    main()
