"""The fault suite can fail."""

import sys
from pathlib import Path

import pytest

from tests.conftest import skip_if_missing
from tests.faults.audit import Tally, breaches
from tests.faults.faults import kill_in_mid_write
from tests.faults.suite import HASTY, run


@pytest.mark.servers
def test_the_suite_fails_when_the_commit_comes_before_the_write(tmp_path):
    command = sys.executable, str(Path(__file__).with_name("commit_first.py")), "consume"
    ways = [("kafka-python", "exactly-once")]
    with skip_if_missing():
        results, _ = run(
            tmp_path,
            [kill_in_mid_write],
            1000,
            1,
            ways=ways,
            brokers=1,
            members=1,
            command=command,
            timeouts=HASTY,
            desk=False,
        )
    (tallies,) = results.values()
    assert tallies["verdicts"].lost > 0
    assert breaches(tallies, exactly_once=True)


def test_only_at_least_once_may_double_and_never_in_redis():
    doubled = Tally.of({1, 2}, [1, 2, 2])
    assert Tally.of({1, 2, 3}, [1, 1, 1, 9]) == Tally(expected=3, lost=2, doubled=2, stray=1)
    assert breaches({"verdicts": doubled}, exactly_once=True)
    assert not breaches({"verdicts": doubled}, exactly_once=False)
    assert breaches({"Redis": doubled}, exactly_once=False)
