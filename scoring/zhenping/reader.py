"""Runs a model over texts, and gathers what it saw in their windows into one reading per text."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhenping.arrays import Bools, Floats, Ints
from zhenping.graph import COMPLAINT, REMARK, Graph
from zhenping.openings import Openings
from zhenping.spans import CORE, EDGE, endings, finished, marked_opinions, tagged_opinions, widened
from zhenping.spec import ModelSpec
from zhenping.tokenizer import Tokenizer, Tokens
from zhenping_schemas.complaints import LEVELS, TOPICS


@dataclass(frozen=True)
class Readings:
    # Per text. p_negative and p_levels are NaN for a text that has nothing readable.
    p_negative: Floats
    p_neutral: Floats
    # The chances that the level is at least remark, at least complaint, and urgent.
    p_levels: Floats
    p_topics: Floats
    p_category: Floats
    known_words: Ints
    has_content: Bools
    # A row per opinion, in reading order: its text, start and end, and its places in SENTIMENTS,
    # ASPECTS and TOPICS.
    opinions: Ints
    missing_words: int

    @property
    def p_unhappy(self) -> Floats:
        """A verdict's p_negative: at most what neutral leaves, as "so-so" is not negative."""
        return np.minimum(self.p_negative, 1 - self.p_neutral)


class Reader:
    def __init__(
        self, spec: ModelSpec, graph: Graph, tokens_per_call: int = 4096, edge: float = EDGE
    ) -> None:
        """The default `tokens_per_call` keeps a small model's working set in a core's cache.

        An opinion reaches as far as its marks stay above `edge`. CORE gives only its core.
        """
        self._edge, self._endings = edge, endings(spec.vocabulary)
        self._openings = Openings(spec.vocabulary)
        self._settings = spec.settings
        self._tokenizer = Tokenizer(spec)
        self._graph = graph
        self._tokens_per_call = tokens_per_call
        per_level = spec.settings.level_calibration or ()
        self._level_scale = np.array([each.scale for each in per_level])
        self._level_shift = np.array([each.shift for each in per_level])

    def read(self, texts: Sequence[str]) -> Readings:
        tokens = self._tokenizer.tokenize(texts)
        per_window, opinions = self._read_windows(tokens)
        # The worst window speaks for its text: a complaint counts wherever it stands.
        owners = tokens.window_text
        firsts = (owners != np.concatenate([[-1], owners[:-1]])).nonzero()[0]
        read = owners[firsts]

        def per_text(combine: np.ufunc, values: Floats, otherwise: float) -> Floats:
            if len(texts) == len(firsts) == len(values):
                return values
            result = np.full((len(texts), values.shape[1]), otherwise)
            result[read] = combine.reduceat(values, firsts)
            return result

        calibration = self._settings.calibration
        negative = calibration.scale * per_window["negative"] + calibration.shift
        p_negative = per_text(np.maximum, _sigmoid(negative), np.nan)[:, 0]
        p_neutral = per_text(np.minimum, _sigmoid(per_window["neutral"]), 1.0)[:, 0]
        if self._settings.level_calibration:
            p_levels = per_text(np.maximum, per_window["level"], np.nan)
            opinions = finished(opinions, tokens, self._endings)
            if self._edge < CORE:
                opinions = self._openings.heeded(widened(opinions, tokens, self._endings), tokens)
        else:
            p_levels = np.minimum(p_negative, 1 - p_neutral)[:, None] * [1, 1, 0]
        return Readings(
            p_negative,
            p_neutral,
            p_levels,
            per_text(np.maximum, _sigmoid(per_window["topics"]), 0.0),
            _softmax(per_text(np.add, per_window["category"], 0.0)),
            tokens.known_words,
            tokens.has_content,
            _in_characters(opinions, tokens),
            tokens.missing_words,
        )

    def _read_windows(self, tokens: Tokens) -> tuple[dict[str, Floats], Ints]:
        """Each window's logits, but chances for its level, and the opinions of all."""
        count, padding = len(tokens.window_text), len(tokens.ids) - 1
        per_window = {
            "negative": np.zeros((count, 1)),
            "neutral": np.full((count, 1), -np.inf),
            "level": np.zeros((count, len(LEVELS) - 1)),
            "topics": np.full((count, len(TOPICS)), -np.inf),
            "category": np.zeros((count, len(self._settings.categories))),
        }
        opinions: list[Ints] = [np.empty((0, 5), np.int64)]
        for length, group in tokens.by_length(self._settings.lengths).items():
            # Odd, for rows that lie a power of two apart push each other out of the cache.
            step = self._tokens_per_call // length | 1
            for windows in (group[at : at + step] for at in range(0, len(group), step)):
                indices = tokens.padded(windows, length)
                outputs = dict(self._graph(tokens.ids[indices]))
                if "tags" in outputs:
                    opinions.append(tagged_opinions(outputs.pop("tags"), indices, padding))
                if "level" in outputs:
                    outputs["level"] = chances = self._chances(outputs["level"])
                    flawed = chances[:, REMARK] >= self._settings.thresholds.remark
                    marks = outputs.pop("marks")
                    opinions.append(marked_opinions(marks, indices, padding, flawed, self._edge))
                for name, output in outputs.items():
                    per_window[name][windows] = output
        found = np.concatenate(opinions)
        return per_window, found[found[:, 0].argsort()]

    def _chances(self, logits: Floats) -> Floats:
        """What is urgent is a complaint, and a complaint is at least a remark."""
        chances = _sigmoid(self._level_scale * logits + self._level_shift)
        for level in (COMPLAINT, REMARK):
            np.maximum(chances[:, level], chances[:, level + 1], out=chances[:, level])
        return chances


def _sigmoid(logits: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(logits / 2)


def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True, initial=-np.inf))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


def _in_characters(opinions: Ints, tokens: Tokens) -> Ints:
    first, last, *kinds = opinions.T
    texts = tokens.text_of(first)
    base = tokens.text_starts[texts]
    return np.array([texts, tokens.starts[first] - base, tokens.ends[last] - base, *kinds]).T
