import re
from pathlib import Path

import pytest

from zhenping_cli.settings import Settings, load_settings
from zhenping_runtime.settings import SettingsError, variable


@pytest.fixture
def load(monkeypatch):
    def load(config_file=None, **variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"ZHENPING_{name}", str(value))
        return load_settings(config_file)

    return load


def test_the_defaults_are_the_public_ones(load):
    expected = {
        "kafka_bootstrap_servers": "localhost:9092",
        "kafka_group": "zhenping",
        "kafka_client": "kafka-python",
        "topic_input": "reviews",
        "topic_scored": "reviews.scored",
        "topic_alerts": "reviews.alerts",
        "topic_dead": "reviews.dead",
        "delivery": "exactly-once",
        "probe_port": 9464,
    }
    assert load().model_dump(include=set(expected)) == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_takes_either_spelling_and_the_environment_wins(load, tmp_path, encoding):
    text = 'ZHENPING_KAFKA_GROUP = "a"\r\ntopic_input = "b"\r\n[fields]\r\ntext = "内容"\r\n'
    (tmp_path / "z.toml").write_bytes(text.encode(encoding))
    settings = load(tmp_path / "z.toml", TOPIC_INPUT="c")
    assert (settings.kafka_group, settings.topic_input) == ("a", "c")
    assert settings.fields == {"text": "内容"}
    assert load(CONFIG=tmp_path / "z.toml") == settings


def test_a_secret_comes_from_a_file_and_is_hidden(load, tmp_path):
    (tmp_path / "secret").write_text("sesame\n")
    settings = load(
        KAFKA_SECURITY_PROTOCOL="SASL_SSL",
        KAFKA_USERNAME="shop",
        KAFKA_PASSWORD_FILE=tmp_path / "secret",
    )
    assert settings.kafka_password.get_secret_value() == "sesame"
    assert "sesame" not in repr(settings)


def test_variables_that_kubernetes_adds_and_empty_ones_are_ignored(load, monkeypatch):
    monkeypatch.delenv("ZHENPING_DATABASE_URL")
    assert load(PORT="tcp://", REDIS_PORT="tcp://", SERVICE_HOST="h", MODEL="") == Settings()


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"DELIVERY": "once"}, "ZHENPING_DELIVERY: Input should be 'exactly-once' or"),
        ({"PROBE_PORT": "70000"}, "ZHENPING_PROBE_PORT"),
        ({"FIELDS": "{text: content}"}, "ZHENPING_FIELDS is not valid JSON"),
        ({"FIELDS": '{"txet": "content"}'}, "ZHENPING_FIELDS: txet"),
        ({"TOPIC_ALERTS": "差评"}, "ZHENPING_TOPIC_ALERTS"),
        ({"TOPIC_DEAD": "reviews"}, "ZHENPING_TOPIC_INPUT and ZHENPING_TOPIC_DEAD must"),
        ({"KAFKA_BOOTSTRAP_SERVER": "k:1"}, "Did you mean ZHENPING_KAFKA_BOOTSTRAP_SERVERS"),
        ({"KAFKA_BOOTSTRAP_SERVERS": "kafka://u:sesame@k"}, "ZHENPING_KAFKA_BOOTSTRAP_SERVERS"),
        ({"KAFKA_PASSWORD": "sesame"}, "ZHENPING_KAFKA_SECURITY_PROTOCOL"),
        ({"KAFKA_PASSWORD_FILE": "no-such-file"}, "ZHENPING_KAFKA_PASSWORD_FILE"),
        ({"SCHEMA_REGISTRY_CA_FILE": "no-such-file"}, "ZHENPING_SCHEMA_REGISTRY_CA_FILE"),
        ({"NOTIFY_WEBHOOK_SECRET": "whsec_sesame0123456789a"}, "ZHENPING_NOTIFY_WEBHOOK_SECRET"),
    ],
)
def test_a_wrong_value_is_named_and_never_quoted(load, variables, message):
    with pytest.raises(SettingsError, match=re.escape(message)) as caught:
        load(**variables)
    assert "sesame" not in str(caught.value)


def test_an_unknown_name_in_a_file_is_refused(load, tmp_path):
    (tmp_path / "z.toml").write_text("colour = 1")
    with pytest.raises(SettingsError, match="colour is not a setting"):
        load(tmp_path / "z.toml")


def test_the_docs_list_every_setting_with_its_default():
    page = (Path(__file__).parents[2] / "docs" / "settings.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`ZHENPING_.*?) \| (.*?) ?\|", page, re.MULTILINE)
    listed = {name: shown for names, shown in rows for name in re.findall(r"\w+", names)}
    assert listed.keys() == set(map(variable, Settings.model_fields))
    for field, default in Settings():
        if default not in (None, {}, []):
            shown = str(default).lower() if isinstance(default, bool) else default
            shown = ",".join(shown) if isinstance(shown, tuple) else shown
            assert listed[variable(field)] == f"`{shown}`"
