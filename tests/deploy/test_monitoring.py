import json
import re
from pathlib import Path

import yaml
from prometheus_client.parser import text_string_to_metric_families

from stack import wait_until
from tests.consumer.bundles import variant
from tests.consumer.shop import COMPLAINT, Shop, review
from tests.consumer.test_service import running
from tests.deploy.chart import CHART, ROOT, run
from zhenping.spec import Reference
from zhenping_desk import stream

RULES = yaml.safe_load((CHART / "monitoring/rules.yaml").read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
SCENES = Path(__file__).with_name("rule_scenes.yaml")


def test_the_service_exposes_every_metric_and_label_that_they_name(settings, tmp_path):
    variant(tmp_path / "model", reference=Reference(unknown_word_rate=0, score_shares=(0.1,) * 10))
    reviews = [review(number, COMPLAINT * 50, created_at="soon") for number in range(100)]
    Shop(settings).send(b"not json", *reviews)
    with running(tmp_path / "log", model=tmp_path / "model") as (_, probe):
        last = "zhenping_drift_limit{", "zhenping_dead_letters_total{", "zhenping_fields_total{"
        wait_until(lambda: all(name in probe("/metrics")[1] for name in last), "the metrics")
        families = text_string_to_metric_families(probe("/metrics")[1])
    # test_pod.py finds the desk's two on a running desk.
    families = [*families, *stream.UP.collect(), *stream.claim.LAG.collect()]
    samples = [sample for family in families for sample in family.samples]

    for query in QUERIES + [rule["expr"] for rule in RULES] + [json.dumps(DASHBOARD["templating"])]:
        names = set(re.findall(r"\b(?:zhenping|process)_\w+", query))
        named = [sample for sample in samples if sample.name in names]
        assert names == {sample.name for sample in named} != set(), query
        labels = {label for sample in named for label in sample.labels} | {"namespace", "job"}
        assert set(re.findall(r"\w+", " ".join(re.findall(r"by \((.*?)\)", query)))) <= labels, (
            query
        )
        for label, value in re.findall(r'(\w+)="(\w+)"', query):
            assert any(sample.labels.get(label) == value for sample in named), query


def test_the_queries_of_the_dashboard_parse(tmp_path):
    rules = [{"record": "q", "expr": query.replace("$__rate_interval", "5m")} for query in QUERIES]
    groups = [{"name": "dashboard", "rules": rules}]
    (tmp_path / "rules.json").write_text(json.dumps({"groups": groups}))
    assert "SUCCESS" in run("promtool", "check", "rules", "--lint=none", tmp_path / "rules.json")


def test_each_alarm_fires_in_its_scene_and_in_no_other(tmp_path):
    scenes = yaml.safe_load(SCENES.read_text())
    healthy = scenes[0]["series"]
    firing = 'group by (alertname) (ALERTS{alertstate="firing"})'
    tests = []
    for scene in scenes:
        series = [{"series": k, "values": v} for k, v in (healthy | scene["series"]).items()]
        alarms = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in scene["fires"]]
        check = {"expr": firing, "eval_time": "60m", "exp_samples": alarms}
        tests.append({"interval": "1m", "input_series": series, "promql_expr_test": [check]})
    suite = {"rule_files": [str(CHART / "monitoring/rules.yaml")], "tests": tests}
    (tmp_path / "suite.json").write_text(json.dumps(suite))
    run("promtool", "test", "rules", tmp_path / "suite.json")
    assert {name for scene in scenes for name in scene["fires"]} == {r["alert"] for r in RULES}


def test_the_runbook_has_a_section_for_each_alarm():
    sections = re.findall(r"^## (Zhenping\w+)", (ROOT / "docs/runbook.md").read_text("utf-8"), re.M)
    assert sections == [rule["alert"] for rule in RULES]
