"""A network's Keras weights, as a bundle keeps them for `zhenping tune`."""

import io
from collections import defaultdict

import keras
import numpy as np

from zhenping.arrays import Floats


def packed_weights(network: keras.Model) -> bytes:
    """Each array is kept in 16 bits where that loses nothing."""
    arrays = {
        f"{layer.name}/{place}": half
        if np.array_equal(array, half := array.astype("f2"))
        else array
        for layer in network.layers
        for place, array in enumerate(layer.get_weights())
    }
    np.savez_compressed(out := io.BytesIO(), **arrays)
    return out.getvalue()


def unpacked_weights(packed: bytes) -> dict[str, list[Floats]]:
    """By the layer's name, as its `set_weights` takes them."""
    layers = defaultdict(list)
    with np.load(io.BytesIO(packed)) as arrays:
        for name, array in arrays.items():
            layers[name.rpartition("/")[0]].append(array.astype(np.float32))
    return dict(layers)
