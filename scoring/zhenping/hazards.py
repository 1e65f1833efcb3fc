"""Dangers that are too rare in training reviews to be learnt, and that buyers put mildly."""

import re
from collections.abc import Sequence

from zhenping.arrays import Ints
from zhenping.spans import NEGATIVE_AT

# About this share of the training reviews in which one is found are labelled urgent.
P_URGENT = 0.9
_HAZARD = re.compile(
    "漏电|触电|麻手|电麻|冒烟|冒火星|起火|自燃|火花|玻璃渣|[煤燃]气(?:味|泄漏)"
    "|(?:电池|充电宝|后盖|胎)[^，,。]{0,5}鼓(?:包|起来)"
)
_DENIED = re.compile("[不没无未防怕否]|担心")
_REACH = 3


def with_hazards(texts: Sequence[str], opinions: Ints) -> list[int]:
    """The texts that name one in a problem that the model marked, and do not deny it."""
    found = []
    for index, start, end in opinions[opinions[:, 3] == NEGATIVE_AT, :3].tolist():
        text = texts[index]
        for hazard in _HAZARD.finditer(text, max(0, start - 2 * _REACH), end + _REACH):
            is_marked = start < hazard.end() and hazard.start() < end
            if is_marked and not _DENIED.search(
                text, max(0, hazard.start() - _REACH), hazard.end()
            ):
                found.append(index)
    return found
