"""MFFMB (Xie and Yu, 2022): BERT into a TextCNN and a BiLSTM with attention, and its baselines."""

import keras
from keras import layers, ops

from zhenping.spec import ModelSpec
from zhenping_training.fitting.precision import arithmetic
from zhenping_training.recipes import channels
from zhenping_training.recipes.recipe import Options, Recipe, token_ids, verdict_outputs


def _bert_into(*used: channels.Channel) -> Recipe:
    def build(spec: ModelSpec, options: Options) -> keras.Model:
        from zhenping_training.recipes.bert import encoded

        ids = token_ids()
        with arithmetic(options.mixed_precision):
            vectors = encoded(ids, spec.vocabulary, options.encoder)
        x = layers.Dropout(0.1)(vectors)
        results = [channel(x, ids) for channel in used]
        summary, per_token = (ops.concatenate(list(p), axis=-1) for p in zip(*results, strict=True))
        return keras.Model(ids, verdict_outputs(layers.Dropout(0.1)(summary), per_token, spec))

    return Recipe(
        segmenter="characters",
        lengths=(12, 20, 32, 48, 64, 96, 128, 192, 256, 384),
        epochs=2,
        batch_size=32,
        learning_rate=6e-5,
        build=build,
        recombined=0.08,
    )


RECIPES = {
    "mffmb": _bert_into(channels.text_cnn, channels.bilstm_attention),
    "bert-textcnn": _bert_into(channels.text_cnn),
    "bert-bilstm": _bert_into(channels.bilstm),
    "bert-bilstm-pooling": _bert_into(channels.bilstm_mixed_pooling),
    "bert-bilstm-attention": _bert_into(channels.bilstm_attention),
}
