"""Masks buyers' phone numbers and street addresses. A text keeps its length, so spans hold."""

import re
from typing import Any

from zhenping.evidence import alert_of
from zhenping_desk.escapes import Judged, unescaped_verdict
from zhenping_desk.phones import without_phones
from zhenping_schemas import Alert, Verdict
from zhenping_store import Case

_NAME = r"[一-鿿]"
_NUMBER = r" ?(?:[A-Za-z]?\d{1,4}(?:-\d{1,4}){0,2}|[一二三四五六七八九十]{1,3}|[A-Z]) ?"
_REGION = rf"(?:{_NAME}{{2,3}}?(?:省|市|新?区|县|镇|乡|街道) ?){{0,4}}"
# 走路5号 and 半路3号 are a size and a date.
_STREET = rf"{_NAME}{{1,5}}(?:(?<![走半跑])路|街|大道|巷|胡同|村){_NUMBER}(?:号(?!店)|弄|组)"
_ESTATE = rf"{_NAME}{{1,5}}(?:小区|花园|家园|苑|公寓|大厦|广场|新村|城|府|湾|庭)"
_BUILDING = rf"{_NUMBER}(?:号楼|栋|幢|座|单元)"
_INSIDE = rf"(?:{_ESTATE}|{_NUMBER}(?:号楼|号院|号|栋|幢|座|单元|期|楼|层|室|房)| ?\d{{3,4}}(?!\d))"
_ADDRESS = re.compile(
    rf"{_REGION}(?:{_STREET}|{_ESTATE}(?:{_NUMBER}[期区])?{_BUILDING}){_INSIDE}{{0,6}}"
    rf"|{_BUILDING}{_INSIDE}{{1,4}}"
)
# Every address has one of these, and looking for it is a hundred times as quick.
_MAY_HOLD_AN_ADDRESS = re.compile(r"[\dA-Z一二三四五六七八九十] ?(?:[号弄组栋幢座]|单元)")
_MAY_HOLD_A_PHONE = re.compile(r"(?:[\d零〇一幺壹二贰三叁四肆五伍六陆七柒八捌九玖]\D{0,12}){7}")
# A mobile number, or a landline with its area code apart. No order number looks like these.
_PLAIN_PHONE = re.compile(
    r"(?<![\dA-Za-z])(?:(?:\+?86-?)?1[3-9]\d(?:[ -]?\d{4}){2}|0\d{2,3}[ -]\d{3,4}[ -]?\d{4})(?!\d)"
)
_PRIVATE_COLUMN = re.compile(
    r"地址|住址|电话|联系方式|微信|邮箱|姓名|收[货件]人|手机号?$|手机号码|addr|phone(?![_ ]?model)"
    r"|mobile|wechat|e-?mail|receiver|recipient|consignee|real_?name|(?<![a-z])tel(?![a-z])",
    re.IGNORECASE,
)


def masked(text: str) -> str:
    """For a buyer's own words, in which any long number may be a way to reach them."""
    return _without_addresses(without_phones(text) if _MAY_HOLD_A_PHONE.search(text) else text)


def masked_cell(value: Any) -> Any:
    """For notes and passed-through columns, whose order and parcel numbers must stay."""
    if isinstance(value, dict):
        return {name: masked_column(name, each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(masked_cell, value))
    if isinstance(value, str) or (isinstance(value, int) and _PLAIN_PHONE.fullmatch(str(value))):
        return _without_addresses(
            _PLAIN_PHONE.sub(lambda found: without_phones(found[0]), str(value))
        )
    return value


def masked_column(name: str, value: Any) -> Any:
    """One whose name says that it holds a way to reach the buyer is masked whatever its form."""
    if _PRIVATE_COLUMN.search(name) and isinstance(value, str | int) and value != "":
        return masked_cell(value) if _PLAIN_PHONE.fullmatch(str(value)) else "***"
    return masked_cell(value)


def masked_verdict(verdict: Judged) -> Judged:
    """An opinion's words are cut from the masked text, as they may hold half a number."""
    texts = {
        name: (text := getattr(verdict, name)) and masked(text) for name in ("text", "follow_up")
    }
    opinions = [
        each.model_copy(
            update={"words": (texts[each.source] or "")[slice(*each.span)] or masked(each.words)}
        )
        for each in verdict.opinions
    ]
    changes = texts | {"opinions": opinions, "extra": masked_cell(verdict.extra)}
    copy = verdict.model_copy(update=changes)
    if isinstance(copy, Alert):
        copy.evidence = alert_of(copy.model_dump() | {"alert": copy.reason}).evidence
    return copy


def masked_case(case: Case, reader: str | None) -> Case:
    """Whoever holds a case needs the number to call, and sees it whole."""
    if case.status == "claimed" and case.assignee == reader:
        return case
    changes = {
        "alert": case.alert and masked_verdict(case.alert),
        "verdict": case.verdict and masked_verdict(case.verdict),
        "history": [s.model_copy(update={"note": masked_cell(s.note)}) for s in case.history],
    }
    return case.model_copy(update=changes)


def shown(verdict: Verdict) -> Verdict:
    """As people read it. Programs get a text's escapes as the shop sent them."""
    return masked_verdict(unescaped_verdict(verdict))


def shown_case(case: Case, reader: str | None) -> Case:
    texts = {name: getattr(case, name) for name in ("alert", "verdict")}
    plain = {name: unescaped_verdict(each) for name, each in texts.items() if each}
    return masked_case(case.model_copy(update=plain), reader)


def _without_addresses(text: str) -> str:
    if not _MAY_HOLD_AN_ADDRESS.search(text):
        return text
    return _ADDRESS.sub(lambda found: "*" * len(found[0]), text)
