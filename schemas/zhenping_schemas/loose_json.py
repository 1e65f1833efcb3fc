"""JSON as programs really write it: with NaN, and with texts that were cut in mid-character."""

import re
from typing import Any

from pydantic_core import from_json

# Whole escapes are matched too, so that neither is taken for the start of a half.
_HALF_CHARACTER = re.compile(
    rb"(\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w)"
    rb"|\\u[dD][89a-fA-F]\w\w"
    rb"|\xed[\xa0-\xbf][\x80-\xbf]"
    rb'|(?:[\xf0-\xf4][\x80-\xbf]{0,2}|[\xe0-\xef][\x80-\xbf]?)(?=")'
)


def read_json(data: bytes) -> Any:
    """Half a character becomes U+FFFD. Raises ValueError for anything else that is not JSON."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        mended = _HALF_CHARACTER.sub(lambda found: found[1] or rb"\ufffd", data)
        return from_json(mended, cache_strings="keys")
