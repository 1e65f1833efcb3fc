"""The standard cleaning, fitted to one training run: its language, its recipe and its words."""

from collections.abc import Iterable, Sequence

from zhenping.cleaning import BLANK, SEPARATOR, Cleaner
from zhenping.spec import Cleaning
from zhenping_training.data.cleaning_rules import standard_cleaning
from zhenping_training.data.labelled import TrainingError
from zhenping_training.data.words import is_chinese_set
from zhenping_training.recipes import Options

# Symbols count as words, where the marks that they replace would count as pauses.
_AS_WORDS = {"!": "❗", "！": "❗", "?": "❓", "？": "❓"}
_NOISE = (
    r"(?:回复)?@[^,:@。\x00]{1,20}[,:]",
    r"\{%[^\x00]{0,50}?%\}",
    r"\[[^\]\x00]{1,20}\]",
    r"[^\u4e00-\u9fff❗❓\x00]+",
)


def cleaning_for(texts: Sequence[str], options: Options, strict: bool = False) -> Cleaning:
    cleaning = with_dictionary(standard_cleaning(), options.dictionary)
    if strict:
        if not is_chinese_set(texts):
            raise TrainingError("This recipe reads Chinese only, and most of the reviews are not.")
        # Wang's cleaning leaves Chinese words, exclamations and questions.
        stopwords = cleaned_words(cleaning, options.stopwords)
        return _replacing(cleaning, _AS_WORDS | {"{": "{", "}": "}"}).model_copy(
            update={"ignore": (*cleaning.ignore, *_NOISE), "stopwords": stopwords}
        )
    if not is_chinese_set(texts):
        # A space is a pause in Chinese. In English it only parts words.
        return _replacing(cleaning, dict.fromkeys(" \N{NO-BREAK SPACE}", BLANK))
    return cleaning


def with_dictionary(cleaning: Cleaning, words: Iterable[str]) -> Cleaning:
    dictionary = cleaned_words(cleaning, [*cleaning.dictionary, *words])
    return cleaning.model_copy(update={"dictionary": dictionary})


def cleaned_words(cleaning: Cleaning, words: Iterable[str]) -> tuple[str, ...]:
    """As the segmenter will meet them. An entry with a pause in it is no word, and is left out."""
    cleaner = Cleaner(cleaning)
    cleaned = dict.fromkeys(cleaner.clean(word)[0] for word in words)
    return tuple(word for word in cleaned if word and not {",", BLANK, SEPARATOR} & set(word))


def _replacing(cleaning: Cleaning, added: dict[str, str]) -> Cleaning:
    pairs = dict(zip(cleaning.replace, cleaning.replace_with, strict=True)) | added
    return cleaning.model_copy(
        update={"replace": "".join(pairs), "replace_with": "".join(pairs.values())}
    )
