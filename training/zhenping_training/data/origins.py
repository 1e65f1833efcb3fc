"""Where an example comes from, so that a network can keep apart how each origin draws its levels.

An angry, written or recombined complaint is plainer than a polite buyer's. They teach the words for
faults, but would put the line between a remark and a complaint in the wrong place.
"""

from collections.abc import Sequence

from zhenping_training.data.examples import RECOMBINED, Example

# The first draws the line that a model keeps.
ORIGINS = _GOOD_STARS, _OTHER_REVIEWS, _WRITTEN, _JOINED = range(4)
# With fewer complaints under good stars than this, they cannot draw the line alone.
_FEWEST = 500


def with_origins(examples: Sequence[Example]) -> list[Example]:
    polite = {e.text for e in examples if e.good_stars and (e.complaint or 0) >= 0.5}
    if len(polite) < _FEWEST:
        return list(examples)
    return [example._replace(origin=_origin(example)) for example in examples]


def _origin(example: Example) -> int:
    if example.kind:
        return _JOINED if example.kind == RECOMBINED else _WRITTEN
    return _GOOD_STARS if example.good_stars else _OTHER_REVIEWS
