"""Model-written samples of what star ratings teach badly: bare facts, slang, sarcasm and turns."""

import csv
import re
from pathlib import Path

import numpy as np

from zhenping_schemas.complaints import LEVELS, TOPICS, Level
from zhenping_training.data.examples import Example, as_example
from zhenping_training.data.labelled import LabelledReview

_FOLDER = Path(__file__).parent / "written"
# An opinion inside a text, with its aspect or its topic, such as {logistics+第二天就到了}.
_MARK = re.compile(r"\{([a-z]+)([-+=])([^{}]+)\}")
_SIGNS = {"+": "positive", "-": "negative", "=": "neutral"}
# These open a review and judge nothing, so they have no sentiment of their own.
_OPENINGS = ("worry", "excuse")
# Samples with a level are few, and were written for what real reviews teach worst.
_WEIGHT = 3.0
_REMARKS = ("reservation", "small_reservation")
_COMPLAINTS = ("praise_then_complaint", "worry_confirmed", "rhetorical")


def written_samples() -> list[Example]:
    return [
        _example(row)
        for path in sorted(_FOLDER.glob("*.tsv"))
        for row in csv.DictReader(
            path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
        )
    ]


def _example(row: dict[str, str]) -> Example:
    text, kind = _MARK.sub(r"\3", row["text"]), row["kind"]
    if kind in _OPENINGS:
        review = LabelledReview(text=text, level="none", opinions=[])
        return as_example(review, kind=kind)
    opinions: list[dict[str, object]] = []
    for mark in _MARK.finditer(row["text"]):
        start = len(_MARK.sub(r"\3", row["text"][: mark.start()]))
        about = "topic" if mark[1] in TOPICS else "aspect"
        span = (start, start + len(mark[3]))
        opinions.append({about: mark[1], "sentiment": _SIGNS[mark[2]], "span": span})
    if "level" in row:
        review = _with_level(text, LEVELS[int(row["level"])], opinions)
        # These were written as a buyer who gives good stars would put it.
        return as_example(review, kind=kind)._replace(good_stars=True)
    if row["aspect"]:
        opinions.append({**row, "span": (0, len(text))})
    review = LabelledReview.model_validate({**row, "text": text, "opinions": opinions or None})
    return _level_from_kind(as_example(review, kind=kind))


def _with_level(text: str, level: Level, opinions: list[dict[str, object]]) -> LabelledReview:
    """Such a sample marks its problems, and no praise."""
    sentiment = {"none": "positive", "remark": None}.get(level, "negative")
    topics = [opinion["topic"] for opinion in opinions]
    return LabelledReview.model_validate(
        {
            "text": text,
            "weight": _WEIGHT,
            "level": level,
            "sentiment": sentiment,
            "topics": topics,
            "problems": opinions,
        }
    )


def _level_from_kind(example: Example) -> Example:
    """These samples have a sentiment. It tells whether there is a fault, but seldom how bad."""
    if example.kind in _REMARKS:
        # Alone, a small reservation is all that the buyer says: negative, yet no case for staff.
        negative = 0.65 if example.kind == "reservation" else example.negative
        return example._replace(negative=negative, remark=1.0, complaint=0.0, urgent=0.0)
    if example.negative == 1:
        return example._replace(remark=1.0, complaint=1.0 if example.kind in _COMPLAINTS else None)
    if example.negative == 0 and not example.problems:
        topics = np.zeros(len(TOPICS), np.float32)
        return example._replace(remark=0.0, complaint=0.0, urgent=0.0, topics=topics, problems=())
    return example._replace(complaint=0.0, urgent=0.0)
