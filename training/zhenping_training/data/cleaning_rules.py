"""The cleaning that training writes into a bundle, where it stays fixed for that bundle's life."""

import unicodedata
from functools import cache

import opencc

from zhenping.cleaning import BLANK, SEPARATOR
from zhenping.spec import Cleaning

_KEPT_MARKS = ",.!?:;。、%*()[]<>/\\-_\"'#&@"
_LABEL_ENDINGS = (
    "外观|外形|速度|效果|音效|特色|时间|程度|性能|保护|品质|评测|大小|材质|续航|音质|工艺|感受"
)

_IGNORED = (
    # Shops' sentences for an empty review.
    r"此用户(?:未|没有?)(?:及时)?(?:填写|[做作]出|进行)?评[价论](?:内容)?",
    r"您(?:未|没有?)填写(?:评[价论])?(?:内容)?(?:,*默认好评)?",
    r"评价方未及时[做作]出评价",
    r"系统默认(?:好评|评价|评论)",
    r"该用户(?:觉得商品(?:非常好|还?不错)|(?:未|没有)(?:及时)?(?:填写|[做作]出)评[价论](?:内容)?)",
    r"no_message",
    # A line end that an export wrote out: its backslash stays, and reads as a pause.
    r"\\([nrt])",
    r"<(/?(?:br|p|div|span|img|a|b)\b[^<>\x00]{0,200}>)",
    # A form's label with nothing after it. A filled one stays: it names what is being judged.
    rf":(?<=([\u4e00-\u9fff]{{2}}(?:{_LABEL_ENDINGS}):))"
    rf"(?=(?:,|\\[nr])*+(?:\x00|\Z|[\u4e00-\u9fff]{{2}}(?:{_LABEL_ENDINGS}):))",
)


@cache
def standard_cleaning() -> Cleaning:
    """Simplified characters, half-width forms and lower case, with one form for each pause."""
    simplified = opencc.OpenCC("t2s").convert
    characters = (chr(code) for code in range(0x20000) if not 0xD800 <= code <= 0xDFFF)
    pairs = {old: new for old in characters if (new := _plain(old)) != old}
    for code in range(0x3400, 0xA000):
        if len(new := simplified(chr(code))) == 1 and new != chr(code):
            pairs[chr(code)] = new
    # OpenCC leaves these two, whose simplified form depends on the word. In reviews it does not.
    pairs |= {"著": "着", "妳": "你"}
    return Cleaning(
        replace="".join(pairs),
        replace_with="".join(pairs.values()),
        ignore=_IGNORED,
        follow_up_marker=r"\[(?:追评|追加评[价论]|追加)\]:?",
    )


def _plain(character: str) -> str:
    folded = unicodedata.normalize("NFKC", character).lower()
    character = folded if len(folded) == 1 else {"…": "。"}.get(character, character)
    character = {"【": "[", "】": "]"}.get(character, character)
    category = unicodedata.category(character)
    if character in _KEPT_MARKS + SEPARATOR:
        return character
    # Many buyers type a space or a tilde where others put a comma.
    if category[0] in "PZ" or character.isspace() or character == "~":
        return ","
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    return BLANK if category in ("Cc", "Cf", "Mn", "Me") or is_skin_tone else character
