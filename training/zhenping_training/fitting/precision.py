"""The number formats that a network computes and stores in."""

from collections.abc import Iterator
from contextlib import contextmanager

import keras
import numpy as np


@contextmanager
def arithmetic(mixed: bool) -> Iterator[None]:
    """Layers that are made in here compute in 16 bits if `mixed`."""
    before = keras.config.dtype_policy()
    keras.config.set_dtype_policy("mixed_bfloat16" if mixed else "float32")
    try:
        yield
    finally:
        keras.config.set_dtype_policy(before)


def round_tables(network: keras.Model) -> None:
    """Round embeddings to 16 bits before calibrating, so that export halves them without loss."""
    for layer in network.layers:
        if isinstance(layer, keras.layers.Embedding):
            layer.set_weights([table.astype(np.float16) for table in layer.get_weights()])
