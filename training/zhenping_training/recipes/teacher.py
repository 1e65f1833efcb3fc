"""A BiLSTM over a frozen BERT's vectors: the teacher that a CPU can train."""

import keras
from keras import layers, ops

from zhenping.spec import ModelSpec
from zhenping_training.distillation.encoder import Encoder
from zhenping_training.recipes.recipe import Options, Recipe, verdict_outputs

_WIDTH, _UNITS, _SUMMARY = 192, 96, 192


def _build(spec: ModelSpec, options: Options) -> keras.Model:
    vectors = keras.Input((None, Encoder(options.encoder).width))
    x = layers.Dense(_WIDTH, activation="gelu")(layers.SpatialDropout1D(0.1)(vectors))
    states = layers.Bidirectional(layers.LSTM(_UNITS, return_sequences=True))(x)
    pooled = ops.concatenate([ops.max(states, axis=1), ops.max(x, axis=1)], axis=-1)
    summary = layers.Dense(_SUMMARY, activation="relu")(layers.Dropout(0.15)(pooled))
    return keras.Model(vectors, verdict_outputs(summary, states, spec))


RECIPE = Recipe(
    segmenter="characters",
    lengths=(8, 12, 16, 20, 26, 32, 40, 48, 60, 76, 96, 128, 176, 256, 384),
    epochs=3,
    batch_size=64,
    learning_rate=2e-3,
    build=_build,
    reads_vectors=True,
)
