"""Lets reviews with good stars draw the line between a remark and a complaint.

Angry reviews and most written samples are plainer than a polite buyer. They teach the words for
faults, but would put that line in the wrong place. So in training each origin has its own line.
"""

from collections.abc import Sequence

import keras
from keras import ops

from zhenping.graph import URGENT
from zhenping_training.data.examples import RECOMBINED, VARIED, Example

_ORIGINS = _GOOD_STARS, _OTHER_REVIEWS, _WRITTEN, _VARIED = range(4)
# With fewer complaints under good stars than this, they cannot draw the line alone.
_FEWEST = 500


def by_origin(
    network: keras.Model, examples: Sequence[Example]
) -> tuple[keras.Model, Sequence[Example]]:
    """A network to train in place of this one, whose layers it shares, and examples for it."""
    polite = {e.text for e in examples if e.good_stars and not e.kind and (e.complaint or 0) >= 0.5}
    if "level" not in network.output or len(polite) < _FEWEST:
        return network, examples
    outputs, others = dict(network.output), len(_ORIGINS) - 1
    # Urgent reviews are too rare for this, so only the levels below them shift.
    shift = keras.layers.Dense(others * URGENT, kernel_initializer="zeros")
    shifts = ops.reshape(shift(network.get_layer("level").input), (-1, others, URGENT))
    level = outputs.pop("level")
    outputs["level_by_origin"] = level[:, None] + ops.pad(shifts, [[0, 0], [1, 0], [0, 1]])
    return keras.Model(network.input, outputs), [e._replace(origin=_origin(e)) for e in examples]


def _origin(example: Example) -> int:
    # Without the recombined ones, the kept line would let praise outweigh a plain complaint.
    if example.good_stars or example.kind == RECOMBINED:
        return _GOOD_STARS
    return {"": _OTHER_REVIEWS, VARIED: _VARIED}.get(example.kind, _WRITTEN)
