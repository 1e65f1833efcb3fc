import json
import shutil

import pytest
from prometheus_client import REGISTRY
from structlog.testing import capture_logs

from stack import wait_until
from tests.consumer.bundles import GLOOMY, SHIPPED, variant
from tests.consumer.shop import COMPLAINT, Shop, review, shipped_scorer, zhenping
from tests.consumer.test_service import running
from zhenping import Scorer
from zhenping_alerts import AlertClient
from zhenping_cli.settings import Settings
from zhenping_consumer.batch import BatchScorer
from zhenping_runtime.kafka import Record
from zhenping_runtime.model_watch import ModelWatch


class Watched:
    def __init__(self, path, themes=None):
        self.path, self.swaps, self.now = path, [], 0
        self.watch = ModelWatch(Settings(model=path, themes=themes), clock=lambda: self.now)
        self.settle()

    def settle(self):
        """Returns the reasons that it logged for refusals."""
        with capture_logs() as lines:
            for _ in range(3):
                before = self.watch.scorer
                self.watch.look()
                if self.watch.scorer is not before:
                    self.swaps.append(self.watch.scorer)
        return [line["reason"] for line in lines if line["event"].endswith(" refused")]

    @property
    def models(self):
        return [scorer.model for scorer in self.swaps]

    @property
    def refused(self):
        return REGISTRY.get_sample_value("zhenping_model_refused")


@pytest.fixture
def watched(tmp_path):
    variant(tmp_path / "live")
    return Watched(tmp_path / "live")


def flip(link, target):
    link.with_name("next").symlink_to(target)
    link.with_name("next").replace(link)


def test_a_half_copied_bundle_is_refused_until_it_is_whole(watched, tmp_path):
    name = variant(tmp_path / "new", **GLOOMY)
    shutil.copytree(tmp_path / "new", watched.path, dirs_exist_ok=True)
    (watched.path / "model.onnx").write_bytes(SHIPPED.graph[:1000])
    [reason] = watched.settle()
    assert "model.onnx fails its checksum" in reason
    assert (watched.models, watched.refused) == ([], 1)
    (watched.path / "model.onnx").write_bytes(SHIPPED.graph)
    assert watched.settle() == []
    assert (watched.models, watched.refused) == ([name], 0)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"graph": b"no graph"}, "cannot load"),
        ({"vocabulary": (*SHIPPED.spec.vocabulary, "龘")}, "cannot score"),
        ({"vocabulary": ("<pad>", "，", "。", "！", "？")}, "no score"),
    ],
)
def test_a_broken_bundle_with_right_checksums_is_refused(watched, fault, words):
    variant(watched.path, **fault)
    [reason] = watched.settle()
    assert words in reason
    assert (watched.models, watched.refused) == ([], 1)


def test_a_missing_folder_is_refused_and_the_same_bundle_is_not_swapped_in_again(watched):
    shutil.rmtree(watched.path)
    assert len(watched.settle()) == 1
    variant(watched.path)
    assert (watched.settle(), watched.models, watched.refused) == ([], [], 0)


def test_a_refusal_is_tried_again_after_a_minute(watched, monkeypatch):
    name = variant(watched.path, **GLOOMY)
    with monkeypatch.context() as patch:
        patch.setattr("pathlib.Path.read_bytes", lambda path: path.with_name("gone").read_text())
        watched.settle()
    watched.settle()
    assert watched.models == []
    watched.now = 60
    watched.settle()
    assert watched.models == [name]


@pytest.mark.parametrize("like_a_kubernetes_volume", [False, True])
def test_it_follows_a_link_to_a_new_bundle_and_back(tmp_path, like_a_kubernetes_volume):
    names = [variant(tmp_path / "v1"), variant(tmp_path / "v2", **GLOOMY)]
    (volume := tmp_path / "volume").mkdir()
    flip(link := volume / "..data", tmp_path / "v1")
    for file in link.iterdir():
        (volume / file.name).symlink_to(f"..data/{file.name}")
    watched = Watched(volume if like_a_kubernetes_volume else link)
    for version in ("v2", "v1"):
        flip(link, tmp_path / version)
        assert watched.settle() == []
    assert watched.models == names[::-1]


def test_a_batch_ends_with_the_model_that_it_began_with(tmp_path):
    new = variant(tmp_path, **GLOOMY)
    scorers = [shipped_scorer()]
    batches = BatchScorer(Settings(), lambda: scorers[-1])

    def swapping_midway():
        yield Record("reviews", 0, 0, 0, None, review("r1"), [])
        scorers.append(Scorer(tmp_path))

    for model in SHIPPED.name, new:
        _, _, verdict, _ = batches.score(swapping_midway()).messages[0]
        assert json.loads(verdict)["model"] == model


def test_the_service_swaps_with_no_rebalance_and_outlives_a_broken_bundle(settings, tmp_path):
    shop, log, live = Shop(settings), tmp_path / "log", tmp_path / "live"
    old = variant(live)

    def score(review_id):
        shop.send(review(review_id))
        wait_until(lambda: review_id in shop.scored_ids(), "its verdict")

    with running(log, model=live) as (_, probe):
        score("before")
        (live / "model.onnx").write_bytes(b"")
        wait_until(lambda: "zhenping_model_refused 1.0" in probe("/metrics")[1], "the refusal")
        score("meanwhile")
        assert probe("/readyz") == (200, "ok\n")
        new = variant(live, **GLOOMY)
        wait_until(lambda: f'model_info{{name="{new}"}}' in probe("/metrics")[1], "the swap")
        score("after")
    verdicts = [(each["model"], each["sentiment"]) for each in shop.verdicts()]
    assert verdicts == [(old, "positive"), (old, "positive"), (new, "negative")]
    events = [json.loads(line)["event"] for line in log.read_text().splitlines()]
    assert events.count("partitions assigned") == 1


def test_history_scored_again_raises_only_the_alerts_that_are_new(settings, tmp_path):
    shop = Shop(settings)
    shop.send(review("known", COMPLAINT), review("missed"))
    shop.consume()
    [known] = shop.alerts()
    new = variant(tmp_path, **GLOOMY)
    apart = {name: f"{getattr(settings, name)}.2" for name in ("topic_scored", "topic_dead")}
    group = f"{settings.kafka_group}.2"
    done = zhenping("consume", "--until-idle", model=tmp_path, kafka_group=group, **apart)
    assert done.returncode == 0, done.stderr

    missed, unchanged = shop.alerts()
    assert (missed.review_id, missed.model, unchanged) == ("missed", new, known)
    with AlertClient(settings) as client:
        events = client.follow("care", from_start=True).read(1)
    assert [(e.kind, e.review_id) for e in events] == [("raised", "known"), ("raised", "missed")]
    assert len(shop.verdicts()) == 2
    shop.change(**apart)
    assert [verdict["model"] for verdict in shop.verdicts()] == [new, new]
