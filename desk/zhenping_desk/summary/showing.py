"""Which deep reviews are worth showing, and which of them first."""

import re
import unicodedata
from itertools import pairwise

FEWEST_CHARACTERS = 15
# The share of one text's pairs of characters that another has too.
NEAR_DUPLICATE = 0.6
STOCK_PHRASE_COST = 15

CONTACT = re.compile(
    r"(?:[\d零〇一二三四五六七八九幺][ .\-_]?){10}|(?!20[12])\d{8}"
    r"|https?:|www\.|[a-z\d]\.(?:com|cn|net|top|cc)"
    r"|[加➕+]我?(?:[微薇威徽v]|qq|扣扣|好友|群)"
    r"|(?:[微薇威徽v][信芯x❤]|wx|qq|扣扣)[号:是 ]*[a-z\d_-]{5}"
    r"|私信我|私聊我|联系我[^们]|扫码[领加]|关注.{0,8}公众号"
)
# Written to fill the box, for the points that a long review earns.
_FILLER = re.compile(
    r"凑字|凑够|字数|复制粘贴|复制的|复制这|[拿赚换为挣骗]了?点?(?:京豆|积分|淘气值|金币)"
    r"|评价都一样|统一[好评]|[通万][用能]好?评|评[价论]模板|好评返现"
)
# Said of any goods at all. Bought and pasted reviews are strings of these.
_STOCK = re.compile(
    r"宝贝|好评|五星|点赞|卖家|店家|商家|老板|期望|购物|生意兴隆|物有所值|物美价廉|物超所值|值得|下次"
    r"|放心|犹豫|描述|想象|收到|发货|给力|一如既往|性价比|推荐|回购|高端大气|赶紧|感谢|谢谢"
)
_FORM_LABEL = re.compile(r"\w{2,6}:")
_PUNCTUATION = re.compile(r"\W+")


def merit(text: str, *, public: bool) -> int:
    """How much a text says, or 0 for filler. A `public` one must also give no way of contact."""
    text = unicodedata.normalize("NFKC", text).lower()
    if _FILLER.search(text) or (public and CONTACT.search(text)):
        return 0
    own = _PUNCTUATION.sub("", _FORM_LABEL.sub("", text) if ":" in text else text)
    distinct = len(set(own))
    repeats_itself = 3 * distinct < min(len(own), 200)
    says = min(distinct, 100) - (STOCK_PHRASE_COST * len(_STOCK.findall(own)) if public else 0)
    return 0 if says < FEWEST_CHARACTERS or repeats_itself else says


class Seen:
    """Tells a text from near-duplicates of those that it has let through."""

    def __init__(self) -> None:
        self._texts: list[set[tuple[str, str]]] = []

    def is_new(self, text: str) -> bool:
        letters = _PUNCTUATION.sub("", text)
        pairs = set(pairwise(letters))
        for other in self._texts:
            if len(pairs & other) >= NEAR_DUPLICATE * min(len(pairs), len(other)):
                return False
        self._texts.append(pairs)
        return True
