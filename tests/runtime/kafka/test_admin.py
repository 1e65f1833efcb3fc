"""The life of Admin's clients, on librdkafka's built-in broker."""

from contextlib import closing, contextmanager

import confluent_kafka

from stack import wait_until
from tests.runtime.kafka.threads import no_client_left
from zhenping_runtime.kafka import Admin, KafkaSettings


@contextmanager
def broker():
    with confluent_kafka.Producer({"test.mock.num.brokers": 1, "log_level": 0}) as owner:
        [only] = owner.list_topics("reviews", 60).brokers.values()
        yield KafkaSettings(kafka_bootstrap_servers=f"{only.host}:{only.port}")


def test_closing_ends_its_clients_and_a_later_call_opens_new_ones():
    with broker() as settings, no_client_left():
        admin = Admin(settings)
        for _ in range(2):
            assert admin.end_offsets("reviews")["reviews", 0] == 0
            admin.close()


def test_no_log_lines_pile_up_while_the_brokers_are_down(monkeypatch):
    """A few minutes of them would make freeing it take seconds."""
    lines = []
    with broker() as settings:
        admin = Admin(settings)
        admin.end_offsets("reviews")
        [outsider] = admin._outsiders.values()
        monkeypatch.setattr(admin._options["logger"], "log", lambda *line: lines.append(line))

    def has_failed_to_connect():
        outsider.poll(0)
        return confluent_kafka.KafkaError._ALL_BROKERS_DOWN in admin._troubles

    with closing(admin):
        wait_until(has_failed_to_connect, "the outage")
    assert lines == []
