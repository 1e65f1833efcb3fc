"""What its clients share: options, errors and offsets."""

import logging
import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from confluent_kafka import KafkaError as Code
from confluent_kafka import KafkaException, TopicPartition

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    KafkaError,
    Offset,
    Partition,
    RefusedError,
)
from zhenping_runtime.kafka.oauth import token_for
from zhenping_runtime.kafka.settings import KafkaSettings

_LOG = logging.getLogger("librdkafka")
_LOG.addHandler(logging.NullHandler())
_REFUSALS = ("AUTHORIZATION", "AUTHENTICATION", "UNSUPPORTED", "POLICY", "TRANSACTION_TIMEOUT")


def connection(settings: KafkaSettings) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap.servers": settings.kafka_bootstrap_servers,
        "client.id": settings.kafka_client_id,
        "logger": _LOG,
        "allow.auto.create.topics": False,
        "enable.metrics.push": False,
        "socket.nagle.disable": True,
        # Half of this also passes between a client's first connections.
        "reconnect.backoff.ms": tuning.RETRY_MS,
        "reconnect.backoff.max.ms": tuning.RECONNECT_MS,
        "topic.metadata.refresh.interval.ms": tuning.METADATA_MS,
        "security.protocol": settings.kafka_security_protocol,
    }
    if settings.uses_tls:
        # The wheel's own OpenSSL does not know where this system keeps its authorities.
        system = ssl.get_default_verify_paths().cafile or "probe"
        options["ssl.ca.location"] = str(settings.kafka_ca_file or system)
        if not settings.kafka_check_hostname:
            options["ssl.endpoint.identification.algorithm"] = "none"
    if settings.kafka_cert_file:
        options["ssl.certificate.location"] = str(settings.kafka_cert_file)
        options["ssl.key.location"] = str(settings.kafka_key_file)
    if settings.kafka_key_password:
        options["ssl.key.password"] = settings.kafka_key_password.get_secret_value()
    if settings.uses_tokens:
        token_for(settings)  # The callback's errors would not reach the caller.
        options["sasl.mechanism"] = settings.kafka_sasl_mechanism
        options["oauth_cb"] = lambda _: (*token_for(settings), "", settings.kafka_oauth_extensions)
    elif settings.kafka_password:
        options["sasl.mechanism"] = settings.kafka_sasl_mechanism
        options["sasl.username"] = settings.kafka_username
        options["sasl.password"] = settings.kafka_password.get_secret_value()
    return options


def as_ours(error: Code, topic: str | None = None) -> KafkaError:
    kind = RefusedError if any(word in error.name() for word in _REFUSALS) else KafkaError
    return kind(f"{error.str()} ({error.name().strip('_')}{f', topic {topic}' if topic else ''})")


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except KafkaException as error:
        raise as_ours(error.args[0]) from error
    except SystemError as error:
        # A fatal error comes out like this when a callback of ours runs just after it.
        if not isinstance(error.__cause__, KafkaException):
            raise
        raise as_ours(error.__cause__.args[0]) from error
    except Code as error:  # type: ignore[misc]
        # Or bare, and then so that no traceback can be made of it.
        raise as_ours(error) from None


def as_theirs(offsets: Mapping[Partition, Offset]) -> list[TopicPartition]:
    return [TopicPartition(*partition, *offset) for partition, offset in offsets.items()]


def from_theirs(committed: list[TopicPartition]) -> dict[Partition, Offset]:
    return {
        (each.topic, each.partition): Offset(each.offset, each.metadata or "")
        for each in checked(committed)
        if each.offset >= 0
    }


def checked(partitions: list[TopicPartition]) -> list[TopicPartition]:
    """A call that succeeds as a whole may still have failed for some partitions."""
    for partition in partitions:
        if partition.error:
            raise as_ours(partition.error, partition.topic)
    return partitions


def commit_and_wait(client: Any, offsets: Mapping[Partition, Offset]) -> None:
    """While the brokers are silent it never returns, and the client's other calls wait for it."""
    checked(client.commit(offsets=as_theirs(offsets), asynchronous=False))
