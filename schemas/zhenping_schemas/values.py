"""Ids, stars and texts as shops write them. Each reader raises ValueError if it cannot."""

import math
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from numbers import Integral, Real

MAX_TEXT_CHARACTERS = 100_000
MAX_ID_CHARACTERS = 256
MAX_NAME_CHARACTERS = 1000

_BLANKS = frozenset(
    {"", "-", "--", "—", "/", "na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "none", "nil"}
    | {"undefined", "\\n", "[]", "{}", "空", "无", "暂无", "未知"}
)
_NO_FOLLOW_UP = re.compile(
    r"\W*(?:(?:该|此)?(?:用户|买家)?(?:暂时?|尚)?(?:无|没有|未)(?:填写|进行|发表)?"
    r"(?:追评|追加(?:评[价论])?|评[价论]|内容|数据)*|空值?|否|0|false|no)\W*",
    re.IGNORECASE,
)
_HALF_CHARACTER = re.compile("[\ud800-\udfff]")

# ="123" and '123 keep a spreadsheet from rounding an id; 123.0 is what pandas makes of one.
_DRESSED_ID = re.compile(r"""="(.*)"|['`](\d+)|(\d{1,15})\.0""")
_ROUNDED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d+|\d{16,}\.0")

_STAR_WORDS = {
    word: stars
    for stars, words in {
        1: "bad 差评 很差 非常差 很糟糕 非常不满意 很不满意",
        2: "较差 差 不满意",
        3: "neutral 中评 一般 还行",
        4: "推荐 好 满意 不错",
        5: "good 好评 力荐 很好 非常好 非常满意 很满意 超赞 超棒",
    }.items()
    for word in words.split()
}
_NUMERALS = str.maketrans("一二两三四五", "122345")
# Crawlers keep the class that draws the stars: star5, sml-str40, allstar50 rating, irr-star45.
_STAR_CLASS = re.compile(r"[a-z_ -]*(?:star|str|rank|rating)s?[_-]?([0-5])([05])?[a-z_ -]*")
_SCORE = re.compile(
    r"(?:评分:? ?|rated )?(\d+(?:[.,]\d+)?(?:e[-+]?\d\d?)?)"
    r" ?(?:颗?星(半)?(?:级|[好中差]评)?|分|stars?)?"
    r"(?: ?(?:/|out of|, ?最多) ?([1-9]\d*)(?:\.0)? ?(?:颗?星|分|stars?)?)?"
)
_DRAWN_STARS = re.compile(r"([★⭐🌟]{1,5})[☆✩]*")


def is_blank(value: object) -> bool:
    """Whether this is one of the ways in which programs and people write that they have nothing."""
    if isinstance(value, str):
        return value.strip().lower() in _BLANKS
    return value is None or (isinstance(value, float) and math.isnan(value))


def read_text(value: object) -> str:
    if not isinstance(value, str):
        if is_blank(value):
            return ""
        raise ValueError("not a text")
    if len(value) > MAX_TEXT_CHARACTERS:
        raise ValueError("too long")
    # A text that was cut to a number of UTF-16 units may end in half an emoji.
    return _HALF_CHARACTER.sub("\ufffd", value)


def read_follow_up(value: object) -> str | None:
    if is_blank(value) or value is False or value in ([], {}):
        return None
    text = read_text(str(value) if type(value) in (int, float) else value)
    return None if len(text) < 20 and _NO_FOLLOW_UP.fullmatch(text) else text


def read_name(value: object) -> str | None:
    if is_blank(value):
        return None
    return (
        read_text(value[:MAX_NAME_CHARACTERS].strip()) if isinstance(value, str) else read_id(value)
    )


def read_id(value: object) -> str | None:
    if is_blank(value):
        return None
    if type(value) is str and value.isalnum() and len(value) <= MAX_ID_CHARACTERS:
        return value
    if isinstance(value, bool) or not isinstance(value, str | Integral | float | Decimal):
        raise ValueError("not an id")
    text = str(value).strip()
    if not text.isalnum():
        if _ROUNDED_ID.fullmatch(text):
            raise ValueError("this id has lost its last digits; export the column as text")
        if match := _DRESSED_ID.fullmatch(text):
            text = match[1] or match[2] or match[3] or ""
    if len(text) > MAX_ID_CHARACTERS or _HALF_CHARACTER.search(text):
        raise ValueError(f"an id is text of at most {MAX_ID_CHARACTERS} characters")
    return text or None


def read_score(value: object) -> tuple[float, int | None] | None:
    """The number, and what it is out of if the value itself tells. Zero is no score."""
    if is_blank(value):
        return None
    if isinstance(value, str) and len(value) < 60:
        score = _written_score(value)
    elif isinstance(value, Real | Decimal) and not isinstance(value, bool):
        score = float(value), None
    else:
        raise ValueError("not a score")
    return score if score[0] else None


@lru_cache(maxsize=1000)
def _written_score(text: str) -> tuple[float, int | None]:
    text = unicodedata.normalize("NFKC", text).strip().lower().replace("\ufe0f", "")
    if text in _STAR_WORDS:
        return _STAR_WORDS[text], 5
    if text in ("未评分", "无评分", "暂无评分"):
        return 0, None
    if match := _SCORE.fullmatch(text.translate(_NUMERALS)):
        number = float(match[1].replace(",", ".")) + 0.5 * bool(match[2])
        return number, int(match[3]) if match[3] else None
    if match := _STAR_CLASS.fullmatch(text):
        return float(f"{match[1]}.{match[2] or 0}"), 5
    if match := _DRAWN_STARS.fullmatch(text):
        return len(match[1]), 5
    raise ValueError("not a score")


def read_stars(value: object, scale: int = 5) -> int | None:
    """The nearest whole stars, for a score out of `scale`. A half goes down: 3.5 is not praise."""
    if (score := read_score(value)) is None:
        return None
    number, out_of = score[0], score[1] or scale
    if not out_of / 10 <= number <= out_of:
        raise ValueError(f"not a score out of {out_of}")
    return max(1, math.ceil(number * 5 / out_of - 0.5))
