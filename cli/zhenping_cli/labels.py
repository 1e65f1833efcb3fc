"""Reads files of labelled reviews, for training and evaluation."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from zhenping_files.reader import read_reviews
from zhenping_files.rows import FileError, ReviewRow
from zhenping_schemas.mapping import MappingSettings
from zhenping_training.data.labelled import LabelledReview
from zhenping_training.labelling.names import read_level, read_topics

_COLUMNS = {
    "sentiment": ("sentiment", "label", "情感", "情感倾向", "标签"),
    "category": ("category", "cat", "类别", "品类"),
    "level": ("level", "级别", "问题级别", "严重程度"),
    "topics": ("topics", "topic", "问题类型"),
    "quote": ("quote", "问题原话"),
    "opinions": ("opinions",),
    "problems": ("problems",),
    "weight": ("weight",),
}
# Of a field's columns, the first comes last, and so wins.
_FIELDS = [(name, field) for field, names in _COLUMNS.items() for name in reversed(names)]
_SENTIMENTS = {
    word: sentiment
    for sentiment, words in {
        "positive": ("pos", "1", "1.0", "好评", "正面", "积极"),
        "neutral": ("中评", "中性"),
        "negative": ("neg", "0", "0.0", "差评", "负面", "消极"),
    }.items()
    for word in (sentiment, *words)
}


def read_labelled(
    paths: Iterable[Path], options: Sequence[str] = (), settings: MappingSettings | None = None
) -> list[LabelledReview]:
    """A label that is not understood stops the reading: its neighbours may mean something else."""
    return [_labelled(path, row) for path in paths for row in read_reviews(path, options, settings)]


def whole_text(text: str, follow_up: str | None) -> str:
    """The marker has the follow-up read apart from the text, as it is in a stream."""
    return f"{text}[追评]{follow_up}" if follow_up else text


def _labelled(path: Path, row: ReviewRow) -> LabelledReview:
    cells = {name.strip().lower(): cell for name, cell in row.fields.items() if not _is_blank(cell)}
    if "p_complaint" in cells:
        # A file from `zhenping score` whose levels were corrected. Its opinions are the model's.
        cells.pop("opinions", None)
    review, where = row.review, f"{path}: row {row.number}"
    try:
        labels = {field: _READERS[field](cells[name]) for name, field in _FIELDS if name in cells}
        text = whole_text(review.text, review.follow_up)
        return LabelledReview(text=text, rating=review.rating, **labels)
    except ValidationError as error:
        fault = error.errors()[0]
        raise FileError(f"{where}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except ValueError as error:
        raise FileError(f"{where}: {error}.") from None


def _is_blank(cell: object) -> bool:
    """pandas writes NaN, the one value that differs from itself, for an empty cell."""
    return cell is None or cell != cell or (isinstance(cell, str) and not cell.strip())


def _sentiment(cell: object) -> str:
    if (word := str(cell).strip().lower()) not in _SENTIMENTS:
        raise ValueError(
            f"the sentiment {word[:20]!r} is not positive, neutral or negative. "
            "As numbers, only 1 for positive and 0 for negative are read"
        )
    return _SENTIMENTS[word]


def _words(cell: object) -> str:
    return str(cell).strip()


def _opinions(cell: object) -> object:
    try:
        return from_json(cell) if isinstance(cell, str) else cell
    except ValueError:
        raise ValueError("the opinions are not JSON") from None


_READERS: dict[str, Callable[[object], Any]] = {
    "sentiment": _sentiment,
    "category": _words,
    "level": read_level,
    "topics": read_topics,
    "quote": _words,
    "opinions": _opinions,
    "problems": _opinions,
    "weight": _words,
}
