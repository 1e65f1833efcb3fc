"""The product as a user installs it: outside the checkout, with no extra."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = ROOT / "scripts/uv"


def run(folder, *command):
    # Without bytecode, each command would compile its imports again.
    left_out = "PYTHONPATH", "PYTHONDONTWRITEBYTECODE"
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """The folder of a fresh environment that holds the product alone."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        run(folder, UV, "build", "--wheel", "--out-dir", folder, ROOT)
        [source] = folder.glob("*.whl")
    elif (ROOT / ".git").exists():
        source = f"git+{ROOT.as_uri()}@{run(ROOT, 'git', 'rev-parse', 'HEAD').strip()}"
    else:
        pytest.skip("not a git checkout")
    run(folder, UV, "venv", "--python", sys.executable, "env")
    run(folder, UV, "pip", "install", "--python", "env/bin/python", source)
    return folder


def test_the_demo_runs_without_tensorflow(installed):
    packages = run(installed, UV, "pip", "freeze", "--python", "env/bin/python")
    assert "onnxruntime" in packages
    assert not [name for name in ("tensorflow", "keras", "torch") if name in packages]
    assert "ALERT" in run(installed, "env/bin/zhenping", "demo", "--once")


def test_the_service_runs(installed, service_env):
    run(installed, "env/bin/zhenping", "publish", ROOT / "tests/files/samples/clean.csv")
    run(installed, "env/bin/zhenping", "consume", "--until-idle")
    alert = json.loads(run(installed, "env/bin/zhenping", "alerts", "list", "--json"))
    assert alert["review_id"] == "900000000000000002"
