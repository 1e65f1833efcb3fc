"""`zhenping check`: tries the whole configuration, and writes no record, offset, topic or key."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Literal, NamedTuple

from zhenping import BundleError
from zhenping_alerts import check_redis
from zhenping_alerts.connection import connect
from zhenping_alerts.owner import require_owner
from zhenping_consumer.decoding import Change, InvalidRecordError
from zhenping_consumer.decoding.kafka_log import input_decoder
from zhenping_consumer.delivery import open_transactions
from zhenping_consumer.reading import read
from zhenping_consumer.redis_sink.job import owner_of
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.topics import Topic, create_missing, needed_topics
from zhenping_consumer.unreadable import count_fields
from zhenping_runtime.kafka import Admin, RefusedError
from zhenping_runtime.model_watch import tried_scorer
from zhenping_schemas.errors import ZhenpingError

SAMPLE_PER_PARTITION = 20
CONNECT_SECONDS = 5
# A field that is unreadable this often is mapped wrongly. A few odd values prove nothing.
NEARLY_ALWAYS, FEW_VALUES = 0.9, 5


class Finding(NamedTuple):
    subject: str
    status: Literal["ok", "warning", "failed"]
    message: str


class _Doubt(ZhenpingError):
    """The service would run, though probably not as meant."""


def check(settings: ConsumerSettings) -> Iterator[Finding]:
    yield _try("model", lambda: _model(settings))
    yield (redis := _try("Redis", lambda: check_redis(settings)))
    yield (connection := _try("Kafka", lambda: _connection(settings)))
    if connection.status == "failed":
        return
    with closing(Admin(settings)) as admin:
        for topic in needed_topics(settings):
            yield _try(f"topic {topic.name}", partial(_topic, settings, admin, topic))
        yield _try("groups", lambda: _groups(settings, admin))
        if redis.status != "failed":
            yield _try("Redis prefix", lambda: _prefix(settings, admin))
        yield _try("offsets", lambda: _offsets(settings, admin))
        yield _try("delivery", lambda: _delivery(settings))
        yield _try("mapping", lambda: _mapping(settings, admin))


def _try(subject: str, trial: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, "ok", trial())
    except ZhenpingError as error:
        return Finding(subject, "warning" if isinstance(error, _Doubt) else "failed", str(error))


def _model(settings: ConsumerSettings) -> str:
    try:
        return tried_scorer(settings).model
    except ZhenpingError as error:
        setting = "ZHENPING_MODEL" if isinstance(error, BundleError) else "ZHENPING_THEMES"
        raise ZhenpingError(f"{str(error).rstrip('.')}. Check {setting}") from error


def _connection(settings: ConsumerSettings) -> str:
    with closing(Admin(settings)) as admin:
        brokers = admin.brokers(CONNECT_SECONDS)
    servers, protocol = settings.kafka_bootstrap_servers, settings.kafka_security_protocol
    return f"{servers} answers over {protocol}; brokers: {brokers}"


def _topic(settings: ConsumerSettings, admin: Admin, topic: Topic) -> str:
    if create_missing(admin, [topic], dry_run=True):
        if topic.name == settings.topic_input:
            raise _Doubt(f"missing, and would be created empty. Check {topic.setting}")
        return "missing, and will be created"
    needed = {
        settings.topic_input: {"READ"},
        settings.topic_scored: {"WRITE"},
    }.get(topic.name, {"READ", "WRITE"})
    rights = admin.rights(topic.name) or {"READ", "WRITE"}
    if lacking := needed - rights:
        raise ZhenpingError(f"this user needs the right to {' and '.join(sorted(lacking))} it")
    found = f"partitions: {len(admin.partitions(topic.name))}"
    # The service runs without these two rights, and many never publish.
    doubts = []
    if topic.name == settings.topic_scored and "READ" not in rights:
        doubts.append("to run the desk, this user needs the right to READ it")
    if topic.name == settings.topic_input and "WRITE" not in rights:
        found += "; `publish` would need the right to WRITE it"
    try:
        config = admin.config(topic.name)
    except RefusedError:
        config = {}
        found += "; its configuration is hidden from this user"
    if config and (wanted := topic.config.get("retention.ms")):
        # The store needs only each review's latest verdict.
        if "compact" in config["cleanup.policy"] and topic.name != settings.topic_scored:
            raise ZhenpingError("it must not be compacted: set its cleanup.policy to delete")
        if 0 <= int(config["retention.ms"]) < int(wanted):
            doubts.append(f"it forgets records too early: set its retention.ms to {wanted} or more")
    if doubts:
        raise _Doubt("; ".join(doubts))
    return found


def _groups(settings: ConsumerSettings, admin: Admin) -> str:
    groups = settings.kafka_group, settings.kafka_copier_group, settings.kafka_replay_group
    for group in groups:
        try:
            admin.committed(group, settings.topic_input)
        except RefusedError as error:
            raise ZhenpingError(
                f"{error}. This user needs to READ the groups {', '.join(groups)}. "
                "Grant that, or change ZHENPING_KAFKA_GROUP, "
                "ZHENPING_KAFKA_COPIER_GROUP and ZHENPING_KAFKA_REPLAY_GROUP"
            ) from error
    return ", ".join(groups)


def _prefix(settings: ConsumerSettings, admin: Admin) -> str:
    with closing(connect(settings)) as redis:
        require_owner(redis, settings.redis_prefix, owner_of(settings, admin))
    return f"no other deployment uses {settings.redis_prefix}"


def _offsets(settings: ConsumerSettings, admin: Admin) -> str:
    group, topic = settings.kafka_group, settings.topic_input
    starts = admin.start_offsets(topic)
    committed = admin.committed(group, topic).items()
    if lost := sum(max(0, starts.get(at, 0) - offset) for at, (offset, _) in committed):
        raise _Doubt(f"Kafka removed {lost:,} records of {topic} unread. Raise its retention")
    return f"unread: {sum(map(len, admin.unread(group, topic).values())):,}"


def _delivery(settings: ConsumerSettings) -> str:
    if settings.delivery == "at-least-once":
        return "at-least-once needs no transactions"
    with closing(open_transactions(settings, f"{settings.kafka_group}-check")):
        return "the brokers allow transactions"


def _mapping(settings: ConsumerSettings, admin: Admin) -> str:
    starts = admin.start_offsets(settings.topic_input)
    newest = {
        where: range(max(starts[where], end - SAMPLE_PER_PARTITION), end)
        for where, end in admin.end_offsets(settings.topic_input).items()
        if end > starts[where]
    }
    decoder = input_decoder(settings)
    changes: list[Change] = []
    problems = []
    count = 0
    for record in (record for records in read(settings, newest) for record in records):
        count += 1
        try:
            changes += [c for c in decoder.decode(record) if c.kind == "written"]
        except InvalidRecordError as error:
            problems.append(f"partition {record.partition}, offset {record.offset}: {error}")
    if not count:
        raise _Doubt("there are no records to try it on yet")
    found = f"the newest {count} records hold {len(changes)} reviews"
    if problems:
        kind = ZhenpingError if len(problems) > len(changes) else _Doubt
        raise kind(
            f"{len(problems)} of the newest {count} records are invalid, such as {problems[-1]}. "
            "Check ZHENPING_INPUT_FORMAT and ZHENPING_FIELDS"
        )
    if not changes:
        raise _Doubt(f"{found}. Check ZHENPING_INPUT_FORMAT and ZHENPING_ROW_FILTER")
    reviews = [change.review for change in changes if change.kind == "written"]
    counts = count_fields(reviews)
    unreadable = {name: n for (name, outcome), n in counts.items() if outcome == "unreadable"}
    if unreadable:
        totals = {name: n + counts[name, "read"] for name, n in unreadable.items()}
        listed = (f"{name} in {n} of {totals[name]}" for name, n in unreadable.items())
        nearly_always = any(
            n >= NEARLY_ALWAYS * totals[name] and (n >= FEW_VALUES or n == len(reviews))
            for name, n in unreadable.items()
        )
        raise (ZhenpingError if nearly_always else _Doubt)(
            f"{found}, with an unreadable {', '.join(listed)}. "
            "Check ZHENPING_FIELDS, ZHENPING_RATING_MAP and ZHENPING_DATE_ORDER"
        )
    if reviews and all(review.rating is None for review in reviews):
        raise _Doubt(f"{found}, but no rating, so none is a fake positive. Check ZHENPING_FIELDS")
    return found
