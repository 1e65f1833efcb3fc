"""Which reviews could go on a shop's page as they are, and which of them first.

A product has many good reviews and needs only a few, so any doubt rules a review out.
"""

import re
from collections.abc import Mapping
from typing import Any

from zhenping.themes.plain import plain

LONGEST = 200
_FEWEST_CHARACTERS = 4
_MOST_P_NEGATIVE = 0.1
# Up to this length, praise need not name a theme.
_SHORT = 20
# The least share of a text that is praise. A diary or a joke has less.
_LEAST_PRAISE = 0.3
_FOR_A_THEME, _MOST_THEMES, _MOST_PRAISE, _FOR_A_BLEMISH = 20, 4, 60, 20

_CONTACT = (
    r"(?:[\d零〇一二三四五六七八九幺][,.\-_]?){10}|(?!20[12])\d{8}",
    r"https?:|www\.|[a-z\d]\.(?:com|cn|net|top|cc)|@",
    r"[加+]我?(?:[微薇威徽v]|qq|扣扣|好友|群)|(?:[微薇威徽v][信芯x❤]|wx|qq|扣扣)[号:是,]*[a-z\d_-]{5}",
    "私信我|私聊我|联系我[^们]|扫码[领加]|关注.{0,8}公众号",
)
# Written to fill the box, for the points that a long review earns.
_FILLER = (
    "凑字|凑够|字数|复制|粘贴|京豆|积分|淘气值|金币|模板|返现|红包|刷单|默认好评|习惯好评",
    r"评价都一样|统一[好评]|[通万][用能]好?评|吾|甚是|掌柜|小二|(.{2,12})\1\1|(.{10}).*?\2",
    # Added to an earlier review, which the page would not show.
    "^(?:对了|另外|补充一下|是啊)|忘了说|忘记说",
)
# The model misses some drawbacks, so these are ways of leading into one, and not faults.
_RESERVATION = (
    "(?<!不)但|不过|可是|就是(?![好快棒香牛])|只是|虽然|可惜|遗憾|缺点|不足|唯一|除了|其[他它][都还]|瑕",
    "希望|但愿|要是|如果|建议(?![大购入买])|改进|一般(?!的)|还行|还可以|还好|还算|凑合|将就|中规中矩",
    "有一?点|有些|稍|略|偏[大小]|(?<!没)(?<!没有)(?<!无)(?<!任何)(?<!什么)(?<!没啥)问题|毕竟|接受",
    "差评|退货|换货|降价|不知道?|不太|不是很|不算|不够|不如|没送|不送|一分钱|总体|总的来说|习惯就",
    "不满意|不喜欢|没货|自付|没(?:有|什么|啥)(?:惊艳|惊喜|特别)|一点点|勉强|差不多|马马虎虎|普通(?![的话])",
    "除[^,]{1,5}外|就更?(?:好|完美)了|过得去|其次|还是去|(?<![不高华宝])贵|不行|太[次差]|怕会|估计",
    "较[小差慢]|无所谓|本来想|讨厌|气死|拜托",
)
_NOT_TRIED = (
    "还没|没有?开始|未[使试]?用|没用过|应该|看起来|待[观验测]|追[评加]|再来?评|试试|期待|暂时",
    "补充点评|再[用看][用看]|用用看|后才[能知]|以后再|过[段几][时天]|明天|等[^，。,]{0,4}后|待续",
    "看看(?:吧|效果|再|怎)|看效果|不清楚|还在.{0,5}摸索",
)
_OFF_THE_PAGE = (
    # Coarse or lewd
    "卧槽|我[操草艹靠擦]|[他特尼][妈么玛]|妈的[,!]|牛[b批比]|[装逗傻]b|逼(?![真人])|屌|吊炸|[一雅][批匹]",
    "tmd|nb|屎|屁(?![屁股])|骚|啪啪|做爱|高潮|床上|撸|丁丁|鸡鸡|嘿咻|约炮|小三|情人(?!节)|寡妇|少妇",
    # Other shops, and abuse of other goods
    "淘宝|天猫|拼多多|pdd|苏宁|某[宝东多猫果米为品]|垃圾|辣鸡|山寨|假货|坑|骗|抵制|(?<![不无])卡顿|分享图片",
)
_UNFIT = re.compile("|".join((*_CONTACT, *_FILLER, *_RESERVATION, *_NOT_TRIED, *_OFF_THE_PAGE)))
# What a crawler or a censor left: markup, a written \n, stars for a word, a lost emoji.
# A real question is no praise either.
_DAMAGE = re.compile(r"&#?\w+;|</?\w|\\[nr]|[*?？\ufffd]")
# One theme may be a chance word, as 正宗 is in a joke. Then the praise must be plain.
_PLAIN_PRAISE = re.compile(
    "好(?![开心多久像想])|[赞棒值]|不错|满意|喜欢|给力|完美|漂亮|舒[服适]|[很超]级?[清新流快]"
)
_BLEMISHES = (
    # Said of any goods at all. Bought and pasted reviews are strings of these.
    "宝贝|好评|五星|点赞|卖家|店家|商家|老板|期望|购物|生意兴隆|物有所值|物美价廉|物超所值|值得|下次",
    "放心|犹豫|描述|想象|收到|发货|给力|一如既往|推荐|回购|高端大气|赶紧|感谢|谢谢|物流|快递|客服",
    # The labels of a shop's form, run into their answers
    "(?:外形外观|外观外形|屏幕音效|其他特色|尺[码寸]大小|噪音大小|透气性能|[舒柔][适软]程度|操作方式"
    "|使用续航|安装同步|功能效果|适合肤质|泡沫数量|产品包装|控油保湿|使用感受)(?!:)",
)
_BLEMISH = re.compile("|".join(_BLEMISHES))
# Hard to read: a long run with no punctuation, or a phrase said twice.
_RUN_ON, _SAID_TWICE = re.compile(r"\w{30}"), re.compile(r"(\w{4}).*?\1")


