"""A pretrained BERT, fitted to a bundle's own vocabulary so that serving needs no WordPiece."""

import numpy as np
from keras import ops

from zhenping.vocabulary import PAD, RESERVED
from zhenping_training.data.labelled import TrainingError
from zhenping_training.fitting.losses import Tensor

try:
    import keras_hub
except ImportError:
    raise TrainingError("BERT recipes need the mffmb extra: uv sync --extra mffmb") from None


def encoded(ids: Tensor, vocabulary: tuple[str, ...], preset: str) -> Tensor:
    """BERT's vector for each of `ids`. `preset` is a folder, or hf:// and a model's name."""
    try:
        pretrained = keras_hub.models.BertBackbone.from_preset(preset)
        pieces = keras_hub.tokenizers.BertTokenizer.from_preset(preset)
    except (ValueError, OSError) as error:
        raise TrainingError(f"Cannot load the encoder {preset}: {error}") from None

    # A word that BERT spells in several pieces starts from their mean.
    rows = [[pieces.pad_token_id], *[[pieces.token_to_id("[UNK]")]] * (len(RESERVED) - 1)]
    rows += [list(row) or rows[1] for row in pieces(list(vocabulary[len(RESERVED) :]))]
    rows += [[pieces.cls_token_id], [pieces.sep_token_id]]
    table = pretrained.token_embedding.get_weights()[0]
    config = pretrained.get_config() | {"vocabulary_size": len(rows), "name": "encoder"}
    bert = keras_hub.models.BertBackbone.from_config(config)
    for layer, source in zip(bert.layers, pretrained.layers, strict=True):
        if layer is bert.token_embedding:
            layer.set_weights([np.array([table[np.array(row)].mean(axis=0) for row in rows])])
        else:
            layer.set_weights(source.get_weights())

    # [CLS] goes in front, and [SEP] takes the place of the first padding.
    opening, closing = len(vocabulary), len(vocabulary) + 1
    before = ops.pad(ids, [[0, 0], [1, 0]], constant_values=opening)
    after = ops.pad(ids, [[0, 0], [0, 1]], constant_values=PAD)
    is_end = ops.logical_and(ops.equal(after, PAD), ops.not_equal(before, PAD))
    framed = ops.pad(ops.where(is_end, closing, after), [[0, 0], [1, 0]], constant_values=opening)
    inputs = {
        "token_ids": framed,
        "segment_ids": framed * 0,
        "padding_mask": ops.cast(ops.not_equal(framed, PAD), "int32"),
    }
    return ops.cast(bert(inputs)["sequence_output"][:, 1:-1], "float32")
