"""Joins the public sets with labels.tsv into the files that the shipped model is trained on.

python training/shipped/prepare.py DATA FOLDER [--without SET]

It writes labelled.jsonl and teacher_dev.jsonl for the teacher, and others.jsonl and dev.jsonl too.
"""

import argparse
import csv
import gzip
import json
import re
from pathlib import Path

from categories import Row, category_of, of_other_goods

from zhenping.evidence import CLAUSE
from zhenping_schemas.complaints import LEVELS
from zhenping_training.data.labelled import LabelledOpinion, text_hash

SHOP_SETS = ("shopping", "takeaway", "jd_stars", "jd21")
SETS = (*SHOP_SETS, "mixed_goods", "aspects", "clauses")
# pick.py passes over longer ones.
LONGEST_PICKED = 300
# Alerts are on good stars. The other labelled reviews are more, and their anger is easy to read.
GOOD_WEIGHT, OTHER_WEIGHT = 2.0, 0.5
# The teacher must see plain praise too, but has no time for all of it.
ONE_PLAIN_IN = 9
NEGATION = re.compile(r"[不没无未别]")
DEGREE = re.compile(r"(?:[也还都就真]|很|挺|蛮|非常|特别|比较|十分|超级?|真的)*$")
NEAR = 6


def read(data: Path, name: str, split: str) -> list[Row]:
    with gzip.open(data / name / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def clause_at(text: str, at: int) -> tuple[int, int]:
    return next((m.span() for m in CLAUSE.finditer(text) if m.end() > at), (at, at))


def from_terms(row: Row) -> list[Row] | None:
    """`mixed_goods` names words, not places, and its labellers often dropped a negation."""
    text, found = row["text"], list[Row]()
    for term in row["terms"]:
        places = [m.span() for m in re.finditer(re.escape(term["opinion"]), text)]
        if not places:
            continue
        subject = term["subject"] or ""
        with_subject = [p for p in places if subject in text[max(0, p[0] - NEAR - 4) : p[0]]]
        for start, end in (with_subject or places)[: 1 if subject else None]:
            clause, _ = clause_at(text, start)
            before = text[max(clause, start - 4) : start]
            if term["sentiment"] == "positive" and NEGATION.search(before):
                continue
            at = text.rfind(subject, max(clause, start - NEAR - len(subject)), start)
            degree = DEGREE.search(before)
            start = at if subject and at >= 0 else start - len(degree[0] if degree else "")
            found.append({"sentiment": term["sentiment"], "span": [start, end]})
    joined: list[Row] = []
    for opinion in sorted(found, key=lambda each: each["span"]):
        last = joined[-1] if joined else None
        if (
            last
            and last["span"][1] >= opinion["span"][0]
            and last["sentiment"] == opinion["sentiment"]
        ):
            last["span"][1] = max(last["span"][1], opinion["span"][1])
        else:
            joined.append(opinion)
    return joined or None


def as_statements(row: Row) -> list[Row]:
    """Where `aspects` marks a noun and no opinion, its clause is the statement."""
    opinions = []
    for given in row["opinions"]:
        span = LabelledOpinion.model_validate(given).span
        if span and not given["opinion"]:
            start, end = clause_at(row["text"], span[0])
            span = (max(start, span[0] - NEAR), min(end, span[1] + NEAR))
        opinions.append({"aspect": given["aspect"], "sentiment": given["sentiment"], "span": span})
    return opinions


def own_labels() -> dict[str, Row]:
    labels = {}
    with (Path(__file__).parent / "labels.tsv").open(encoding="utf-8") as file:
        for line in csv.DictReader(file, delimiter="\t"):
            parts = [each.partition(":") for each in line["problems"].split()]
            problems = [
                {"topic": topic, "sentiment": "negative", "span": [*map(int, span.split("-"))]}
                for topic, _, span in parts
                if span
            ]
            labels[line["digest"]] = {
                "level": LEVELS[int(line["level"])],
                "topics": list(dict.fromkeys(topic for topic, _, _ in parts)),
                "problems": problems if len(problems) == len(parts) else None,
            }
    return labels


def has_good_stars(row: Row) -> bool:
    return bool(row.get("rating", 0) >= 4 or row.get("sentiment") == "positive")


def unsuspected(name: str, row: Row) -> bool:
    """Good stars, and passed over by both models that picked the reviews to label."""
    goods = name in SHOP_SETS and row.get("category") not in ("hotel", "books")
    return has_good_stars(row) and goods and len(row["text"]) <= LONGEST_PICKED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds SET/SPLIT.jsonl.gz")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--without", choices=SHOP_SETS, help="leave this set out")
    args = parser.parse_args()

    def levels(split: str) -> dict[str, Row]:
        return {
            text_hash(row["text"]): {name: row[name] for name in ("level", "topics", "quote")}
            for row in read(args.data, "complaints", split)
        }

    labels = levels("train") | own_labels()
    files: dict[str, list[Row]] = {"labelled": [], "others": [], "dev": []}
    for name in (name for name in SETS if name != args.without):
        for row in read(args.data, name, "train"):
            own: Row = {key: row[key] for key in ("text", "rating", "sentiment") if key in row}
            if has_good_stars(row):
                own.setdefault("rating", 5)
            own["category"] = category_of(name, row)
            if name in ("aspects", "mixed_goods"):
                own["opinions"] = as_statements(row) if name == "aspects" else from_terms(row)
            if label := labels.get(text_hash(row["text"])):
                weight = GOOD_WEIGHT if has_good_stars(row) else OTHER_WEIGHT
                files["labelled"].append(own | label | {"weight": weight})
            elif unsuspected(name, row):
                taught = int(text_hash(row["text"]), 16) % ONE_PLAIN_IN == 1
                files["labelled" if taught else "others"].append(own | {"level": "none"})
            else:
                files["others"].append(own)
        if name in SHOP_SETS:
            dev_labels = levels("dev")
            files["dev"] += [
                {key: row[key] for key in ("text", "rating", "sentiment") if key in row}
                | dev_labels.get(text_hash(row["text"]), {})
                for row in read(args.data, name, "dev")
            ]
    files["others"] += list(of_other_goods(files["others"]))
    files["teacher_dev"] = [row for row in files["dev"] if "level" in row]
    args.folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        (args.folder / f"{name}.jsonl").write_text(lines, "utf-8")
        print(f"{name}: {len(rows):,}")


if __name__ == "__main__":
    main()
