import json
import re
import tomllib

import pytest
import yaml
from pydantic import SecretStr

from tests.deploy.chart import CHART, EVERYTHING, ROOT, env_of, pod_of, render, run
from zhenping_cli.settings import Settings
from zhenping_runtime.settings import variable


def test_it_passes_lint_and_has_the_version_of_the_product():
    run("helm", "lint", "--strict", CHART)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_by_default_the_desk_is_not_on_the_network():
    objects = render({})
    assert ("Service", "desk") not in objects
    assert "ZHENPING_DESK_LISTEN_HOST" not in env_of(pod_of(objects, "desk"))


def test_settings_secrets_and_the_model_reach_the_pods_that_need_them():
    objects = render(EVERYTHING)
    consumer, desk = pod_of(objects, "consumer"), pod_of(objects, "desk")
    assert consumer["containers"][0]["image"] == "shop/zhenping:20270102"
    assert env_of(consumer) == {
        "ZHENPING_FIELDS": '{"text":"content"}',
        "ZHENPING_KAFKA_BOOTSTRAP_SERVERS": "kafka:9092",
        "ZHENPING_KAFKA_CHECK_HOSTNAME": "false",
        "ZHENPING_KAFKA_GROUP": "care",
        "ZHENPING_MAX_RECORD_BYTES": "2097152",
        "ZHENPING_MODEL": "/models/current",
        "ZHENPING_PROBE_PORT": "9464",
        "ZHENPING_REDIS_URL": {"secretKeyRef": {"name": "redis", "key": "url"}},
        "ZHENPING_TOPIC_INPUT": "comments",
        "TZ": "Asia/Shanghai",
    }
    assert [volume["name"] for volume in consumer["volumes"]] == ["tmp", "models"]
    hosts = json.loads(env_of(desk)["ZHENPING_DESK_ALLOWED_HOSTS"])
    assert {"desk.example.com", "desk.internal", "shop-zhenping-desk"} <= set(hosts)


def test_keda_follows_the_group_and_owns_the_replicas():
    objects = render(EVERYTHING)
    assert "replicas" not in objects["Deployment", "consumer"]["spec"]
    [trigger] = objects["ScaledObject", "consumer"]["spec"]["triggers"]
    assert trigger["metadata"] == {
        "bootstrapServers": "kafka:9092",
        "consumerGroup": "care",
        "topic": "comments",
        "lagThreshold": "20000",
        "offsetResetPolicy": "earliest",
        "tls": "enable",
    }


def test_the_service_monitor_finds_pods_that_are_not_ready():
    objects = render(EVERYTHING)
    monitor, service = objects["ServiceMonitor", "monitoring"], objects["Service", "consumer"]
    assert (
        monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    )
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert service["spec"]["publishNotReadyAddresses"]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"consumer": {"replica": 3}}, "replica"),
        ({"settings": {"kafka_group": "care"}}, "kafka_group"),
        ({"secrets": {"ZHENPING_KAFKA_PASSWORD": "typed in"}}, "ZHENPING_KAFKA_PASSWORD"),
        ({"settings": {"ZHENPING_REDIS_URL": "redis://:pw@redis"}}, "is a secret"),
        ({"settings": {"ZHENPING_PROBE_PORT": 1}}, "the chart's to set"),
        ({"ingress": {"enabled": True, "host": "desk.example.com"}}, "sign-in"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, words):
    with pytest.raises(AssertionError, match=words):
        render(values)


def test_no_secret_setting_can_be_typed_into_the_values():
    fields = Settings.model_fields.items()
    secrets = [variable(name) for name, field in fields if SecretStr.__name__ in repr(field)]
    assert "ZHENPING_KAFKA_PASSWORD" in secrets
    for name in secrets:
        with pytest.raises(AssertionError, match=f"settings.{name} is a secret"):
            render({"settings": {name: "typed in"}})


def test_the_values_in_the_docs_render():
    page = (ROOT / "docs/kubernetes.md").read_text("utf-8")
    [example] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert ("Ingress", "desk") in render(yaml.safe_load(example))
