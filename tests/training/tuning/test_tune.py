"""Runs the commands of docs/own-model.md once, for a shop with words and goods of its own."""

import io
import random
import re
import shlex
import shutil
import sys
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from tests.training.labelling.stand_in import StandIn
from tests.training.reviews import CHINESE, made_up, write
from zhenping import Review, Scorer
from zhenping.bundle import DEFAULT_BUNDLE, load_bundle, write_bundle
from zhenping_cli.labels import read_labelled
from zhenping_cli.settings import load_settings
from zhenping_store import Label, Store
from zhenping_training.data.labelled import TrainingError
from zhenping_training.labelling.answers import Answer
from zhenping_training.labelling.workbook import write_workbook
from zhenping_training.recipes.default import Sizes, with_votes
from zhenping_training.tuning import tune
from zhenping_training.tuning.contest import Contest, Section
from zhenping_training.tuning.starting import Start

PAGE = (Path(__file__).parents[3] / "docs/own-model.md").read_text("utf-8")
COMMANDS = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines()
THINGS = CHINESE[0].split()


def jargon(count, seed=0):
    """In this trade 丙铁线 is a fault, which no other model can know. Every other one has it."""
    rng = random.Random(seed)
    return [
        f"{'，'.join(rng.sample(THINGS, 3))}，有{'丙铁线' if number % 2 else '甲木纹'}"
        for number in range(count)
    ]


def fill_in(path):
    def row(text):
        answer = Answer("complaint", ["build"], None) if "丙" in text else Answer("none", [], None)
        return {"text": text, "follow_up": None, "rating": 5}, answer

    write_workbook(path, [row(review.text) for review in read_labelled([path])])


def more_inputs():
    goods = [
        {"text": f"{a}{b}的雨伞，伞骨结实", "category": "雨具"} for a in THINGS for b in THINGS[:4]
    ]
    Path("words.txt").write_text("丙铁线 10 n\n从未出现的词\n", "utf-8-sig")
    with Store(load_settings()) as store:
        for number, (a, b) in enumerate(product(THINGS, THINGS[:5])):
            review = Review(review_id=number, text="很好", follow_up=f"{a}，{b}，有戊土气")
            store.labels.put(
                Label.on(review, "mark" if number % 4 else "decision", level="complaint")
            )
    return [write(Path("goods.jsonl"), goods), "--desk", "--dictionary", "words.txt"]


def test_the_page_leads_from_an_export_to_a_better_model(zhenping, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    rows = [({"text": text, "follow_up": None, "rating": 5}, None) for text in jargon(200)]
    write_workbook(Path("export.xlsx"), rows)
    printed = {}
    with StandIn() as server:
        for line in COMMANDS:
            program, *words = shlex.split(re.sub(r"http://\S+", server.url, line))
            if program == "export":
                monkeypatch.setenv(*words[0].split("="))
                continue
            if words[0] == "tune":
                for path in Path("labels").glob("*.xlsx"):
                    fill_in(path)
                words += more_inputs()
            status, printed[words[0]], errors = zhenping(*words)
            assert status == 0, errors

    assert "The new model is better" in printed["tune"]
    assert "Category added: 雨具" in printed["tune"]
    assert "丙铁线" in Path("ours/changed.csv").read_text("utf-8-sig")
    assert "set ZHENPING_ALERT_THRESHOLD" in printed["evaluate"]
    assert [r.complains for r in read_labelled([Path("scored.xlsx")])] == [False, True] * 100

    scorer = Scorer("ours/bundle")
    assert [v.level == "complaint" for v in scorer.score(jargon(10, seed=1))] == [False, True] * 5
    marked, goods = scorer.score(["台灯，有戊土气", "朋友家里的雨伞，伞骨结实"])
    assert (marked.level, goods.category) == ("complaint", "雨具")
    hotel, slow, fine = scorer.score(
        ["酒店房间很干净，早餐不错，前台热情", "物流太慢了，差评", "很好"]
    )
    assert (hotel.category, slow.topics[0], fine.level) == ("hotel", "delivery", "none")

    spec, _ = Start.read(Path("ours/bundle")).grown(["很好"], (), ())
    assert spec.cleaning.dictionary == ("丙铁线",)
    assert "丙铁线" in spec.vocabulary


def test_a_worse_model_is_named_so_and_replaces_nothing(zhenping, tmp_path, monkeypatch):
    def export(model, folder):
        shutil.copytree(DEFAULT_BUNDLE, folder, dirs_exist_ok=True)

    worse = Contest(Section("", [""], []), [], ["Alert F1 -0.200"], [])
    monkeypatch.setattr(tune, "tuned", lambda *_: SimpleNamespace(save=Path.touch))
    monkeypatch.setattr(tune, "export", export)
    monkeypatch.setattr(tune, "contest", lambda *_: worse)
    status, _, errors = zhenping("tune", write(tmp_path / "a.jsonl", made_up(200)), "-o", tmp_path)
    assert (status, (tmp_path / "bundle").exists()) == (1, False)
    assert "The new model is worse than the old one: Alert F1 -0.200" in errors


def test_a_bundle_with_other_sizes_than_the_recipe_has_today_can_be_a_start():
    shipped = load_bundle(DEFAULT_BUNDLE)
    stored = with_votes(shipped.spec, Sizes(width=64, units=48, summary=128, tagging=48))
    weights = {layer.name: layer.get_weights() for layer in stored.layers}
    _, network = Start(shipped, weights).grown(["很好"], (), ())
    ids = np.arange(5, 13)[None]
    np.testing.assert_allclose(network(ids)["level"], stored(ids)["level"], atol=1e-6)


def test_a_bundle_without_weights_cannot_be_a_start(tmp_path):
    shipped = load_bundle(DEFAULT_BUNDLE)
    write_bundle(tmp_path, shipped.spec, shipped.graph)
    with pytest.raises(TrainingError, match=r"has format 1.*Start from the shipped model"):
        Start.read(tmp_path)
