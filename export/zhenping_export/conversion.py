"""Converts a Keras network to an ONNX graph."""

import keras
import onnx
import tensorflow as tf
import tf2onnx

from zhenping.graph import INPUT
from zhenping_export.rewriting import rewrite

_OPSET = 17


def to_onnx(network: keras.Model) -> onnx.ModelProto:
    signature = [tf.TensorSpec(network.input_shape, tf.int32, INPUT)]
    function = tf.function(lambda ids: network(ids, training=False), input_signature=signature)
    model: onnx.ModelProto = tf2onnx.convert.from_function(function, signature, opset=_OPSET)[0]
    rewrite(model.graph)
    return model
