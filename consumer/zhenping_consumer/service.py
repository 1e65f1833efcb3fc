"""`zhenping consume`: the scoring loop, with the sink to Redis and the probes beside it."""

import math
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from threading import Event
from typing import Any

import structlog

from zhenping import Scorer
from zhenping_consumer import metrics
from zhenping_consumer.batch import BatchScorer
from zhenping_consumer.delivery import Delivery
from zhenping_consumer.drift import DriftWatch
from zhenping_consumer.intake import Intake
from zhenping_consumer.lag import LagWatch
from zhenping_consumer.loop import Loop
from zhenping_consumer.notes import Note
from zhenping_consumer.redis_sink import RedisSinkJob
from zhenping_consumer.settings import ConsumerSettings
from zhenping_consumer.topics import create_missing, needed_topics
from zhenping_runtime.kafka import Admin, KafkaError, RefusedError
from zhenping_runtime.kafka.interface import TIMEOUT
from zhenping_runtime.logs import log_as_json
from zhenping_runtime.model_watch import ModelWatch
from zhenping_runtime.probes import Health, SideLoop, serve_probes
from zhenping_schemas.errors import ZhenpingError

log = structlog.get_logger()


def serve(settings: ConsumerSettings, *, until_idle: bool = False) -> int:
    """Runs the service as the whole process, with logs, probes and signals. Returns its status."""
    log_as_json(settings.log_level)
    stop = Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    health = Health()
    try:
        with serve_probes(settings, health):
            consume(settings, stop, until_idle=until_idle, health=health)
    except ZhenpingError as error:
        log.error(str(error))
        return 1
    except Exception:
        log.exception("stopped by an unexpected error")
        return 1
    if until_idle and stop.is_set():
        log.warning("stopped by a signal, and not because the topic was scored")
        return 1
    log.info("stopped")
    return 0


def consume(
    settings: ConsumerSettings,
    stop: Event | None = None,
    *,
    until_idle: bool = False,
    scorer: Scorer | None = None,
    redis: Any = None,
    health: Health | None = None,
) -> None:
    """Blocks until `stop` is set or, with `until_idle`, all is scored and its alerts are in Redis.

    It waits out outages, and raises ZhenpingError for what waiting cannot mend.
    `redis` is a client to use in place of the one that the settings name.
    """
    # This thread only ever asks `is_set`: inside `wait`, a signal handler's `set` could deadlock.
    stop, health = stop or Event(), health or Health()
    model = ModelWatch(settings, scorer)
    batch_scorer = BatchScorer(settings, lambda: model.scorer)
    group, topic = settings.kafka_group, settings.topic_input
    with ExitStack() as resources:
        admin = resources.enter_context(closing(Admin(settings)))
        delivery = resources.enter_context(closing(Delivery(settings, admin)))
        sink = RedisSinkJob(settings, redis)
        gives_up_at = time.monotonic() + (TIMEOUT if until_idle else math.inf)
        while True:
            health.beat()
            try:
                create_missing(admin, needed_topics(settings))
                delivery.open()
                notes = [Note.read(note) for _, note in admin.committed(group, topic).values()]
                sink.require_own_prefix(admin)
                intake = Intake(settings, admin)
                break
            except KafkaError as error:
                if isinstance(error, RefusedError) or time.monotonic() > gives_up_at:
                    raise
                health.trouble = str(error)
                log.warning("waiting for Kafka", cause=str(error))
            if stop.is_set():
                return
            time.sleep(1)
        health.trouble = None

        metrics.COPIER_UP.set_function(lambda: sink.problem is None)
        beside: dict[str, SideLoop] = {"copier": sink, "Kafka": LagWatch(settings)}
        beside["model"] = model
        beside["drift"] = DriftWatch(lambda: model.scorer)
        health.watched = beside
        metrics.SCORING_UP.set_function(lambda: not health.why_not_ready(exclude=["copier"]))
        threads = resources.enter_context(ThreadPoolExecutor(len(beside), "zhenping"))
        stop_beside = Event()
        running = [threads.submit(side.run, stop_beside) for side in beside.values()]
        resources.callback(stop_beside.set)

        resources.callback(intake.close)
        log.info("consuming", topic=topic, group=group, model=model.scorer.model)
        Loop(
            intake,
            batch_scorer,
            delivery,
            health,
            invalid_limit=settings.max_invalid_run,
            invalid_so_far=max((note.invalid_run for note in notes), default=0),
        ).run(
            stopping=lambda: stop.is_set() or any(side.done() for side in running),
            done_when_idle=lambda: (
                until_idle and not admin.unread(group, topic) and sink.caught_up(admin)
            ),
        )
    for side in running:
        side.result()
