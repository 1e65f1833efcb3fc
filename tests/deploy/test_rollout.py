"""A rolling restart of two consumers under load. `pytest -s` prints the longest pauses."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from signal import SIGTERM
from threading import Event
from types import SimpleNamespace

import pytest

from tests.consumer.shop import CLIENTS
from tests.faults.audit import audit, breaches
from tests.faults.fleet import Fleet
from tests.faults.rig import Rig
from tests.faults.workload import Workload

TICK_SECONDS, REVIEWS_A_TICK = 0.2, 20
# Far longer than a busy machine stalls, so that waiting for a session's end cannot go unseen.
SESSION_SECONDS = 60


def longest_pause_under_load(rig, fleet, stop):
    """The longest that any partition's committed offset stood still while reviews kept coming."""
    moved, longest = {}, 0
    while not stop.wait(TICK_SECONDS):
        rig.workload.send(REVIEWS_A_TICK)
        now = time.monotonic()
        for where, (offset, _) in rig.admin.committed(fleet.name, fleet.input).items():
            last, since = moved.setdefault(where, (offset, now))
            longest = max(longest, now - since)
            if offset != last:
                moved[where] = offset, now
    return longest


@pytest.mark.parametrize("client", CLIENTS)
def test_it_loses_and_doubles_nothing_and_no_partition_waits_for_a_session_to_end(
    settings, client, tmp_path
):
    servers = settings.kafka_bootstrap_servers
    kafka = SimpleNamespace(bootstrap_servers=servers, addresses={"INTERNAL": servers})
    redis, session = SimpleNamespace(url=settings.redis_url), str(SESSION_SECONDS)
    fleet = Fleet(client, "exactly-once", kafka, redis, tmp_path, KAFKA_SESSION_SECONDS=session)
    workload = Workload(servers, [fleet.input], seed=1)
    rig, stop = Rig(kafka, redis, None, None, [fleet], workload, seed=1), Event()
    with ExitStack() as stack:
        stack.callback(rig.close)
        stack.callback(fleet.kill_all)
        old = [fleet.start() for _ in range(2)]
        rig.wait_for_members()
        workload.start()
        stack.callback(workload.stop)
        rig.wait_for_flow()

        thread = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(stop.set)
        pause = thread.submit(longest_pause_under_load, rig, fleet, stop)
        # As the chart does it: one more pod, and then one fewer.
        for process in old:
            fleet.start()
            rig.wait_for_members()
            fleet.end(process, SIGTERM)
        rig.wait_for_members()
        rig.wait_for_flow()
        stop.set()

        print(f"\n{client}: {pause.result():.1f} s at most, over {len(workload.reviews)} reviews")
        workload.finish(0)
        assert fleet.start("--until-idle").wait(120) == 0
        assert breaches(audit(rig, fleet), exactly_once=True) == []
    assert pause.result() < SESSION_SECONDS / 3
