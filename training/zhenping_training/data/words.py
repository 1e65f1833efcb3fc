"""Chooses the words that a model will know."""

from collections import Counter
from collections.abc import Iterable, Sequence

from zhenping.cleaning import Cleaner
from zhenping.segmenters import segmenter
from zhenping.spec import Cleaning, SegmenterName
from zhenping.vocabulary import RESERVED, is_chinese

_MIN_COUNT = 5
# For a foreign word or a number among Chinese reviews.
_MIN_FOREIGN_COUNT = 20
# Written samples were made to teach their words, slang in letters and digits among them.
_MIN_WRITTEN_COUNT = 2
_MOST_WORDS = 25_000


def mostly_chinese(text: str) -> bool:
    return 2 * sum("\u4e00" <= character <= "\u9fff" for character in text) > len(text)


def is_chinese_set(texts: Sequence[str]) -> bool:
    return 2 * sum(map(mostly_chinese, texts)) > len(texts)


def choose_vocabulary(
    texts: Sequence[str], written: Sequence[str], cleaning: Cleaning, name: SegmenterName
) -> tuple[str, ...]:
    """The commonest words, and the characters that spell the rest."""
    cleaner, cut = Cleaner(cleaning), segmenter(name, cleaning.dictionary)

    def counted(texts: Iterable[str]) -> Counter[str]:
        return Counter(word for text in texts for word in cut(cleaner.clean(text)[0]))

    # A few English reviews among Chinese ones must not make English look readable.
    chinese = is_chinese_set(texts)
    taught = counted(written)
    counts = counted(filter(mostly_chinese, texts) if chinese else texts) + taught

    characters: Counter[str] = Counter()
    for word, count in counts.items():
        if is_chinese(word):
            characters.update(dict.fromkeys(word, count))

    def is_common(word: str) -> bool:
        foreign = chinese and word.isalnum() and not is_chinese(word)
        enough = _MIN_FOREIGN_COUNT if foreign else _MIN_COUNT
        return counts[word] >= enough or taught[word] >= _MIN_WRITTEN_COUNT

    spelling = [character for character, count in characters.most_common() if count > 1]
    words = [word for word, _ in counts.most_common() if is_common(word)]
    return tuple(dict.fromkeys([*RESERVED, ",", *spelling, *words]))[:_MOST_WORDS]
