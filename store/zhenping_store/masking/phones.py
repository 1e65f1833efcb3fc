"""Masks the phone numbers in a buyer's words, and leaves dates, prices and sizes."""

import re

_SPELLINGS = (
    *("0０零〇", "1１一幺壹", "2２二贰", "3３三叁", "4４四肆"),
    *("5５五伍", "6６六陆", "7７七柒", "8８八捌", "9９九玖"),
)


def _digit(lowest: int, highest: int | None = None) -> str:
    return f"[{''.join(_SPELLINGS[lowest : (highest or lowest) + 1])}]"


_DIGIT = rf"[\d{''.join(_SPELLINGS)}]"
# Joiners make one number of several. Other marks, such as / and 、, more often make a list.
_JOINERS = r"(?:&nbsp;|[\s\-－—_.·*()（）\u200b-\u200f\ufeff]){0,3}"
_MARKS = r"(?:&[a-z]{3,6};|\\n|[\W_杠丨]){0,4}"
_NEXT = rf"(?:{_MARKS}{_DIGIT})"

_MOBILE = rf"(?:86)?{_digit(1)}{_MARKS}{_digit(3, 9)}{_NEXT}{{9}}"
_USUAL_MOBILE = rf"(?:86)?{_digit(1)}{_digit(3, 9)}{_DIGIT}(?:{_MARKS}{_DIGIT}{{4}}){{2}}"
_AREA = rf"{_digit(0)}(?:{_digit(1, 2)}{_DIGIT}|{_digit(3, 9)}{_DIGIT}{{2}})"
_LANDLINE = rf"{_AREA}{_MARKS}{_digit(2, 9)}{_NEXT}{{6,7}}"
_HOTLINE = rf"[48]00{_NEXT}{{7}}"
_ANNOUNCED = r"(?:电话(?:号码?)?|手机号码?|座机|微信号?|qq号?|vx|tel)[是为:：\s]{0,3}"

_MAY_HOLD_A_PHONE = re.compile(rf"(?:{_DIGIT}\D{{0,12}}){{7}}")

_DAY = r"(?:19|20)\d\d[-./](?:1[0-2]|0?\d)[-./][0-3]?\d"
_DATE = rf"(?<!\d){_DAY}(?:-{_DAY})?(?:\s\d\d?(?=:))?(?![-./]?\d)"
_AMOUNT = r"\d{1,5}(?:\.\d\d?)?"
_PRICE = r"\d{1,5}\.\d\d?"
_UNIT = r"(?:元(?!旦)|块|码(?!上)|寸|斤|克|厘米|毫米|毫升|(?:[cm]m|kg|ml)(?![a-z]))"
_MEASURES = (
    rf"(?<![\d.])(?:{_AMOUNT}(?:[-~～/、，,* ]{_AMOUNT}){{0,7}} ?{_UNIT}"
    rf"|(?:{_PRICE}(?:-{_PRICE})?|\d{{1,3}}(?:\*\d{{1,3}}){{2}})(?!{_JOINERS}\d))"
)

# The group is what to mask. A date or a measure is matched so that it is passed over.
_KINDS = [
    re.compile(f"{_DATE}|{pattern}", re.IGNORECASE)
    for pattern in (
        rf"(?<!\d)({_USUAL_MOBILE}|{_LANDLINE})(?!\d)",
        rf"{_MEASURES}|(?<!\d)({_MOBILE}|{_HOTLINE})(?!\d)",
        rf"{_ANNOUNCED}(?!{_DATE}|{_MEASURES})({_DIGIT}{_NEXT}{{6,}})",
        rf"{_MEASURES}|({_DIGIT}(?:{_JOINERS}{_DIGIT}){{6,}})",
    )
]


def without_phones(text: str) -> str:
    """Of the same length. 13812345678 gives 138******78, and a shorter number keeps no digit."""
    if not _MAY_HOLD_A_PHONE.search(text):
        return text
    # Finds may overlap, as when a mobile number's shape is a part of a longer number.
    inside = bytearray(len(text))
    for kind in _KINDS:
        for found in kind.finditer(text):
            if found[1]:
                inside[slice(*found.span(1))] = b"x" * len(found[1])
    characters = list(text)
    for number in re.finditer(b"x+", inside):
        place = slice(*number.span())
        characters[place] = _masked(text[place])
    return "".join(characters)


def _masked(number: str) -> str:
    if len(re.findall(_DIGIT, number)) < 11:
        return "*" * len(number)
    return number[:3] + "*" * (len(number) - 5) + number[-2:]
