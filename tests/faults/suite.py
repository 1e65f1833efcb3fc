"""One run: start the fleets, strike them with faults under load, let them finish, and audit."""

import time
from contextlib import ExitStack
from signal import SIGTERM

from stack import Kafka, Postgres, Redis
from tests.faults.audit import audit
from tests.faults.fleet import SERVICE, Fleet
from tests.faults.proxy import Proxy
from tests.faults.rig import Rig
from tests.faults.workload import Workload

EVERY_WAY = [
    (client, delivery)
    for client in ("kafka-python", "librdkafka")
    for delivery in ("exactly-once", "at-least-once")
]
SHORT_WAYS = [way for way in EVERY_WAY if way != ("kafka-python", "at-least-once")]
RECOVERY_SECONDS = 20
# The short form spends most of its time waiting for these.
HASTY_BROKER = {
    "group.min.session.timeout.ms": 1000,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 500,
    "broker.heartbeat.interval.ms": 500,
    "broker.session.timeout.ms": 5000,
}
HASTY_SERVICE = {"KAFKA_SESSION_SECONDS": "5", "KAFKA_TRANSACTION_SECONDS": "8"}
# Each is the brokers' settings and the service's. The short form shares its cores with other tests,
# so where no fault waits for a time-out, none should run out.
DEFAULTS, HASTY = ({}, {}), (HASTY_BROKER, HASTY_SERVICE)
PATIENT = {}, {"KAFKA_SESSION_SECONDS": "30", "KAFKA_TRANSACTION_SECONDS": "30"}


def run(
    folder,
    faults,
    reviews,
    seed,
    *,
    ways=EVERY_WAY,
    brokers=3,
    members=2,
    command=SERVICE,
    timeouts=DEFAULTS,
    desk=True,
):
    """Each way gets `reviews` or more. Returns the tallies by fleet, and the recovery times.

    The desk follows the last way, whose verdicts may repeat.
    """
    proxy, burst = Proxy(), reviews // (len(faults) + 1)
    for_brokers, for_service = timeouts
    with ExitStack() as stack:
        redis = stack.enter_context(Redis(folder))
        postgres = stack.enter_context(Postgres()) if desk else None
        kafka = stack.enter_context(Kafka(folder, brokers, settings=for_brokers, route=proxy.route))
        fleets = [Fleet(*way, kafka, redis, folder, command, **for_service) for way in ways]
        workload = Workload(kafka.addresses["INTERNAL"], [f.input for f in fleets], seed)
        rig = Rig(kafka, redis, postgres, proxy, fleets, workload, seed)
        stack.callback(rig.close)
        for fleet in fleets:
            stack.callback(fleet.abort_all)
            stack.callback(fleet.kill_desk)
            for _ in range(members):
                fleet.start()
        if postgres:
            fleets[-1].start_desk(postgres.url)
        rig.wait_for_members()
        workload.start()
        stack.callback(workload.stop)
        rig.wait_for_flow()

        for number, fault in enumerate(faults, 1):
            started = time.monotonic()
            workload.send(max(0, min(burst, number * burst - len(workload.reviews))))
            fault(rig)
            rig.wait_for_members()
            rig.wait_for_flow()
            print(f"{number:4} {fault.__name__}: {time.monotonic() - started:.1f} s", flush=True)

        workload.finish(reviews)
        for fleet in fleets:
            for process in list(fleet.running):
                fleet.end(process, SIGTERM)
        for last in [fleet.start("--until-idle") for fleet in fleets]:
            assert last.wait(600) == 0, f"see {last.log}"
        for fleet in fleets:
            fleet.running.clear()
        return {fleet: audit(rig, fleet) for fleet in fleets}, rig.recoveries
