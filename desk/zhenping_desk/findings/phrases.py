"""Reduces the words of an opinion to a short phrase, which other buyers' words reduce to too."""

import re
import unicodedata
from functools import lru_cache

from zhenping.spans import CONJUNCTIONS
from zhenping_store.masking import masked

LONGEST_PHRASE = 12

# After a negation the degree is part of the meaning: 不太好 is not 不好.
_DEGREE = re.compile(
    r"(?<![不没])(?<!不是)(?<!不算)(?<!没有)"
    r"(?:非常|特别|十分|超级|相当|比较|真的是?|真是|实在是|确实|还是|有一?点儿?|有些|很|蛮|[也都]"
    r"|还(?=[挺蛮很不算可行好])|真(?=[好快慢差不香])|超(?=[好快慢差赞值])|挺(?![括拔])|太(?![阳空平太]))+"
    r"[的地]?(?![多久少])(?=.)"
)
_ENDS = re.compile(rf"^(?:\W|{CONJUNCTIONS}|感觉|觉得)+|[\W的了啦啊呀哦呢吧哈]+$")
_BREAK = re.compile(r"[^\w.%]")
# Good or bad, and no word on what or how.
_BARE = re.compile(
    r"(?:[不没太很是有还就挺]|非常|特别|比较)*"
    r"(?:[好差棒赞错行]+|[好差]评|可以|喜欢|满意|一般般?|垃圾|失望|无语|推荐|ok|nice|good)?"
)


def phrase_of(words: str) -> str | None:
    """质量非常好！ gives 质量好. None for words that are too long, or that say nothing."""
    return _reduced(words) if 1 < len(words) <= 2 * LONGEST_PHRASE else None


@lru_cache(maxsize=1 << 16)
def _reduced(words: str) -> str | None:
    phrase = _ENDS.sub("", _DEGREE.sub("", unicodedata.normalize("NFKC", words).lower()))
    phrase = _BREAK.sub("", phrase)
    if not 1 < len(phrase) <= LONGEST_PHRASE or _BARE.fullmatch(phrase) or masked(phrase) != phrase:
        return None
    return phrase
