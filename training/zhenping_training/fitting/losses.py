"""A loss for each output of a graph. Each passes over the rows that have no label for it."""

from collections.abc import Callable
from typing import Any

from keras import ops

from zhenping.graph import BEGINS, FIRST_TOPIC, NEUTRAL, PRAISE, PROBLEM
from zhenping_training.data.examples import ABOUT
from zhenping_training.fitting.batches import OUTSIDE, UNLABELLED

Tensor = Any

# Of remark, complaint and urgent. Alerts hang on the second, and the third is rare.
_LEVEL_WEIGHTS = (1.0, 2.0, 1.5)


def _binary(target: Tensor, logit: Tensor) -> Tensor:
    return ops.softplus(logit) - ops.cast(target, "float32") * logit


def _yes_or_no(target: Tensor, logit: Tensor) -> Tensor:
    return ops.where(target == UNLABELLED, 0.0, _binary(target, logit))


def _category(shares: Tensor, logits: Tensor) -> Tensor:
    return -ops.sum(shares * ops.log_softmax(logits), axis=-1)


def _summed(target: Tensor, logits: Tensor) -> Tensor:
    return ops.sum(_yes_or_no(target, logits), axis=-1)


def _level(target: Tensor, logits: Tensor) -> Tensor:
    return ops.sum(_yes_or_no(target, logits) * _LEVEL_WEIGHTS, axis=-1)


def _level_by_origin(target: Tensor, logits: Tensor) -> Tensor:
    """The target's last column says which row of the logits answers for it."""
    own = ops.one_hot(ops.cast(target[:, -1], "int32"), logits.shape[1])
    return _level(target[:, :-1], ops.sum(own[..., None] * logits, axis=1))


def _marks(marks: Tensor, logits: Tensor) -> Tensor:
    problem, praise = ops.unstack(ops.cast(marks, "int32"), num=2, axis=-1)
    # Where both hold a token, it is a problem.
    praise = ops.where(problem > OUTSIDE, OUTSIDE, praise)
    mark = ops.maximum(problem, praise)
    kind = ops.maximum(mark - 1, 0) // 2
    # A label that names only an aspect is met by any topic of that aspect.
    allowed = ops.take(ABOUT.astype("float32"), kind % len(ABOUT), axis=0)
    topic = ops.sum(allowed * ops.softmax(logits[..., FIRST_TOPIC:]), axis=-1)
    within = _binary(mark % 2 == 0, logits[..., BEGINS]) - ops.log(topic + 1e-7)
    per_token = (
        2 * _yes_or_no(ops.minimum(problem, 1), logits[..., PROBLEM])
        + _yes_or_no(ops.minimum(praise, 1), logits[..., PRAISE])
        + ops.where(praise > OUTSIDE, _binary(kind >= len(ABOUT), logits[..., NEUTRAL]), 0.0)
        + ops.where(mark > OUTSIDE, within, 0.0)
    )
    return ops.mean(per_token, axis=-1)


LOSSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    **dict.fromkeys(("negative", "neutral", "topics"), _summed),
    "level": _level,
    "level_by_origin": _level_by_origin,
    "category": _category,
    "marks": _marks,
}
LOSS_WEIGHTS = {
    "negative": 2,
    "neutral": 0.5,
    "level": 1,
    "level_by_origin": 1,
    "topics": 1.2,
    "category": 0.7,
    "marks": 2,
}
