"""Reads files of labelled reviews, for training and evaluation."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from zhenping_files.reader import read_reviews
from zhenping_files.rows import FileError, ReviewRow
from zhenping_training.data.labelled import LabelledReview

_COLUMNS = {
    "sentiment": ("sentiment", "label", "情感", "情感倾向", "标签"),
    "category": ("category", "cat", "类别", "品类"),
    "level": ("level",),
    "topics": ("topics",),
    "quote": ("quote",),
    "opinions": ("opinions",),
    "problems": ("problems",),
}
_SENTIMENTS = {
    word: sentiment
    for sentiment, words in {
        "positive": ("pos", "1", "1.0", "好评", "正面", "积极"),
        "neutral": ("中评", "中性"),
        "negative": ("neg", "0", "0.0", "差评", "负面", "消极"),
    }.items()
    for word in (sentiment, *words)
}


def read_labelled(paths: Iterable[Path], options: Sequence[str] = ()) -> list[LabelledReview]:
    """A label that is not understood stops the reading: its neighbours may mean something else."""
    return [_labelled(path, row) for path in paths for row in read_reviews(path, options)]


def _labelled(path: Path, row: ReviewRow) -> LabelledReview:
    cells = {
        name.strip().lower(): cell for name, cell in row.fields.items() if cell not in ("", None)
    }
    labels: dict[str, Any] = {
        field: next((cells[name] for name in names if name in cells), None)
        for field, names in _COLUMNS.items()
    }
    where = f"{path}: row {row.number}"
    if labels["sentiment"] is not None:
        word = str(labels["sentiment"]).strip().lower()
        if word not in _SENTIMENTS:
            raise FileError(
                f"{where}: the sentiment {word[:20]!r} is not positive, neutral or negative. "
                "As numbers, only 1 for positive and 0 for negative are read."
            )
        labels["sentiment"] = _SENTIMENTS[word]
    if labels["category"] is not None:
        labels["category"] = str(labels["category"]).strip()
    review = row.review
    # The marker has the follow-up read apart from the text, as it is in a stream.
    text = f"{review.text}[追评]{review.follow_up}" if review.follow_up else review.text
    try:
        if isinstance(labels["opinions"], str):
            labels["opinions"] = from_json(labels["opinions"])
        return LabelledReview(text=text, rating=review.rating, **labels)
    except ValidationError as error:
        fault = error.errors()[0]
        raise FileError(f"{where}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except ValueError:
        raise FileError(f"{where}: the opinions are not JSON") from None
