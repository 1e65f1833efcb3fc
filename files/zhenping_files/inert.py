"""Keeps a buyer's text from acting on a terminal."""

import re

# Control codes, line separators, and the marks that reverse the direction of writing.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def inert_text(text: str) -> str:
    """On one line. Wrap it in rich's Text, which reads no markup."""
    return _ACTIVE.sub(" ", text)


def inert_json(line: str) -> str:
    """The same JSON value. Encoders escape only the first 32 control codes."""
    return _ACTIVE.sub(lambda found: f"\\u{ord(found[0]):04x}", line)
