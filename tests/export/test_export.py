import keras
import numpy as np
import onnx
import pytest
from keras import layers

from zhenping.bundle import load_bundle, read_weights
from zhenping.spec import ModelSettings, ModelSpec
from zhenping.vocabulary import RESERVED
from zhenping_export import export as exporting
from zhenping_export.trained import ExportError, TrainedModel, load_trained
from zhenping_export.weights import unpacked_weights
from zhenping_training.data.cleaning_rules import standard_cleaning


def tiny(seed=0, **embedding):
    keras.utils.set_random_seed(seed)
    spec = ModelSpec(
        settings=ModelSettings(recipe="tiny", segmenter="rjieba", lengths=(4, 8)),
        cleaning=standard_cleaning(),
        vocabulary=(*RESERVED, "好", "差"),
    )
    ids = keras.Input((None,), dtype="int32")
    x = layers.Embedding(7, 4, embeddings_initializer="he_normal", name="table", **embedding)(ids)
    return TrainedModel(spec, keras.Model(ids, {"negative": layers.Dense(1)(layers.LSTM(4)(x))}))


def graph_of(bundle):
    return onnx.load_from_string(load_bundle(bundle).graph).graph


def test_the_lstm_is_the_fused_node_and_only_a_rounded_table_is_halved(tmp_path):
    model = tiny()
    assert exporting.export(model, tmp_path).startswith("tiny-")
    assert "LSTM" in {node.op_type for node in graph_of(tmp_path).node}
    assert onnx.TensorProto.FLOAT16 not in {t.data_type for t in graph_of(tmp_path).initializer}

    table = model.network.get_layer("table")
    table.set_weights([table.get_weights()[0].astype(np.float16)])
    exporting.export(model, tmp_path)
    assert onnx.TensorProto.FLOAT16 in {t.data_type for t in graph_of(tmp_path).initializer}


def test_a_bundle_keeps_the_keras_weights(tmp_path):
    model = tiny()
    exporting.export(model, tmp_path)
    kept = unpacked_weights(read_weights(tmp_path))
    assert len(kept) == 3
    for name, arrays in kept.items():
        np.testing.assert_equal(arrays, model.network.get_layer(name).get_weights())


def test_a_masked_lstm_is_refused(tmp_path):
    with pytest.raises(ExportError, match="fused LSTM node"):
        exporting.export(tiny(mask_zero=True), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_graph_that_differs_from_keras_is_refused(tmp_path, monkeypatch):
    other = exporting.to_onnx(tiny(seed=1).network)
    monkeypatch.setattr(exporting, "to_onnx", lambda network: other)
    with pytest.raises(ExportError, match="ONNX and Keras differ"):
        exporting.export(tiny(), tmp_path / "bundle")
    assert not (tmp_path / "bundle").exists()


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "settings.json").write_text("mine")
    with pytest.raises(ExportError, match="is not a bundle"):
        exporting.export(tiny(), tmp_path)
    assert (tmp_path / "settings.json").read_text() == "mine"


def test_a_trained_folder_from_a_newer_release_is_refused(tmp_path):
    tiny().save(tmp_path)
    description = tmp_path / "model.json"
    description.write_bytes(description.read_bytes().replace(b'_version":1', b'_version":2'))
    with pytest.raises(ExportError, match="newer release: format_version"):
        load_trained(tmp_path)
