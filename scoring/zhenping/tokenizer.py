"""Texts to windows of token ids: the one path that training and serving share.

For one review, the calls into NumPy are the whole cost. Its methods are quicker than its functions.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zhenping.arrays import Bools, Ints
from zhenping.cleaning import SEPARATOR, Cleaner
from zhenping.segmenters import segmenter
from zhenping.spec import ModelSpec
from zhenping.vocabulary import BLANK_ID, PAD, SEPARATOR_ID, SPELL_OUT, UNKNOWN, Kind, Vocabulary

_PADDING = np.array([PAD], np.int32)


@dataclass(frozen=True)
class Tokens:
    """A batch of texts as one run of tokens, and the windows over it that the model reads."""

    # Per token, and then one padding token. Starts and ends count from the first text's start.
    ids: Ints
    starts: Ints
    ends: Ints
    # Per window, in reading order: its text, its first token and its number of tokens.
    window_text: Ints
    window_first: Ints
    window_size: Ints
    # Per text. One that has content but no window is unreadable.
    text_starts: Ints
    known_words: Ints
    has_content: Bools
    # Over the batch: words that the vocabulary lacks, whether or not they could be spelt out.
    missing_words: int

    def text_of(self, which: Ints | slice) -> Ints:
        """The text that each of these tokens lies in."""
        return self.text_starts.searchsorted(self.starts[which], "right") - 1

    def padded(self, windows: Ints, length: int) -> Ints:
        """A row of `length` token indices for each of these windows."""
        columns = np.arange(length)
        inside = columns < self.window_size[windows, None]
        return np.where(inside, self.window_first[windows, None] + columns, len(self.ids) - 1)

    def by_length(self, lengths: Sequence[int]) -> dict[int, Ints]:
        """The windows that are padded to each length."""
        steps = np.array(lengths).searchsorted(self.window_size)
        return {lengths[step]: (steps == step).nonzero()[0] for step in sorted({*steps.tolist()})}


class Tokenizer:
    def __init__(self, spec: ModelSpec) -> None:
        self._cleaner = Cleaner(spec.cleaning)
        self._cut = segmenter(spec.settings.segmenter, spec.cleaning.dictionary)
        self._vocabulary = Vocabulary(spec.vocabulary, spec.cleaning.stopwords)
        self._longest = spec.settings.lengths[-1]

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        # One string for the whole batch: a call per text would cost more than the work in it.
        joined, follow_ups = self._cleaner.clean(SEPARATOR + SEPARATOR.join(texts))
        ids, offsets, missing_words = self._look_up(joined)
        ids, starts, ends = self._without_noise(ids, offsets)
        strides = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        text_starts = strides.cumsum() - strides + 1

        # A passage is a text, or the part of one before or after a follow-up marker.
        passage_starts = np.concatenate([text_starts, np.array(follow_ups, np.int64)])
        passage_starts.sort()
        passage_text = text_starts.searchsorted(passage_starts, "right") - 1
        first = starts.searchsorted(passage_starts)
        size = np.concatenate([first[1:], [len(ids) - 1]]) - first
        cells = len(Kind) * len(first)
        kinds = np.arange(0, cells, len(Kind)).repeat(size) + self._vocabulary.kinds[ids[:-1]]
        counts = np.bincount(kinds, minlength=cells).reshape(-1, len(Kind))
        known = counts[:, Kind.WORD]
        readable = (known > counts[:, Kind.UNKNOWN]).nonzero()[0]

        passages, window_first, window_size = self._windows(
            ids, readable, first[readable], size[readable]
        )
        return Tokens(
            ids=ids,
            starts=starts,
            ends=ends,
            window_text=passage_text[passages],
            window_first=window_first,
            window_size=window_size,
            text_starts=text_starts,
            known_words=np.bincount(passage_text, known, len(texts)).astype(np.int64),
            has_content=np.bincount(passage_text, size - counts[:, Kind.PAUSE], len(texts)) > 0,
            missing_words=missing_words,
        )

    def _look_up(self, text: str) -> tuple[Ints, Ints, int]:
        """Each token's id, the offsets between tokens, and how many words had no id."""
        words = self._cut(text)
        word_ids = np.fromiter(map(self._vocabulary.__getitem__, words), np.int32, len(words))
        sizes = np.fromiter(map(len, words), np.int64, len(words))
        word_starts = sizes.cumsum() - sizes
        whole = word_ids != SPELL_OUT

        ids = self._vocabulary.of_characters(text)
        ids[word_starts[whole]] = word_ids[whole]
        begins_token = (~whole).repeat(sizes)
        begins_token[word_starts] = True
        starts = begins_token.nonzero()[0]
        missing = np.count_nonzero(~whole | (word_ids == UNKNOWN))
        return ids[starts], np.concatenate([starts, [len(text)]]), int(missing)

    def _without_noise(self, ids: Ints, offsets: Ints) -> tuple[Ints, Ints, Ints]:
        """Drop blanks, separators, and each mark that opens a text or follows another mark.

        Gives the ids, starts and ends of the rest, and of the padding token.
        """
        kept = (ids != BLANK_ID).nonzero()[0]
        ids = ids[kept]
        pause = self._vocabulary.is_pause[ids]
        stays = ~(pause[1:] & pause[:-1]) & (ids[1:] != SEPARATOR_ID)
        kept, end = kept[1:][stays], offsets[-1:]
        return (
            np.concatenate([ids[1:][stays], _PADDING]),
            np.concatenate([offsets[kept], end]),
            np.concatenate([offsets[1:][kept], end]),
        )

    def _windows(self, ids: Ints, passages: Ints, first: Ints, size: Ints) -> tuple[Ints, ...]:
        """Split long passages evenly, at a mark where one is near: a stub reads out of context."""
        if len(ids) <= self._longest:
            return passages, first, size
        slack = self._longest // 8
        counts = np.where(size > self._longest, -(-size // (self._longest - slack)), 1)
        owners = np.arange(len(first)).repeat(counts)
        part = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        starts = first[owners] + size[owners] * part // counts[owners]
        ends = (first + size)[owners]
        for window in np.flatnonzero(part).tolist():
            before = ids[starts[window] - slack : starts[window]][::-1]
            starts[window] -= self._vocabulary.is_pause[before].argmax() if slack else 0
            ends[window - 1] = starts[window]
        return passages[owners], starts, ends - starts
