"""The rest of the fault suite's short form: the faults that take three brokers."""

import pytest

from tests.conftest import skip_if_missing
from tests.faults.audit import breaches
from tests.faults.faults import BROKER_FAULTS
from tests.faults.suite import PATIENT, SHORT_WAYS, run


@pytest.mark.servers
@pytest.mark.timeout(600)
def test_no_brokers_end_loses_or_doubles_anything(tmp_path):
    with skip_if_missing():
        results, _ = run(
            tmp_path,
            BROKER_FAULTS,
            2000,
            1,
            ways=SHORT_WAYS,
            members=1,
            timeouts=PATIENT,
            desk=False,
        )
    for fleet, tallies in results.items():
        assert breaches(tallies, fleet.exactly_once) == [], fleet.name
