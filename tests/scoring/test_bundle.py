import json
import shutil

import pytest

from zhenping import BundleError, Scorer
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle, read_weights, write_bundle


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DEFAULT_BUNDLE, tmp_path / "bundle")


def test_the_shipped_bundle_is_under_25_megabytes():
    assert sum(path.stat().st_size for path in DEFAULT_BUNDLE.iterdir()) < 25_000_000


@pytest.mark.parametrize(
    "name", ["model.onnx", "settings.json", "cleaning.json", "vocabulary.json"]
)
def test_a_cut_or_missing_file_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-1])
    with pytest.raises(BundleError, match=f"damaged: {name} fails its checksum"):
        Scorer(copy)
    (copy / name).unlink()
    with pytest.raises(BundleError, match=f"{name}: No such file"):
        Scorer(copy)


@pytest.mark.parametrize("content", ["", "{", "[]", '{"format_version": 1}'])
def test_a_broken_manifest_is_refused(copy, content):
    (copy / "bundle.json").write_text(content)
    with pytest.raises(BundleError, match="is damaged"):
        Scorer(copy)


def test_a_newer_format_is_refused_whatever_else_it_holds(copy):
    (copy / "bundle.json").write_text(json.dumps({"format_version": 3, "files": []}))
    with pytest.raises(BundleError, match=r"format version 3, newer than the 2 .* Upgrade"):
        Scorer(copy)


def test_a_folder_that_is_no_bundle_says_how_to_get_one(tmp_path):
    with pytest.raises(BundleError, match="zhenping export"):
        Scorer(tmp_path)


def test_a_graph_that_the_runtime_rejects_is_a_bundle_error(tmp_path, spec):
    write_bundle(tmp_path, spec, b"not a graph")
    with pytest.raises(BundleError, match="ONNX Runtime cannot load"):
        Scorer(tmp_path)


def test_the_name_follows_the_content_and_not_the_place(copy):
    shipped = load_bundle(DEFAULT_BUNDLE)
    assert load_bundle(copy).name == shipped.name
    shorter = shipped.spec.model_copy(update={"vocabulary": shipped.spec.vocabulary[:-1]})
    write_bundle(copy, shorter, shipped.graph, read_weights(copy))
    assert load_bundle(copy).name != shipped.name
