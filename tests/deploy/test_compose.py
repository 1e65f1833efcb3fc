import json
import os
from pathlib import Path

import pytest

from tests.consumer.shop import COMPLAINT
from tests.deploy.chart import ROOT, run
from zhenping import Scorer
from zhenping.settings import ScoringSettings
from zhenping_cli.settings import load_settings

TOKENS = json.dumps({"care": "a-token-for-the-tests"})


@pytest.fixture(scope="module")
def services():
    """As Compose reads the file. `config` needs no engine, and is pointed at none."""
    environment = {"DOCKER_HOST": f"unix://{os.devnull}", "ZHENPING_DESK_TOKENS": TOKENS}
    arguments = "-f", ROOT / "deploy/compose.yaml", "config", "--format=json"
    return json.loads(run("docker-compose", *arguments, env=environment))["services"]


@pytest.mark.parametrize("role", ["consumer", "desk"])
def test_its_settings_load_and_name_the_broker_as_it_advertises_itself(services, role, monkeypatch):
    for name, value in services[role]["environment"].items():
        monkeypatch.setenv(name, value)
    advertised = services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"].split(",")
    assert f"INTERNAL://{load_settings().kafka_bootstrap_servers}" in advertised


def test_the_desk_names_the_database_which_is_on_a_volume(services):
    postgres = services["postgres"]
    user, name = (postgres["environment"][f"POSTGRES_{each}"] for each in ("USER", "DB"))
    url = services["desk"]["environment"]["ZHENPING_DATABASE_URL"]
    assert url == f"postgresql://{user}@postgres:5432/{name}"
    assert [volume["type"] for volume in postgres["volumes"]] == ["volume"]


@pytest.mark.parametrize("role", ["consumer", "desk"])
def test_the_themes_file_that_it_mounts_loads(services, role):
    [volume] = services[role]["volumes"]
    inside = Path(services[role]["environment"]["ZHENPING_THEMES"])
    themes = volume["source"] / inside.relative_to(volume["target"])
    [verdict] = Scorer.from_settings(ScoringSettings(themes=themes)).score([COMPLAINT])
    assert verdict.sentiment == "negative"


def test_its_ports_are_open_to_this_machine_alone(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
