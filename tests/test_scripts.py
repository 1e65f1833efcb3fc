"""scripts/test on a machine that has no Java, Maven or servers, and no way to install them."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts/test"


@pytest.fixture
def bare_path(tmp_path):
    for program in ("dirname", "sed", "id"):
        (tmp_path / program).symlink_to(shutil.which(program))
    (tmp_path / "uv").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "uv").chmod(0o755)
    return {"PATH": str(tmp_path)}


def test_it_runs_the_other_tests_and_says_what_it_left_out(bare_path):
    done = subprocess.run([SCRIPT], env=bare_path, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stdout.endswith(" -m not servers\n")
    assert done.stderr.endswith("install: java (17 or later) maven redis-server postgresql\n")
    assert "install: chromium\n" in done.stderr
    assert "helm kube-apiserver etcd docker-compose bwrap promtool\n" in done.stderr


def test_in_ci_that_is_a_failure(bare_path):
    done = subprocess.run([SCRIPT], env=bare_path | {"CI": "1"}, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
