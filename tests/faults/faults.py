"""The faults. Each strikes every fleet at once, under load, and then takes its cause away."""

from functools import partial
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM

from confluent_kafka.admin import (
    AlterConfigOpType,
    ConfigEntry,
    ConfigResource,
    NewPartitions,
    ResourceType,
)
from redis import Redis

from tests.faults.proxy import (
    ADD_PARTITIONS_TO_TXN,
    END_TXN,
    OFFSET_COMMIT,
    PRODUCE,
    TXN_OFFSET_COMMIT,
    Trap,
)


def kill(rig):
    _in_mid_delivery(rig, lambda fleet, process: fleet.end(process, SIGKILL))
    rig.recoveries.append(rig.wait_for_flow())
    for fleet in rig.fleets:
        fleet.start()


def kill_in_mid_write(rig):
    """The whole group dies as one member sends verdicts, which the broker never gets."""
    members = [fleet for fleet in rig.fleets for _ in fleet.running]
    _spring(rig, [Trap(PRODUCE, f.scored.encode(), False, f.kill_all) for f in rig.fleets])
    for fleet in members:
        fleet.start()


def terminate(rig):
    for fleet in rig.fleets:
        fleet.end(rig.random.choice(fleet.running), SIGTERM)
        fleet.start()


def freeze_past_the_session(rig):
    frozen = _in_mid_delivery(rig, lambda _, process: process.send_signal(SIGSTOP))
    rig.wait_for_members(absent=1)
    rig.wait_for_flow()
    for process in frozen:
        process.send_signal(SIGCONT)


def join_and_leave(rig):
    for fleet in rig.fleets:
        fleet.start()
    rig.wait_for_members()
    rig.workload.send(500)
    for fleet in rig.fleets:
        fleet.end(rig.random.choice(fleet.running), SIGTERM)


def add_a_partition(rig):
    """Many keys move to it, and their edits may overtake their reviews."""
    count = len(rig.wait(lambda: rig.admin.partitions(rig.fleets[0].input), "partitions")) + 1
    request = [NewPartitions(fleet.input, count) for fleet in rig.fleets]
    for future in rig.client.create_partitions(request).values():
        future.result()
    rig.wait(lambda: all(len(rig.admin.partitions(f.input)) == count for f in rig.fleets), "them")


def cut_before_the_commit_arrives(rig):
    _cut_in_mid_commit(rig, lets_through=False)


def cut_before_the_commit_is_answered(rig):
    _cut_in_mid_commit(rig, lets_through=True)


def cut_before_a_write_is_answered(rig):
    _spring(rig, [Trap(PRODUCE, fleet.scored.encode(), True) for fleet in rig.fleets])


def restart_a_broker(rig):
    broker = rig.random.choice(rig.kafka.brokers)
    broker.stop(SIGTERM)
    broker.start()
    rig.wait_for_replicas()


def lose_a_leader(rig):
    topic = rig.random.choice(rig.fleets).scored
    leader = rig.client.list_topics(topic, 30).topics[topic].partitions[0].leader
    rig.kafka.brokers[leader].stop(SIGKILL)
    rig.wait_for_flow()
    rig.kafka.brokers[leader].start()
    rig.wait_for_replicas()


def refuse_writes(rig):
    """The consumers must say why they wait, and stay in their group."""
    members = [rig.wait(lambda f=f: rig.members(f), "members") for f in rig.fleets]
    said = [fleet.logged(f"topic {fleet.scored}") for fleet in rig.fleets]
    _limit_verdicts_to(rig, 200)
    for fleet, before in zip(rig.fleets, said, strict=True):
        rig.wait(lambda f=fleet, n=before: f.logged(f"topic {f.scored}") >= n + 4, "the reason")
    assert [rig.members(fleet) for fleet in rig.fleets] == members
    _limit_verdicts_to(rig, 1 << 20)


def redis_down(rig):
    rig.redis.stop()
    rig.wait_for_flow()
    rig.redis.start()


def redis_full(rig):
    with Redis.from_url(rig.redis.url, socket_timeout=120) as redis:
        redis.config_set("maxmemory", 1)
        rig.workload.send(500)
        rig.wait_for_flow()
        redis.config_set("maxmemory", 0)


def redis_flushed(rig):
    with Redis.from_url(rig.redis.url, socket_timeout=120) as redis:
        redis.flushall()


def kill_the_desk(rig):
    for fleet in filter(lambda fleet: fleet.desk, rig.fleets):
        rig.workload.send(500)
        fleet.kill_desk()
        fleet.start_desk(fleet.database_url)


def crash_the_database(rig):
    rig.workload.send(500)
    rig.postgres.stop()
    rig.wait_for_flow()
    rig.postgres.start()


def _in_mid_delivery(rig, strike):
    """Strikes one process of each fleet as it sends a random step of a delivery."""
    victims, traps = [], []
    for fleet in rig.fleets:
        victims.append(victim := rig.random.choice(fleet.running))
        transaction = [ADD_PARTITIONS_TO_TXN, PRODUCE, TXN_OFFSET_COMMIT, END_TXN]
        step = rig.random.choice(transaction if fleet.exactly_once else [PRODUCE, OFFSET_COMMIT])
        arrives = rig.random.random() < 0.5
        traps.append(Trap(step, victim.client_id, arrives, partial(strike, fleet, victim)))
    _spring(rig, traps)
    return victims


def _cut_in_mid_commit(rig, lets_through):
    step = rig.random.choice([TXN_OFFSET_COMMIT, END_TXN, END_TXN])
    _spring(
        rig,
        [
            Trap(step, fleet.name.encode(), lets_through)
            if fleet.exactly_once
            else Trap(OFFSET_COMMIT, fleet.input.encode(), lets_through)
            for fleet in rig.fleets
        ],
    )


def _spring(rig, traps):
    rig.proxy.traps.extend(traps)
    assert all(trap.sprung.wait(60) for trap in traps), "a request never came"


def _limit_verdicts_to(rig, size):
    entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
    topics = [
        ConfigResource(ResourceType.TOPIC, fleet.scored, incremental_configs=[entry])
        for fleet in rig.fleets
    ]
    for future in rig.client.incremental_alter_configs(topics).values():
        future.result()


# Those that no time-out prolongs. The long form has more of them.
QUICK_FAULTS = [
    terminate,
    cut_before_the_commit_arrives,
    cut_before_the_commit_is_answered,
    cut_before_a_write_is_answered,
    redis_flushed,
]
FAULTS = [
    *QUICK_FAULTS,
    kill,
    kill_in_mid_write,
    freeze_past_the_session,
    join_and_leave,
    add_a_partition,
    refuse_writes,
    redis_down,
    redis_full,
    kill_the_desk,
    crash_the_database,
]
BROKER_FAULTS = [restart_a_broker, lose_a_leader]
