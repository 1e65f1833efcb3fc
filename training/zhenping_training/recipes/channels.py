"""Ways to sum up a row of token vectors. MFFMB joins two of them, and its baselines use one."""

from collections.abc import Callable

from keras import layers, ops

from zhenping.vocabulary import PAD
from zhenping_training.fitting.losses import Tensor

# Token vectors and their ids to one vector per text, and the token vectors that it came from.
Channel = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]

_UNITS = 128


def text_cnn(x: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    maps = [layers.Conv1D(_UNITS, width, activation="relu")(x) for width in (2, 3, 4)]
    return ops.concatenate([ops.max(features, axis=1) for features in maps], axis=-1), x


def _states(x: Tensor) -> Tensor:
    return layers.Bidirectional(layers.LSTM(_UNITS, return_sequences=True))(x)


def bilstm(x: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    """The state in which each direction ends."""
    states = _states(x)
    return ops.concatenate([states[:, -1, :_UNITS], states[:, 0, _UNITS:]], axis=-1), states


def bilstm_mixed_pooling(x: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    states = _states(x)
    return ops.concatenate([ops.max(states, axis=1), ops.mean(states, axis=1)], axis=-1), states


def bilstm_attention(x: Tensor, ids: Tensor) -> tuple[Tensor, Tensor]:
    states = _states(x)
    scores = layers.Dense(1)(layers.Dense(_UNITS, activation="tanh")(states))
    padding = ops.cast(ops.equal(ids, PAD), "float32")[:, :, None]
    return ops.sum(ops.softmax(scores - 1e4 * padding, axis=1) * states, axis=1), states
