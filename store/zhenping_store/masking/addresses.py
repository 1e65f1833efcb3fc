"""Masks the street and mail addresses in a text, and chat accounts."""

import re

_NAME = r"[一-鿿]"
_NUMBER = r" ?(?:[A-Za-z]?\d{1,4}(?:-\d{1,4}){0,2}|[一二三四五六七八九十]{1,3}|[A-Z]) ?"
_REGION_KIND = r"(?:省|(?<![超上城])市|新?区|县|镇|乡|街道)"
# 走路5号 and 半路3号 are a size and a date. With the look behind first, a search is slow.
_STREET_KIND = r"(?:路(?<![走半跑]路)|街|大道|巷|胡同|村)"
_ESTATE_KIND = r"(?:小区|花园|家园|苑|公寓|大厦|广场|新村)"

_REGION = rf"(?:{_NAME}{{2,3}}?{_REGION_KIND} ?){{0,4}}"
_STREET = rf"{_NAME}{{1,5}}{_STREET_KIND}{_NUMBER}(?:号(?!店)|弄|组)"
_ESTATE = rf"{_NAME}{{1,5}}(?:{_ESTATE_KIND}|[城府湾庭])"
_BUILDING = rf"{_NUMBER}(?:号楼|栋|幢|座|单元)"
_INSIDE = rf"(?:{_ESTATE}|{_NUMBER}(?:号楼|号院|号|栋|幢|座|单元|期|楼|层|室|房)| ?\d{{3,4}}(?!\d))"
_NUMBERED = re.compile(
    rf"({_REGION}(?:{_STREET}|{_ESTATE}(?:{_NUMBER}[期区])?{_BUILDING}){_INSIDE}{{0,6}}"
    rf"|{_BUILDING}{_INSIDE}{{1,4}})"
)
# Each such address has one of these, and looking for it is a hundred times as quick.
_MAY_BE_NUMBERED = re.compile(r"[\dA-Z一二三四五六七八九十] ?(?:[号弄组栋幢座]|单元)")

# With no number, only its name tells a place from "our estate" or "the way to the shop".
_PROPER = rf"(?:(?![我你他她们的了个这那哪到在是去就还也都很不没有把给从离]){_NAME})"
_COMMON = (
    r"(?<!老旧|高档|隔壁|对面|附近|别家|其他|其它|偏远|一楼|楼下|门口)(?<![农乡马铁线网套顺迷坡])"
)
_PLACE = rf"{_PROPER}{{2,5}}?{_COMMON}(?:{_STREET_KIND}|{_ESTATE_KIND})+(?!道)"
_NAMED_REGION = rf"{_PROPER}{{2,4}}?{_REGION_KIND}(?<![小市城景地]区)(?![场区域]) ?"
_ANNOUNCED = r"(?:[地住]址|[家我]住|住在|家在|[寄送发][到往])[是为在:：\s]{0,3}"
_UNNUMBERED = re.compile(
    rf"{_ANNOUNCED}((?:{_NAMED_REGION}){{0,4}}(?:{_PLACE}){{1,3}})"
    rf"|((?:{_NAMED_REGION}){{1,4}}(?:{_PLACE}){{1,3}})"
)
_MAY_BE_UNNUMBERED = re.compile(f"{_STREET_KIND}|{_ESTATE_KIND}")

_ACCOUNT = re.compile(
    r"(?:微信号?|[v薇威]信|(?<![a-z])[vw]x|wechat)[是为:：\s]{0,3}([a-z][-\w]{5,19})(?![-\w@.])"
    r"|(?<![-\w.+])([-\w.+]{1,64}[@＠][-\w]{1,63}(?:\.[a-z]{2,10}){1,3})",
    re.ASCII | re.IGNORECASE,
)
_MAY_BE_AN_ACCOUNT = re.compile(r"[信@＠]|[vVwW][xXeE]")


def without_addresses(text: str) -> str:
    """Of the same length."""
    for hint, address in (
        (_MAY_BE_AN_ACCOUNT, _ACCOUNT),
        (_MAY_BE_NUMBERED, _NUMBERED),
        (_MAY_BE_UNNUMBERED, _UNNUMBERED),
    ):
        if hint.search(text):
            text = address.sub(starred, text)
    return text


def starred(found: re.Match[str]) -> str:
    """The match, with stars for the group that it ends in."""
    hidden = len(found[found.lastindex or 0])
    return found[0][:-hidden] + "*" * hidden
