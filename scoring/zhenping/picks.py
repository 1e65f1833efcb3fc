"""Which reviews could go on a shop's page as they are, and which of them first."""

import re
from collections.abc import Mapping
from typing import Any

from zhenping.themes.plain import plain

LONGEST = 300
FEWEST_CHARACTERS = 4
_MOST_P_NEGATIVE = 0.1

_CONTACT = (
    r"(?:[\d零〇一二三四五六七八九幺][,.\-_]?){10}|(?!20[12])\d{8}"
    r"|https?:|www\.|[a-z\d]\.(?:com|cn|net|top|cc)|@"
    r"|[加+]我?(?:[微薇威徽v]|qq|扣扣|好友|群)"
    r"|(?:[微薇威徽v][信芯x❤]|wx|qq|扣扣)[号:是,]*[a-z\d_-]{5}"
    r"|私信我|私聊我|联系我[^们]|扫码[领加]|关注.{0,8}公众号"
)
# Written to fill the box, for the points that a long review earns.
_FILLER = (
    r"凑字|凑够|字数|复制|粘贴|京豆|积分|淘气值|金币|模板|返现"
    r"|评价都一样|统一[好评]|[通万][用能]好?评"
)
# The model misses some drawbacks. Any turn of phrase that leads into one rules a review out.
_RESERVATION = (
    r"但|不过|可是|就是|只是|虽然|可惜|遗憾|缺点|不足|唯一|除了|希望|要是|一般|还行|还可以|凑合|将就"
    r"|有点|有些|稍微|略|问题|差评|退货|换货|降价"
)
_UNFIT = re.compile("|".join([_CONTACT, _FILLER, _RESERVATION]))


def pick_rank(verdict: Mapping[str, Any]) -> int:
    """0 for a review that is not fit to show. Otherwise from 1 to 1,000, the best highest."""
    text = verdict.get("text")
    if (
        not text
        or len(text) > LONGEST
        or verdict.get("level") != "none"
        or verdict["sentiment"] != "positive"
        or verdict["p_negative"] > _MOST_P_NEGATIVE
        or (verdict["rating"] or 5) < 4
        or any(opinion["sentiment"] != "positive" for opinion in verdict["opinions"])
        or not any(opinion["aspect"] == "product" for opinion in verdict["opinions"])
    ):
        return 0
    [whole] = plain([f"{text}\n{verdict.get('follow_up') or ''}"])
    if _UNFIT.search(whole) or len(set(text)) < FEWEST_CHARACTERS:
        return 0
    return min(len(set(text)), 100)
