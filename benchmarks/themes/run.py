"""Prints the figures of docs/themes.md.

python -m benchmarks.themes.run DATA [--model BUNDLE]
"""

import argparse
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.themes.sample import KEPT_OUT, digest, rows, sample
from zhenping import Review, Scorer
from zhenping.opinions import Record
from zhenping.themes.survey import Survey

NO_FAULT, NO_THEME = "x", "-"
# Its reviews are about many goods, so it has no top five.
MIXED = "remarks"
# The labels were written before any proposal. These are their names for the same things.
LABELLED_AS = {"脏": "卫生", "房间小": "大小", "前台": "服务态度"} | dict.fromkeys(
    ("旧", "房间旧", "卫生间", "窗户", "大堂", "地毯", "电梯"), "设施"
)


def read_labels() -> dict[str, set[str]]:
    lines = Path(__file__).with_name("labels.tsv").read_text("utf-8").splitlines()[2:]
    return {key: set(themes.split()) for _, key, themes in (line.split("\t") for line in lines)}


def as_reviews(texts: list[str]) -> list[Review]:
    return [Review(review_id=str(number), text=text) for number, text in enumerate(texts)]


def faults(scorer: Scorer, texts: list[str]) -> list[list[str | None]]:
    """The theme of each negative opinion of each text."""
    return [
        [opinion["theme"] for opinion in verdict["opinions"] if opinion["sentiment"] == "negative"]
        for verdict in scorer.score_records(as_reviews(texts))
    ]


def accuracy(name: str, given: list[list[str | None]], labels: list[set[str]]) -> None:
    pairs = [(own, true) for own, true in zip(given, labels, strict=True) if NO_FAULT not in true]
    opinions = [theme for own, _ in pairs for theme in own]
    right = sum(len(true.intersection(own)) for own, true in pairs)
    shares = (
        sum(any(own) for own, _ in pairs) / len(pairs),
        sum(map(bool, opinions)) / len(opinions),
        right / sum(len(set(own) - {None}) for own, _ in pairs),
        right / sum(len(true - {NO_THEME}) for _, true in pairs),
    )
    print(f"| {name} | {len(pairs):,} |", " | ".join(f"{share:.1%}" for share in shares), "|")


def top_five(name: str, given: list[list[str | None]], labels: list[set[str]]) -> None:
    """A theme that ties for the labels' fifth place counts as one of their five."""
    ours = Counter(theme for own in given for theme in sorted({*filter(None, own)})).most_common(5)
    counts = Counter(theme for true in labels for theme in sorted(true - {NO_FAULT, NO_THEME}))
    theirs = counts.most_common(5)
    same = sum(counts[theme] >= theirs[-1][1] for theme, _ in ours)
    lists = (" ".join(f"{theme} {count}" for theme, count in top) for top in (ours, theirs))
    print(f"| {name} |", " | ".join(lists), f"| {same} |")


def with_proposals(scorer: Scorer, model: Path | None, texts: list[str]) -> Scorer:
    """A scorer that has accepted every theme that these texts lead to."""
    survey = Survey(scorer.themes)
    survey.add(scorer.score_records(as_reviews(texts)))
    proposals = survey.proposals(10)
    print("Proposed:", *(f"{each.name} {each.complaints}" for each in proposals))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "themes.toml")
        file.write_text("\n".join(each.as_toml() for each in proposals), "utf-8")
        return Scorer(model, themes=file)


def added_time(scorer: Scorer, texts: list[str], batch: int) -> None:
    """Timed inside scoring, as a second pass over the same opinions would find them cached."""
    reviews, assign, assigning = as_reviews(texts), scorer.themes.assign, 0.0

    def timed(records: Sequence[Record]) -> None:
        nonlocal assigning
        assigning -= time.process_time()
        assign(records)
        assigning += time.process_time()

    before = time.process_time()
    with patch.object(scorer.themes, "assign", timed):
        for start in range(0, len(reviews), batch):
            scorer.score_records(reviews[start : start + batch])
    alone, each = time.process_time() - before - assigning, 1e6 / len(reviews)
    print(
        f"In batches of {batch}, themes add {assigning * each:.1f} µs to {alone * each:.1f}:",
        f"{assigning / alone:.1%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    scorer, known = Scorer(arguments.model), read_labels()
    texts = sample(arguments.data)
    labels = {kind: [known[digest(text)] for text in own] for kind, own in texts.items()}
    given = {kind: faults(scorer, own) for kind, own in texts.items()}
    covered = [kind for kind in texts if kind != KEPT_OUT]

    print("| Goods | Reviews | With a theme | Opinions with one | Right | Found |")
    for kind in covered:
        accuracy(kind, given[kind], labels[kind])
    accuracy(
        "all",
        [own for kind in covered for own in given[kind]],
        [true for kind in covered for true in labels[kind]],
    )
    print("\n| Goods | Top five | Top five of the labels | The same |")
    for kind in texts:
        if kind != MIXED:
            top_five(kind, given[kind], labels[kind])

    train = rows(arguments.data, "shopping", "train")
    own = [row["text"] for row in train if row["category"] == KEPT_OUT]
    accepted = faults(with_proposals(scorer, arguments.model, own), texts[KEPT_OUT])
    accepted = [[theme and LABELLED_AS.get(theme, theme) for theme in own] for own in accepted]
    accuracy(f"{KEPT_OUT}, with proposals", accepted, labels[KEPT_OUT])
    top_five(f"{KEPT_OUT}, with proposals", accepted, labels[KEPT_OUT])
    shuffled = sorted((row["text"] for row in train), key=digest)
    added_time(scorer, shuffled[:20_000], 500)
    added_time(scorer, shuffled[20_000:22_000], 1)


if __name__ == "__main__":
    main()
