import json

import keras_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tests.training.reviews import made_up, write
from tests.training.tiny_bert import save_tiny_bert
from zhenping import Scorer
from zhenping.graph import onnx_graph
from zhenping_training.distillation.encoder import Encoder, bert_graph

pytestmark = pytest.mark.usefixtures("few_written")


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert") / "encoder"
    save_tiny_bert(folder, sorted({character for row in made_up(400) for character in row["text"]}))
    return folder


def accuracy(zhenping, model, bundle):
    status, _, errors = zhenping("export", model, "-o", bundle)
    assert status == 0, errors
    rows = made_up(100, seed=9)
    verdicts = Scorer(bundle).score([row["text"] for row in rows])
    return (
        sum((v.p_negative > 0.5) == (r["rating"] == 1) for v, r in zip(verdicts, rows, strict=True))
        / 100
    )


def test_mffmb_exports_to_a_bundle_that_scores(zhenping, encoder, data, tmp_path):
    options = ["--recipe", "mffmb", "--encoder", encoder, "--learning-rate", 0.005]
    status, _, errors = zhenping("train", "--data", data, "-o", tmp_path / "model", *options)
    assert status == 0, errors
    assert accuracy(zhenping, tmp_path / "model", tmp_path / "bundle") >= 0.8


def test_the_default_recipe_learns_levels_from_a_teacher(zhenping, encoder, tmp_path):
    rows = [{**row, "level": "complaint" if row["rating"] == 1 else "none"} for row in made_up(400)]
    data, teacher, model = (
        write(tmp_path / "d.jsonl", rows),
        tmp_path / "teacher",
        tmp_path / "model",
    )
    options = ["--recipe", "teacher", "--encoder", encoder, "--batch-size", 32]
    status, _, errors = zhenping("train", "--data", data, "-o", teacher, *options)
    assert status == 0, errors
    assert "is a teacher" in zhenping("export", teacher, "-o", tmp_path / "none")[2]

    options = ["--teacher", teacher, "--variations", 0.5, "--batch-size", 32]
    status, _, errors = zhenping("train", "--data", data, "-o", model, *options)
    assert status == 0, errors
    assert accuracy(zhenping, model, tmp_path / "bundle") >= 0.9
    verdicts = Scorer(tmp_path / "bundle").score(row["text"] for row in made_up(20, seed=9))
    assert [verdict.level == "complaint" for verdict in verdicts] == [False, True] * 10


def test_the_encoders_graph_gives_what_keras_hub_gives(encoder):
    ids = np.array([[2, 7, 9, 8, 3]], np.int32)
    config = json.loads((encoder / "config.json").read_bytes())
    graph = bert_graph(config, load_file(encoder / "model.safetensors"))
    inputs = {"token_ids": ids, "segment_ids": ids * 0, "padding_mask": ids * 0 + 1}
    expected = keras_hub.models.BertBackbone.from_preset(str(encoder))(inputs)["sequence_output"]
    vectors = onnx_graph(graph.SerializeToString())(ids)["vectors"]
    np.testing.assert_allclose(vectors, expected, atol=1e-4)


def test_the_encoder_in_8_bits_stays_close_to_its_float_graph(tmp_path):
    """Weights that all have full size overflow most, on a CPU that adds products in 16 bits."""
    save_tiny_bert(folder := tmp_path / "encoder", "甲乙丙丁戊己庚辛")
    weights = {
        name: np.sign(array) / 4 if array.ndim == 2 and name.startswith("encoder") else array
        for name, array in load_file(folder / "model.safetensors").items()
    }
    save_file(weights, folder / "model.safetensors")
    graph = bert_graph(json.loads((folder / "config.json").read_bytes()), weights)
    exact = onnx_graph(graph.SerializeToString())(np.array([[2, *range(5, 13), 3]], np.int32))

    encoder = Encoder(str(folder))
    [vectors] = encoder.vectors([np.array([[*map(encoder.vocabulary.index, "甲乙丙丁戊己庚辛")]])])
    np.testing.assert_allclose(vectors, exact["vectors"][:, 1:-1], atol=0.1)


def test_a_missing_encoder_is_named(zhenping, data, tmp_path):
    options = ["--recipe", "teacher", "--encoder", tmp_path]
    status, _, errors = zhenping("train", "--data", data, "-o", tmp_path / "model", *options)
    assert status == 1
    assert "it has no config.json" in errors
