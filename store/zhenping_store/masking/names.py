"""Masks a person's name where the text presents it as one. Elsewhere it may as well be a brand."""

import re

from zhenping_store.masking.addresses import starred

_SURNAME = (
    "(?:欧阳|司马|上官|诸葛|[王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯"
    "邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付傅方"
    "白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤常温康施文牛樊葛"
    "邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕季裴])"
)
_GIVEN = "(?:(?![的了是在我你他她们这那就还也都很不没有吗呢啊请谢]|电话|手机|地址)[一-鿿])"
_NAME = f"{_SURNAME}{_GIVEN}{{1,2}}"
_END = "(?=[^一-鿿]|$|电话|手机|地址|收|先生|女士)"
_LABEL = "(?:姓名|收[货件]人|联系人|签收人)"
# 我是顾客 and 本人常用 begin as a name does.
_NO_NAME = "(?![顾常文牛颜凌安包]|高[中一二三]|周[一二三四五六日末]|[黄白][皮色]|金牌|于|曾经)"
_GAP = r"[\s,，:：;；。/()（）]{0,3}"
# What masking has left of a phone number or an address. Shops' own filters leave fewer stars.
_CONTACT = r"[\d一三四五六七八九幺]{0,3}\*{6}"

_NAMES = re.compile(
    rf"{_LABEL}\s*[:：]\s*({_GIVEN}{{2,4}}){_END}"
    rf"|(?:{_LABEL}[是为叫:：\s]+|(?<![帮给让])我叫|名字[是叫])({_NAME})"
    rf"|(?:{_LABEL}|(?:我是|本人){_NO_NAME})({_NAME}){_END}"
    rf"|我姓({_SURNAME})"
    rf"|(?:(?<![一-鿿])|联系|找)({_NAME})(?=(?:先生|女士)?{_GAP}(?:电话|手机)?号?码?{_GAP}{_CONTACT})"
    rf"|\*{{6}}\d{{0,2}}{_GAP}找?({_NAME}){_END}"
)
_MAY_HOLD_A_NAME = re.compile(r"姓|名字|[货件收本系]人|我[叫是]|\*{6}")


def without_names(text: str) -> str:
    """Of the same length. Phone numbers and addresses go first, as a name may stand beside one."""
    return _NAMES.sub(starred, text) if _MAY_HOLD_A_NAME.search(text) else text
