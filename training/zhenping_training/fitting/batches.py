"""Examples to padded batches, through the tokenizer that serving uses."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zhenping.arrays import Floats, Ints
from zhenping.spec import ModelSpec
from zhenping.tokenizer import Tokenizer, Tokens
from zhenping_schemas.complaints import TOPICS
from zhenping_training.data.examples import ABOUT, Example, Span

UNLABELLED = -1
# A token has a mark for problems and one for praise. Each is this, or 1 + 2 * its opinion's kind,
# plus 1 if it begins the opinion. The kind is a row of ABOUT, and len(ABOUT) more if neutral.
OUTSIDE = 0

Batch = tuple[Ints, dict[str, NDArray[np.number[Any]]]]

_TEXTS_AT_ONCE = 20_000
# Longer rows come in smaller batches, so that the longest do not decide the memory needed.
_FULL_BATCH_LENGTH = 100


class Batches:
    def __init__(self, examples: Sequence[Example], spec: ModelSpec, size: int) -> None:
        tokenizer = Tokenizer(spec)
        parts: dict[int, list[Batch]] = {}
        # The real reviews that are in no batch, as they are read in several windows.
        self.in_parts: set[str] = set()
        for at in range(0, len(examples), _TEXTS_AT_ONCE):
            chunk = examples[at : at + _TEXTS_AT_ONCE]
            tokens = tokenizer.tokenize([example.text for example in chunk])
            targets = _targets(chunk, len(spec.settings.categories))
            sides = [[e.problems for e in chunk], [e.praise for e in chunk]]
            marks = np.stack([_marks(chunk, spans, tokens) for spans in sides], axis=1)
            # A label is about a whole review. It may be untrue of one window out of several.
            counts = np.bincount(tokens.window_text, minlength=len(chunk))
            is_whole = counts == 1
            self.in_parts |= {e.text for e in compress(chunk, counts > 1) if not e.kind}
            for length, group in tokens.by_length(spec.settings.lengths).items():
                windows = group[is_whole[tokens.window_text[group]]]
                indices = tokens.padded(windows, length)
                wanted = {name: t[tokens.window_text[windows]] for name, t in targets.items()}
                batch: Batch = (tokens.ids[indices], {**wanted, "marks": marks[indices]})
                parts.setdefault(length, []).append(batch)
        self._groups: list[Batch] = [
            (
                np.concatenate([ids for ids, _ in part]),
                {name: np.concatenate([t[name] for _, t in part]) for name in part[0][1]},
            )
            for part in parts.values()
        ]
        self.size = size

    def __len__(self) -> int:
        return sum(self._count(ids) for ids, _ in self._groups)

    def _count(self, ids: Ints) -> int:
        return math.ceil(max(len(ids), ids.size / _FULL_BATCH_LENGTH) / self.size)

    def shuffled(self, rng: np.random.Generator) -> Iterator[Batch]:
        picks = [
            (ids, targets, rows)
            for ids, targets in self._groups
            if len(ids)
            for rows in np.array_split(rng.permutation(len(ids)), self._count(ids))
        ]
        for index in rng.permutation(len(picks)):
            ids, targets, rows = picks[index]
            yield ids[rows], {name: target[rows] for name, target in targets.items()}


def _targets(examples: Sequence[Example], categories: int) -> dict[str, Floats]:
    def columns(*names: str) -> Floats:
        values = [[getattr(example, name) for name in names] for example in examples]
        return np.nan_to_num(np.array(values, np.float32), nan=UNLABELLED)

    def rows(name: str, otherwise: Floats) -> Floats:
        given = (getattr(example, name) for example in examples)
        return np.array([otherwise if row is None else row for row in given], np.float32)

    return {
        "negative": columns("negative"),
        "neutral": columns("neutral"),
        "level": columns("remark", "complaint", "urgent"),
        "level_by_origin": columns("remark", "complaint", "urgent", "origin"),
        "weight": columns("weight")[:, 0],
        "topics": rows("topics", np.full(len(TOPICS), float(UNLABELLED))),
        "category": rows("category", np.zeros(categories)),
    }


def _marks(
    examples: Sequence[Example], spans: Sequence[Sequence[Span] | None], tokens: Tokens
) -> Ints:
    """A token takes the mark of the opinion that holds its middle."""
    middles = (tokens.starts + tokens.ends - 1) / 2
    is_marked = np.array([own is not None for own in spans])
    marks = np.where(is_marked[tokens.text_of(np.s_[:])], OUTSIDE, UNLABELLED).astype(np.int8)
    placed = np.array(
        [
            (base + start, base + min(end, len(example.text)), about + len(ABOUT) * neutral)
            for base, example, own in zip(tokens.text_starts.tolist(), examples, spans, strict=True)
            for start, end, about, neutral in own or ()
        ]
    ).reshape(-1, 3)
    bounds = np.searchsorted(middles, placed[:, :2] - 0.5, "right").tolist()
    for (first, last), kind in zip(bounds, placed[:, 2].tolist(), strict=True):
        if first < last:
            marks[first:last] = 1 + 2 * kind
            marks[first] += 1
    marks[-1] = UNLABELLED
    return marks
