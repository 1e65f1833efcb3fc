"""What its clients share: options, errors and offsets."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from kafka import (
    KafkaAdminClient,
    OffsetAndMetadata,
    TopicPartition,
    errors,
)
from kafka.net.sasl.oauth import AbstractTokenProvider

from zhenping_runtime.kafka import tuning
from zhenping_runtime.kafka.interface import (
    TIMEOUT,
    KafkaError,
    Offset,
    Partition,
    RefusedError,
)
from zhenping_runtime.kafka.oauth import token_for
from zhenping_runtime.kafka.settings import KafkaSettings

TIMEOUT_MS = int(TIMEOUT * 1000)
_TXN_OFFSET_COMMIT = 28
_REFUSALS = ("Authorization", "Authentication", "Unsupported", "Incompatible", "TransactionTimeout")


@dataclass
class _TokenProvider(AbstractTokenProvider):  # type: ignore[misc]
    settings: KafkaSettings

    def token(self) -> str:
        try:
            return token_for(self.settings).value
        except KafkaError as error:
            # The client tries again after an error of its own kind.
            raise errors.KafkaConnectionError(str(error)) from None

    def extensions(self) -> dict[str, str]:
        return self.settings.kafka_oauth_extensions


def connection(settings: KafkaSettings) -> dict[str, Any]:
    key_password, password = settings.kafka_key_password, settings.kafka_password
    return {
        "bootstrap_servers": settings.kafka_bootstrap_servers.split(","),
        "client_id": settings.kafka_client_id,
        "bootstrap_timeout_ms": TIMEOUT_MS,
        "reconnect_backoff_max_ms": tuning.RECONNECT_MS,
        "metadata_max_age_ms": tuning.METADATA_MS,
        "security_protocol": settings.kafka_security_protocol,
        "ssl_cafile": settings.kafka_ca_file,
        "ssl_certfile": settings.kafka_cert_file,
        "ssl_keyfile": settings.kafka_key_file,
        "ssl_password": key_password and key_password.get_secret_value(),
        "ssl_check_hostname": settings.kafka_check_hostname,
        "sasl_mechanism": settings.kafka_sasl_mechanism,
        "sasl_plain_username": settings.kafka_username,
        "sasl_plain_password": password and password.get_secret_value(),
        "sasl_oauth_token_provider": _TokenProvider(settings),
    }


def as_ours(message: str) -> KafkaError:
    # A transaction's errors name their cause only in the message.
    return (RefusedError if any(word in message for word in _REFUSALS) else KafkaError)(message)


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise as_ours(str(error)) from error


def as_theirs(offsets: Mapping[Partition, Offset]) -> dict[TopicPartition, OffsetAndMetadata]:
    # confluent-kafka reads a note up to its first NUL, even past its end.
    return {
        TopicPartition(*at): OffsetAndMetadata(offset, note and note + "\0", -1)
        for at, (offset, note) in offsets.items()
    }


@translated()
def fences_old_members(settings: KafkaSettings) -> bool:
    """Whether a transaction's offsets carry the group's generation, as from Kafka 2.5.

    Both clients leave it out for an older broker, in silence. Only this one shows the versions.
    """
    with closing(KafkaAdminClient(**connection(settings))) as client:
        _, newest = client.api_versions().get(_TXN_OFFSET_COMMIT, (0, 0))
    return bool(newest >= 3)
