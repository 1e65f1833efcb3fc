"""The short form of the fault suite: each fault that one broker can show, once."""

import random

import pytest

from tests.conftest import skip_if_missing
from tests.faults.audit import breaches
from tests.faults.faults import FAULTS
from tests.faults.suite import HASTY, RECOVERY_SECONDS, SHORT_WAYS, run


@pytest.mark.servers
@pytest.mark.timeout(900)
def test_no_fault_loses_or_doubles_anything(tmp_path):
    faults = random.Random(1).sample(FAULTS, len(FAULTS))
    with skip_if_missing():
        results, recoveries = run(
            tmp_path, faults, 5000, 1, ways=SHORT_WAYS, brokers=1, timeouts=HASTY
        )
    for fleet, tallies in results.items():
        assert breaches(tallies, fleet.exactly_once) == [], fleet.name
    assert max(recoveries) < RECOVERY_SECONDS
