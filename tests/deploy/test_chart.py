import json
import re
import tomllib

import pytest
import yaml
from pydantic import SecretStr

from tests.deploy.chart import CHART, EVERYTHING, ROOT, env_of, pod_of, render, run
from zhenping_cli.settings import Settings
from zhenping_runtime.settings import variable

SECRET = {"name": "ours", "key": "value"}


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
        "ZHENPING_THEMES": "/themes/themes.toml",
        "ZHENPING_TOPIC_INPUT": "comments",
        "TZ": "Asia/Shanghai",
    }
    assert [volume["name"] for volume in consumer["volumes"]] == ["tmp", "models", "themes"]
    assert objects["ConfigMap", "themes"]["data"] == {"themes.toml": '[watch]\nwords = ["鼓包"]\n'}
    assert consumer["serviceAccountName"] == "care"
    database = {"secretKeyRef": {"name": "postgres", "key": "url"}}
    assert env_of(desk)["ZHENPING_DATABASE_URL"] == database
    hosts = json.loads(env_of(desk)["ZHENPING_DESK_ALLOWED_HOSTS"])
    assert {"desk.example.com", "desk.internal", "shop-zhenping-desk"} <= set(hosts)


def test_by_default_one_desk_keeps_sqlite_on_a_claim_that_outlives_the_release():
    objects = render({})
    claim = objects["PersistentVolumeClaim", "desk"]["metadata"]
    assert claim["annotations"] == {"helm.sh/resource-policy": "keep"}
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": claim["name"]}}
    assert volume in pod_of(objects, "desk")["volumes"]
    assert objects["Deployment", "desk"]["spec"]["strategy"] == {"type": "Recreate"}

    objects = render({"sqlite": {"existingClaim": "ours"}})
    assert ("PersistentVolumeClaim", "desk") not in objects
    assert pod_of(objects, "desk")["volumes"][1]["persistentVolumeClaim"] == {"claimName": "ours"}


@pytest.mark.parametrize(
    "values",
    [
        {"secrets": {"ZHENPING_DATABASE_URL": SECRET}},
        {"secrets": {"ZHENPING_DATABASE_URL_FILE": SECRET}},
        {"settings": {"ZHENPING_DATABASE_URL": "postgresql://care@postgres/care"}},
    ],
)
def test_on_postgresql_desks_roll_with_no_volume_and_the_consumer_is_not_told(values):
    objects = render(values | {"desk": {"replicas": 3}})
    assert ("PersistentVolumeClaim", "desk") not in objects
    assert objects["Deployment", "desk"]["spec"]["strategy"]["type"] == "RollingUpdate"
    assert "sqlite" not in str(pod_of(objects, "desk"))
    assert "DATABASE" not in str(pod_of(objects, "consumer"))


def keda_trigger(keda=(), **values):
    objects = render({"keda": {"enabled": True, **dict(keda)}, **values})
    return objects["ScaledObject", "consumer"]["spec"]["triggers"][0]["metadata"]


def test_keda_takes_the_brokers_from_their_secret_unless_it_is_given_others():
    secrets = {"ZHENPING_KAFKA_BOOTSTRAP_SERVERS": SECRET}
    trigger = keda_trigger(secrets=secrets)
    assert "bootstrapServers" not in trigger
    assert trigger["bootstrapServersFromEnv"] == "ZHENPING_KAFKA_BOOTSTRAP_SERVERS"
    trigger = keda_trigger({"metadata": {"bootstrapServers": "k.kafka:9092"}}, secrets=secrets)
    assert "bootstrapServersFromEnv" not in trigger
    assert trigger["bootstrapServers"] == "k.kafka:9092"


@pytest.mark.parametrize(
    ("protocol", "metadata", "tls"),
    [
        ("SSL", {}, "enable"),
        ("SASL_SSL", {}, "enable"),
        ("SASL_PLAINTEXT", {}, None),
        # KEDA refuses it in both the trigger and a TriggerAuthentication.
        ("SSL", {"tls": ""}, None),
    ],
)
def test_keda_uses_tls_where_the_service_does(protocol, metadata, tls):
    settings = {"ZHENPING_KAFKA_SECURITY_PROTOCOL": protocol}
    assert keda_trigger({"metadata": metadata}, settings=settings).get("tls") == tls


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
        "sasl": "plaintext",
    }


def test_prometheus_finds_and_may_reach_both_roles_and_consumers_that_are_not_ready():
    objects = render(EVERYTHING)
    monitor = objects["ServiceMonitor", "monitoring"]["spec"]
    [prometheus] = EVERYTHING["networkPolicy"]["metricsFrom"]
    for role, endpoint in zip(["consumer", "desk"], monitor["endpoints"], strict=True):
        service = objects["Service", role]
        assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
        assert endpoint["port"] == service["spec"]["ports"][0]["name"]
        assert prometheus in objects["NetworkPolicy", role]["spec"]["ingress"][0]["from"]
    assert objects["Service", "consumer"]["spec"]["publishNotReadyAddresses"]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"consumer": {"replica": 3}}, "replica"),
        ({"settings": {"kafka_group": "care"}}, "kafka_group"),
        ({"secrets": {"ZHENPING_KAFKA_PASSWORD": "typed in"}}, "ZHENPING_KAFKA_PASSWORD"),
        ({"settings": {"ZHENPING_REDIS_URL": "redis://:pw@redis"}}, "is a secret"),
        ({"settings": {"ZHENPING_PROBE_PORT": 1}}, "the chart's to set"),
        ({"ingress": {"enabled": True, "host": "desk.example.com"}}, "sign-in"),
        ({"desk": {"replicas": 2}}, "SQLite.*split the queue.*secrets.ZHENPING_DATABASE_URL"),
        ({"settings": {"ZHENPING_DATABASE_URL": "sqlite:////tmp/a.db"}}, "must name PostgreSQL"),
        ({"settings": {"ZHENPING_DATABASE_URL": "postgresql://a:pw@b/c"}}, "is a secret"),
        (
            {"keda": {"enabled": True}, "secrets": {"ZHENPING_KAFKA_GROUP_FILE": SECRET}},
            "keda.metadata.consumerGroup",
        ),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, words):
    with pytest.raises(AssertionError, match=words):
        render(values)


def test_no_secret_setting_can_be_typed_into_the_values():
    fields = Settings.model_fields.items()
    secrets = [variable(name) for name, field in fields if SecretStr.__name__ in repr(field)]
    assert "ZHENPING_KAFKA_PASSWORD" in secrets
    secrets.remove("ZHENPING_DATABASE_URL")  # It is refused only with a password.
    for name in secrets:
        with pytest.raises(AssertionError, match=f"settings.{name} is a secret"):
            render({"settings": {name: "typed in"}})


def test_the_values_in_the_docs_render():
    page = (ROOT / "docs/kubernetes.md").read_text("utf-8")
    [example] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert ("Ingress", "desk") in render(yaml.safe_load(example))
