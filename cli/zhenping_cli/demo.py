"""The whole flow in one process: the real service, between stand-ins for Kafka and Redis."""

import logging
import shutil
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import confluent_kafka
import fakeredis
import orjson
from pydantic import SecretStr
from typer import echo, secho

from zhenping_alerts import AlertClient
from zhenping_cli.alert_lines import print_table
from zhenping_cli.settings import Settings
from zhenping_cli.terminal import VerdictTable
from zhenping_consumer.service import consume
from zhenping_consumer.topics import needed_topics
from zhenping_files import read_reviews
from zhenping_runtime.kafka import Admin, open_consumer, open_producer
from zhenping_runtime.logs import log_as_json
from zhenping_runtime.settings import SettingsError
from zhenping_schemas import Review
from zhenping_schemas.errors import ZhenpingError

SAMPLES = Path(__file__).with_name("sample_reviews.jsonl")
_SECONDS_PER_REVIEW = 0.3
_PATIENCE_SECONDS = 60
_ALERTS_AT_THE_END = 10
_REVIEWS_PER_REMINDER = 20

_OPENING = """\
Model-written sample reviews go into Kafka, the real service scores them, and the alerts
(a complaint under good stars, or an urgent one) are read back from Redis. Both servers are
stand-ins in this process: librdkafka's built-in cluster, and fakeredis.
"""
_REAL_SERVERS = """\
To use real servers:
  export ZHENPING_KAFKA_BOOTSTRAP_SERVERS=host:9092 ZHENPING_REDIS_URL=redis://host:6379/0
  zhenping check && zhenping consume
"""


def run_demo(once: bool) -> None:
    log_as_json("error")
    secho("zhenping (真评) demo", bold=True)
    echo(_OPENING)
    samples = [row.review for row in read_reviews(SAMPLES)]
    with ExitStack() as resources:
        flow = _Flow(resources)
        secho("The service is joining its consumer group...", dim=True)
        if once:
            echo(flow.table.header())
            flow.send(samples)
        else:
            with suppress(KeyboardInterrupt):
                _run_with_the_desk(flow, _up_to_today(samples))
        total = flow.alerts.count()
        secho(f"\nReviews scored: {flow.scored}. Alerts in Redis: {total}.", bold=True)
        print_table(flow.alerts.list(_ALERTS_AT_THE_END).alerts, 0)
        if total > _ALERTS_AT_THE_END:
            secho(f"and {total - _ALERTS_AT_THE_END} more.", dim=True)
        echo(f"\nKafka and Redis were stand-ins. {_REAL_SERVERS}", nl=False)
        if once:
            echo("Without --once, the demo also opens the desk: the queue, search and trends.")


def _run_with_the_desk(flow: "_Flow", samples: Sequence[Review]) -> None:
    reminder = f"The desk is at {flow.open_desk()} (Ctrl-C ends the demo)"
    flow.send(
        [each.model_copy(update={"review_id": f"old-{each.review_id}"}) for each in samples],
        quietly=True,
    )
    echo(f"A month of {len(samples)} reviews is loaded, and more follow.\n\n{_REAL_SERVERS}")
    for number, review in enumerate(_endless(samples)):
        if number % _REVIEWS_PER_REMINDER == 0:
            secho(reminder, fg="cyan", bold=True)
            echo(flow.table.header())
        flow.send([review])
        time.sleep(_SECONDS_PER_REVIEW)


def _up_to_today(samples: Sequence[Review]) -> list[Review]:
    dated = [(each, each.created_at) for each in samples if each.created_at]
    shift = datetime.now(UTC) - max(written for _, written in dated)
    return [each.model_copy(update={"created_at": written + shift}) for each, written in dated]


def _endless(samples: Sequence[Review]) -> Iterator[Review]:
    for number in count():
        sample = samples[number % len(samples)]
        yield sample.model_copy(
            update={"review_id": f"r{number + 1:03}", "created_at": datetime.now(UTC)}
        )


@contextmanager
def _embedded_kafka() -> Iterator[Settings]:
    """Settings for a broker that lives as long as this block. None comes from the environment."""
    quiet = logging.getLogger("librdkafka.demo")
    with confluent_kafka.Producer({"test.mock.num.brokers": 1, "logger": quiet}) as owner:
        [broker] = owner.list_topics(timeout=_PATIENCE_SECONDS).brokers.values()
        settings = Settings(
            kafka_bootstrap_servers=f"{broker.host}:{broker.port}",
            kafka_client="librdkafka",
            # This broker only acts out transactions, and its markers fail their checksum.
            delivery="at-least-once",
        )
        # This broker has no admin API. It makes a topic when a producer asks about it.
        for topic in needed_topics(settings):
            owner.list_topics(topic.name, _PATIENCE_SECONDS)
        yield settings


class _Flow:
    """The service, with a shop before it and a reader of its verdicts and alerts behind it."""

    def __init__(self, resources: ExitStack) -> None:
        self._settings = settings = resources.enter_context(_embedded_kafka())
        redis, stop = fakeredis.FakeRedis(), Event()
        self._resources = resources
        self.alerts = AlertClient(settings, redis)
        self.table = VerdictTable(shutil.get_terminal_size((100, 24)).columns, 5)
        self.scored = 0
        thread = resources.enter_context(ThreadPoolExecutor(1))
        resources.callback(stop.set)
        self._service: Future[None] = thread.submit(consume, settings, stop, redis=redis)
        self._shop = resources.enter_context(closing(open_producer(settings)))
        self._verdicts = resources.enter_context(closing(open_consumer(settings, "demo")))
        partitions = Admin(settings).partitions(settings.topic_scored)
        self._verdicts.assign(dict.fromkeys(partitions, 0))

    def open_desk(self) -> str:
        """Returns its address, which is a free port if the usual one is taken."""
        from zhenping_desk.server import running_desk

        enter = self._resources.enter_context
        own = SecretStr(f"sqlite:///{enter(TemporaryDirectory(prefix='zhenping-demo-'))}/demo.db")
        settings = self._settings.model_copy(update={"database_url": own})
        try:
            return enter(running_desk(settings)).address
        except SettingsError:
            return enter(running_desk(settings.model_copy(update={"desk_listen_port": 0}))).address

    def send(self, reviews: Sequence[Review], quietly: bool = False) -> None:
        """Publishes reviews, and shows their verdicts from Kafka and alerts from Redis."""
        topic = self._settings.topic_input
        self._shop.write(
            [(topic, r.review_id.encode(), r.model_dump_json().encode(), []) for r in reviews]
        )
        verdicts = {}
        for review in reviews:
            for _ in self._until_timeout():
                if review.review_id in verdicts:
                    break
                for record in self._verdicts.poll(0.1):
                    verdict = orjson.loads(record.value or b"")
                    verdicts[verdict["review_id"]] = verdict
            verdict = verdicts.pop(review.review_id)
            self.scored += 1
            if quietly:
                continue
            echo(self.table.line(review, verdict))
            if verdict["alert"]:
                self._show_alert(review.review_id)

    def _show_alert(self, review_id: str) -> None:
        for _ in self._until_timeout():
            if alert := self.alerts.get(review_id):
                label = f"       ALERT in Redis, order {alert.order_id}: "
                secho(label + " / ".join(alert.evidence), fg="red", bold=True)
                return
            time.sleep(0.02)

    def _until_timeout(self) -> Iterator[None]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while time.monotonic() < deadline:
            if self._service.done():
                self._service.result()
            yield
        raise ZhenpingError(f"the demo's service gave no answer in {_PATIENCE_SECONDS} seconds.")
