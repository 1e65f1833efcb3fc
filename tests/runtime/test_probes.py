import re
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest
from prometheus_client.metrics import MetricWrapperBase

from zhenping_cli.settings import Settings
from zhenping_consumer import metrics
from zhenping_desk import stream
from zhenping_runtime import metrics as shared
from zhenping_runtime.probes import Health, serve_probes
from zhenping_runtime.settings import SettingsError


def test_liveness_follows_the_loop_and_not_the_servers():
    now = [0]
    health = Health(lambda: now[0])
    health.trouble, health.watched["copier"] = "no Kafka", SimpleNamespace(problem="no Redis")
    assert health.why_not_live() == []
    assert health.why_not_ready() == ["scoring: no Kafka", "copier: no Redis"]
    now[0] = 121
    assert health.why_not_live() == ["the loop has been stuck for 121 s"]
    health.beat()
    assert health.why_not_live() == []


def test_a_taken_port_is_an_error_only_if_it_was_chosen():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = {"probe_host": "127.0.0.1", "probe_port": taken.getsockname()[1]}
        with serve_probes(Settings.model_construct(set(), **address), Health()) as port:
            assert port != address["probe_port"]
        with (
            pytest.raises(SettingsError, match="ZHENPING_PROBE_PORT"),
            serve_probes(Settings(**address), Health()),
        ):
            pass


def test_the_docs_list_every_metric():
    page = (Path(__file__).parents[2] / "docs" / "service.md").read_text(encoding="utf-8")
    listed = re.findall(r"`(zhenping_\w+?)(?:_total|_info)?[`{]", page)
    declared = [
        each
        for module in (metrics, shared, stream, stream.claim)
        for each in vars(module).values()
        if isinstance(each, MetricWrapperBase)
    ]
    assert set(listed) == {each.describe()[0].name for each in declared}
