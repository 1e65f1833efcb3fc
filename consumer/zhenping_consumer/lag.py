"""Asks the brokers for the group's lag, so that it is right even when the loop reads nothing."""

from contextlib import closing
from threading import Event

from zhenping_consumer import metrics
from zhenping_consumer.settings import ConsumerSettings
from zhenping_runtime.kafka import Admin, KafkaError

EVERY_SECONDS = 3


class LagWatch:
    def __init__(self, settings: ConsumerSettings) -> None:
        self.problem: str | None = None
        """On a quiet topic, this is the only sign that the brokers are gone."""
        self._settings = settings

    def run(self, stop: Event) -> None:
        # An Admin of its own, as the loop would have to wait for its calls.
        with closing(Admin(self._settings)) as admin:
            while not stop.wait(EVERY_SECONDS):
                try:
                    self._measure(admin)
                    self.problem = None
                except KafkaError as error:
                    self.problem = str(error)

    def _measure(self, admin: Admin) -> None:
        settings = self._settings
        for gauge, group, topic in (
            (metrics.LAG, settings.kafka_group, settings.topic_input),
            (metrics.ALERTS_LAG, settings.kafka_copier_group, settings.topic_alerts),
        ):
            admin.topic_id(topic)  # Raises if it is gone, and notices if it was made anew.
            gauge.set(sum(map(len, admin.unread(group, topic).values())))
