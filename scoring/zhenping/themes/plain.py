"""One spelling for reviews and the words sought in them: simplified, half-width, lower case."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from zhenping.bundle import DEFAULT_BUNDLE
from zhenping.cleaning import Cleaner
from zhenping.spec import Cleaning

# What the cleaning makes of a space, and of punctuation that ends a clause.
BREAK = ","


@cache
def _cleaner() -> Cleaner:
    # The shipped table, whichever bundle scores: a shop's words must match the same with any.
    shipped = Cleaning.model_validate_json((DEFAULT_BUNDLE / "cleaning.json").read_bytes())
    return Cleaner(shipped.model_copy(update={"ignore": ()}))


def plain(texts: Sequence[str]) -> list[str]:
    """Each text with every character in its place, so that spans hold."""
    whole, _ = _cleaner().clean(BREAK.join(texts))
    if len(texts) == 1:
        return [whole]
    starts = accumulate((len(text) + 1 for text in texts), initial=0)
    return [whole[start : end - 1] for start, end in pairwise(starts)]
