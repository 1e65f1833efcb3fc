"""Words to ids, and what kind of token each id is."""

import unicodedata
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from zhenping.arrays import Ints
from zhenping.cleaning import BLANK, SEPARATOR, code_points

# A vocabulary starts with these, in this order.
RESERVED = ("<pad>", "<unknown>", "<sign>", SEPARATOR, BLANK)
PAD, UNKNOWN, SIGN, SEPARATOR_ID, BLANK_ID = range(len(RESERVED))
# Not an id: the answer for a Chinese word that is to be read one character at a time.
SPELL_OUT = -1


class Kind(IntEnum):
    WORD = 0
    UNKNOWN = 1
    SIGN = 2
    PAUSE = 3


def is_chinese(word: str) -> bool:
    return "\u4e00" <= word[-1] <= "\u9fff" or "\u4e00" <= word[0] <= "\u9fff"


class Vocabulary(dict[str, int]):
    """A dict, so that a known word is looked up without leaving C."""

    def __init__(self, words: Sequence[str], stopwords: Sequence[str] = ()) -> None:
        super().__init__(zip(words, range(len(words)), strict=True))
        self.update(dict.fromkeys(stopwords, BLANK_ID))
        # One longer than needed: its last entry stands for every later character.
        highest = max(ord(word) for word in words if len(word) == 1)
        self._of_character = np.full(highest + 2, UNKNOWN, np.int32)
        self.is_pause = np.zeros(len(words), bool)
        for index, word in enumerate(words):
            if len(word) == 1:
                self._of_character[ord(word)] = index
                self.is_pause[index] = unicodedata.category(word)[0] in "PZ"
        self.is_pause[SEPARATOR_ID] = True
        self.kinds = np.where(self.is_pause, Kind.PAUSE, Kind.WORD).astype(np.int8)
        self.kinds[[UNKNOWN, SIGN]] = Kind.UNKNOWN, Kind.SIGN

    def of_characters(self, text: str) -> Ints:
        return self._of_character.take(code_points(text), mode="clip")

    def __missing__(self, word: str) -> int:
        if is_chinese(word):
            return SPELL_OUT
        # A number, a model name or a smiley is no sign of another language.
        return UNKNOWN if word.isalpha() else SIGN
