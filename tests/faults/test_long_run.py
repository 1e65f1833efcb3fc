import subprocess
import sys

import pytest


@pytest.mark.slow
@pytest.mark.servers
@pytest.mark.timeout(3600)
def test_a_million_reviews_come_through_a_hundred_faults(pytestconfig):
    command = [sys.executable, "-m", "tests.faults"]
    assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == 0
