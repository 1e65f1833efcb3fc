"""Masks what the desk shows: verdicts, cases, notes and a shop's own columns."""

import re
from typing import Any

from zhenping.evidence import alert_of
from zhenping_desk.escapes import Judged, unescaped_verdict
from zhenping_schemas import Alert, Verdict
from zhenping_store import Case
from zhenping_store.masking import masked
from zhenping_store.masking.addresses import without_addresses
from zhenping_store.masking.names import without_names
from zhenping_store.masking.phones import without_phones

# A mobile number, or a landline with its area code apart. No order number looks like these.
_PLAIN_PHONE = re.compile(
    r"(?<![\dA-Za-z])(?:(?:\+?86-?)?1[3-9]\d(?:[ -]?\d{4}){2}|0\d{2,3}[ -]\d{3,4}[ -]?\d{4})(?!\d)"
)
_PRIVATE_COLUMN = re.compile(
    r"地址|住址|电话|联系方式|微信|邮箱|姓名|收[货件]人|手机号?$|手机号码|addr|phone(?![_ ]?model)"
    r"|mobile|wechat|e-?mail|receiver|recipient|consignee|real_?name|^author$|(?<![a-z])tel(?![a-z])",
    re.IGNORECASE,
)


def masked_cell(value: Any) -> Any:
    """For notes and passed-through columns, whose order and parcel numbers must stay."""
    if isinstance(value, dict):
        return {name: masked_column(name, each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(masked_cell, value))
    if isinstance(value, str) or (isinstance(value, int) and _PLAIN_PHONE.fullmatch(str(value))):
        text = _PLAIN_PHONE.sub(lambda found: without_phones(found[0]), str(value))
        return without_names(without_addresses(text))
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
