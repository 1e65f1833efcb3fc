import pytest

from tests.training.reviews import made_up
from tests.training.tiny_bert import save_tiny_bert
from zhenping import Scorer
from zhenping_training import train as training
from zhenping_training.data.written_samples import written_samples


@pytest.fixture(scope="module")
def teacher(zhenping, data, tmp_path_factory):
    """MFFMB on a tiny random encoder, and on few written samples, to be quick."""
    folder = tmp_path_factory.mktemp("mffmb")
    characters = sorted({character for row in made_up(400) for character in row["text"]})
    save_tiny_bert(folder / "encoder", characters)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "written_samples", lambda: written_samples()[::50])
        options = ["--encoder", folder / "encoder", "--epochs", 6, "--batch-size", 16]
        status, _, errors = zhenping(
            "train", "--recipe", "mffmb", "--data", data, "-o", folder / "model", *options
        )
        assert status == 0, errors
        yield folder / "model"


def accuracy(zhenping, model, bundle):
    status, _, errors = zhenping("export", model, "-o", bundle)
    assert status == 0, errors
    rows = made_up(100, seed=9)
    verdicts = Scorer(bundle).score([row["text"] for row in rows])
    return (
        sum((v.p_negative > 0.5) == (r["rating"] == 1) for v, r in zip(verdicts, rows, strict=True))
        / 100
    )


def test_mffmb_exports_to_a_bundle_that_scores(zhenping, teacher, tmp_path):
    assert accuracy(zhenping, teacher, tmp_path) >= 0.8


def test_the_default_recipe_learns_from_a_teacher(zhenping, teacher, data, tmp_path):
    options = ["--teacher", teacher, "--variations", 2, "--batch-size", 32]
    status, _, errors = zhenping("train", "--data", data, "-o", tmp_path / "model", *options)
    assert status == 0, errors
    assert accuracy(zhenping, tmp_path / "model", tmp_path / "bundle") >= 0.9
