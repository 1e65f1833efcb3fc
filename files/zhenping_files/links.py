"""The product that a link leads to."""

import re
from typing import Any

from zhenping_schemas.values import MAX_ID_CHARACTERS, read_id

LINK = re.compile(r"\W*(?:https?:)?//")
# Links to one product differ in what tracks the visitor.
_PRODUCT = re.compile(
    r"(?:item\.(?:m\.)?jd\.\w+/(?:product/)?|product\.(?:suning\.com/\d+|dangdang\.com)/"
    r"|/(?:item|detail)\.html?\?(?:[^#]*&)?id=|[?&](?:goods|item|product|sku)_?[iI]d="
    r"|/(?:dp|gp/product|product-reviews)/)(\w+)"
)


def product_in(link: Any) -> str | None:
    """Its id, if the link has the form of a known shop's."""
    found = _PRODUCT.search(str(link)) if LINK.match(str(link)) else None
    return found[1] if found else None


def read_product_id(cell: Any) -> str | None:
    """A link of an unknown form is itself the id."""
    if type(cell) is str and LINK.match(cell):
        return (product_in(cell) or cell.strip().partition("#")[0])[:MAX_ID_CHARACTERS]
    return read_id(cell)