def pick_rank(verdict: Mapping[str, Any]) -> int:
    """0 for a review that is not fit to show. Otherwise from 1 to 1,000, the best highest."""
    text, opinions = verdict.get("text"), verdict["opinions"]
    if (
        not text
        or len(text) > LONGEST
        or verdict.get("level") != "none"
        or verdict["sentiment"] != "positive"
        or verdict["p_negative"] > _MOST_P_NEGATIVE
        or (verdict["rating"] or 5) < 4
        or any(opinion["sentiment"] == "negative" for opinion in opinions)
    ):
        return 0
    praise = [each for each in opinions if each.get("source", "text") == "text"]
    of_product = {each.get("theme") for each in praise if each["aspect"] == "product"}
    themes = len(of_product - {None})
    praising = sum(len(each["words"]) for each in praise)
    if (
        not (themes or (of_product and len(text) <= _SHORT))
        or praising < _LEAST_PRAISE * len(text)
        or _DAMAGE.search(text)
    ):
        return 0
    own, added = plain([text, verdict.get("follow_up") or ""])
    distinct = len(set(filter(str.isalnum, own)))
    if distinct < _FEWEST_CHARACTERS or _UNFIT.search(own) or _UNFIT.search(added):
        return 0
    if themes < 2 and not _PLAIN_PRAISE.search(own):
        return 0
    says = min(praising, _MOST_PRAISE) + _FOR_A_THEME * min(themes, _MOST_THEMES)
    # What the model did not read as praise is where a missed fault or a stray remark would be.
    aside = max(0, sum(map(str.isalnum, own)) - praising)
    blemishes = sum(len(each.findall(own)) for each in (_BLEMISH, _RUN_ON, _SAID_TWICE))
    return max(1, 500 + says - aside - _FOR_A_BLEMISH * blemishes)
