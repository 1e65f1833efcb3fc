"""The short form of the fault suite."""

import random
import sys
from pathlib import Path

import pytest

from tests.conftest import skip_if_missing
from tests.faults.audit import Tally, breaches
from tests.faults.faults import FAULTS, kill_in_mid_write
from tests.faults.suite import RECOVERY_SECONDS, run


@pytest.mark.servers
@pytest.mark.timeout(900)
def test_no_fault_loses_or_doubles_anything(tmp_path):
    faults = random.Random(1).sample(FAULTS, len(FAULTS))
    ways = [("kafka-python", "exactly-once"), ("librdkafka", "exactly-once")]
    ways += [("librdkafka", "at-least-once")]
    with skip_if_missing():
        results, recoveries = run(tmp_path, faults, 10_000, 1, ways=ways, hasty=True)
    for fleet, tallies in results.items():
        assert breaches(tallies, fleet.exactly_once) == [], fleet.name
    assert max(recoveries) < RECOVERY_SECONDS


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
            command=command,
            hasty=True,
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
