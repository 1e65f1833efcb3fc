"""Takes a step on an alert: into Kafka first, and back from Redis."""

import secrets
import time
from datetime import UTC, datetime
from threading import Lock

from redis import Redis

from zhenping_alerts.progress import reached
from zhenping_alerts.queue import Queue, Ticket
from zhenping_alerts.store import AlertStore
from zhenping_consumer.copier.bookmarks import as_offsets
from zhenping_consumer.copier.records import action_message
from zhenping_desk.all_settings import AllDeskSettings
from zhenping_desk.problems import Problem
from zhenping_runtime.kafka import Admin, KafkaError, Producer, open_producer
from zhenping_runtime.kafka.interface import TIMEOUT
from zhenping_schemas.action import Action, StaffStep, Subject

_LOOK_AGAIN_SECONDS = 0.01


class Actor:
    """No lock decides a race between people. The order of their records in the topic does."""

    def __init__(self, settings: AllDeskSettings, redis: Redis, queue: Queue) -> None:
        self._settings, self._queue = settings, queue
        self._store = AlertStore(redis, settings)
        self._admin = Admin(settings)
        self._producer: Producer | None = None
        self._writing = Lock()

    def ticket(self, review_id: str) -> Ticket:
        if ticket := self._queue.get(review_id):
            return ticket
        raise Problem(404, "no_such_alert")

    def act(
        self, review_id: str, step: StaffStep, person: str, note: str, version: str | None
    ) -> Ticket:
        """Returns once the step is durable and in effect. Raises Problem if it is not allowed."""
        ticket = self.ticket(review_id)
        if step == "claim" and (ticket.status, ticket.assignee) == ("claimed", person):
            return ticket
        if step in ("resolve", "dismiss") and version not in (None, ticket.version):
            raise Problem(409, "review_changed")
        action = Action(
            action_id=secrets.token_hex(8),
            review_id=review_id,
            step=step,
            by=person,
            note=note.strip(),
            at=datetime.now(UTC),
            alert=Subject(**vars(ticket)),
        )
        if self._queue.case(review_id).allows(action):
            self._write(action)
            self._wait_for_the_copier()
        ticket = self.ticket(review_id)
        if action.action_id not in [taken.action_id for taken in ticket.history]:
            raise Problem(409, f"is_{ticket.status}", person=ticket.assignee)
        return ticket

    def close(self) -> None:
        self._drop_the_producer()
        self._admin.close()

    def _drop_the_producer(self) -> None:
        if self._producer:
            self._producer.close()
        self._producer = None

    def _write(self, action: Action) -> None:
        if not self._writing.acquire(timeout=TIMEOUT):
            raise KafkaError("an earlier action is still waiting for the brokers")
        try:
            self._producer = self._producer or open_producer(self._settings)
            self._producer.write([action_message(self._settings, action)])
        except KafkaError:
            self._drop_the_producer()
            raise
        finally:
            self._writing.release()

    def _wait_for_the_copier(self) -> None:
        topic = self._settings.topic_actions
        ends = as_offsets(self._admin.end_offsets(topic), topic)
        deadline = time.monotonic() + TIMEOUT
        while not reached(self._store.stored_action_offsets(self._settings.topic_alerts), ends):
            if time.monotonic() > deadline:
                raise Problem(503, "not_confirmed")
            time.sleep(_LOOK_AGAIN_SECONDS)
