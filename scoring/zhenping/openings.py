"""Words at the start of an opinion, or just before it, that change what it says."""

from collections.abc import Sequence

from zhenping.arrays import Ints
from zhenping.spans import DOUBTFUL, NEGATIVE_AT, roles_in
from zhenping.tokenizer import Tokens

_NEGATION, _DEGREE, _HOPE, _HABIT, _GOOD_STARS = range(1, 6)
_WORDS = {
    _NEGATION: "不 没 没有 不是 不太 不算 不够 不怎么 不会 不能 无法 谈不上 算不上",
    _DEGREE: "太 很 那么 特别",
    _HOPE: "希望 但愿",
    _HABIT: "习惯 习惯性 默认",
    _GOOD_STARS: "好评 五星 满分",
}


class Openings:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._kinds = roles_in(vocabulary, {kind: words.split() for kind, words in _WORDS.items()})

    def heeded(self, opinions: Ints, tokens: Tokens) -> Ints:
        """A problem takes in the negation before it: 不太 and 满意.

        Praise is left out if it is negated, doubtful, a hope (希望好用) or a habit (习惯好评).
        """
        if not len(opinions):
            return opinions
        kinds = self._kinds[tokens.ids]
        first, last, sentiments = opinions[:, 0], opinions[:, 1], opinions[:, 2]
        before = first - 1 - (kinds[first - 1] == _DEGREE)
        is_negated = kinds[before] == _NEGATION
        if is_negated.any():
            # Not from another text, nor from the opinion before: 划痕也没有 and 很满意.
            for token in before, first - 1:
                is_negated &= tokens.ends[token] == tokens.starts[token + 1]
            is_negated[1:] &= before[1:] > last[:-1]
        opening = kinds[first]
        is_habit = (opening == _HABIT) & (kinds[first + 1] == _GOOD_STARS) & (first < last)
        is_no_praise = is_negated | is_habit | (opening == _HOPE) | (sentiments == DOUBTFUL)
        first[is_negated] = before[is_negated]
        return opinions.compress((sentiments == NEGATIVE_AT) | ~is_no_praise, axis=0)
