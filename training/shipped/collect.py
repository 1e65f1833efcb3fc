"""Turns the answers to pick.py's sheets into labels.tsv, which holds digests and no texts.

python training/shipped/collect.py SHEETS ANSWERS [--again SHEETS ANSWERS]
"""

import argparse
import json
import re
from collections import Counter
from pathlib import Path

from zhenping_schemas.complaints import TOPICS
from zhenping_training.data.labelled import text_hash

LINE = re.compile(r"(\d+) ([0-3]) ?(.*)")


def placed(problem: str, text: str, counts: Counter[str]) -> str | None:
    """topic:start-end, or the topic alone where the quote is not in the text."""
    topic, _, quote = problem.strip().partition(":")
    if topic not in TOPICS:
        counts["unknown topics"] += 1
        return None
    start = re.sub(r"\s", " ", text).find(quote) if quote else -1
    counts["quotes" if start >= 0 else "quotes not found"] += 1
    return f"{topic}:{start}-{start + len(quote)}" if start >= 0 else topic


def second_reading(sheets: Path, answers: Path) -> dict[str, str]:
    """The level of each text on pick_again.py's sheets."""
    levels: dict[str, str] = {}
    for path in sorted(answers.glob("*.txt")):
        texts = json.loads((sheets / f"{path.stem}.json").read_bytes())
        levels |= dict.fromkeys(texts, "1")
        complaints, urgent, _ = path.read_text("utf-8").strip().splitlines()
        for level, line in (("2", complaints), ("3", urgent)):
            levels |= {texts[int(number) - 1]: level for number in line.split()[1:]}
    return levels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sheets", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--again", type=Path, nargs=2, help="a second reading, which stands")
    args = parser.parse_args()
    again = second_reading(*args.again) if args.again else {}

    counts: Counter[str] = Counter()
    rows = []
    for path in sorted(args.answers.glob("*.txt")):
        texts = json.loads((args.sheets / f"{path.stem}.json").read_bytes())
        *lines, last = path.read_text("utf-8").strip().splitlines()
        if last != "end":
            raise SystemExit(f"{path} is unfinished.")
        answers = {int(m[1]): (m[2], m[3]) for m in map(LINE.fullmatch, lines) if m}
        for number, text in enumerate(texts, 1):
            level, given = answers.get(number, ("0", ""))
            found = [placed(each, text, counts) for each in given.split("|") if level != "0"]
            # With none of its quotes in the text, the line is likely meant for another review.
            if level != "0" and not any(each and ":" in each for each in found):
                counts["left out"] += 1
                continue
            if text in again:
                counts[f"read again: {level} to {again[text]}"] += 1
                level = again[text]
            counts[f"level {level}"] += 1
            rows.append(f"{text_hash(text)}\t{level}\t{' '.join(filter(None, found))}\n")
    labels = Path(__file__).parent / "labels.tsv"
    labels.write_text("digest\tlevel\tproblems\n" + "".join(sorted(rows)), "utf-8")
    print(dict(sorted(counts.items())))


if __name__ == "__main__":
    main()
