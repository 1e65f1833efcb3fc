"""How to reach Kafka."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    BaseModel,
    Field,
    FilePath,
    HttpUrl,
    SecretStr,
    field_validator,
    model_validator,
)

_SERVER = re.compile(r"([\w.-]+|\[[\da-fA-F:]+\])(:\d{1,5})?")

Group = Annotated[str, Field(min_length=1, max_length=200)]


class KafkaSettings(BaseModel, frozen=True):
    kafka_bootstrap_servers: str = "localhost:9092"
    kafka_group: Group = "zhenping"
    kafka_client: Literal["kafka-python", "librdkafka"] = "kafka-python"
    kafka_client_id: str = "zhenping"
    kafka_security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = "PLAINTEXT"
    kafka_ca_file: FilePath | None = None
    kafka_cert_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_key_password: SecretStr | None = None
    kafka_check_hostname: bool = True
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER"] = (
        "PLAIN"
    )
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None
    kafka_oauth_token_url: HttpUrl | None = None
    kafka_oauth_scope: str | None = None
    kafka_oauth_extensions: dict[str, str] = {}
    kafka_aws_region: Annotated[str, Field(pattern=r"^[a-z0-9-]+$")] | None = None
    kafka_compression: Literal["none", "gzip", "snappy", "lz4", "zstd"] = "none"
    # Short, because a killed consumer's partitions wait for both.
    kafka_session_seconds: Annotated[float, Field(ge=1, le=300)] = 8
    kafka_transaction_seconds: Annotated[float, Field(ge=2, le=900)] = 6
    delivery: Literal["exactly-once", "at-least-once"] = "exactly-once"

    @property
    def uses_tls(self) -> bool:
        return self.kafka_security_protocol.endswith("SSL")

    @property
    def uses_sasl(self) -> bool:
        return self.kafka_security_protocol.startswith("SASL")

    @property
    def uses_tokens(self) -> bool:
        return self.uses_sasl and self.kafka_sasl_mechanism == "OAUTHBEARER"

    @field_validator("kafka_bootstrap_servers")
    @classmethod
    def _hosts_and_ports(cls, servers: str) -> str:
        listed = [server.strip() for server in servers.split(",")]
        if not all(map(_SERVER.fullmatch, listed)):
            raise ValueError("expected host:port, or several with commas between, and no scheme")
        return ",".join(listed)

    @model_validator(mode="after")
    def _security_is_whole(self) -> Self:
        protocol = "ZHENPING_KAFKA_SECURITY_PROTOCOL"
        login = "ZHENPING_KAFKA_USERNAME and ZHENPING_KAFKA_PASSWORD"
        sources = "ZHENPING_KAFKA_OAUTH_TOKEN_URL or ZHENPING_KAFKA_AWS_REGION"
        named = bool(self.kafka_oauth_token_url) + bool(self.kafka_aws_region)
        if self.uses_tokens and named != 1:
            raise ValueError(f"ZHENPING_KAFKA_SASL_MECHANISM=OAUTHBEARER needs either {sources}")
        if named and not self.uses_tokens:
            raise ValueError(
                f"{sources} needs {protocol}=SASL_SSL and ZHENPING_KAFKA_SASL_MECHANISM=OAUTHBEARER"
            )
        has_login = self.kafka_username and self.kafka_password
        if self.uses_sasl and not (has_login or self.kafka_aws_region):
            raise ValueError(f"{protocol}={self.kafka_security_protocol} needs {login}")
        if (self.kafka_username or self.kafka_password) and not self.uses_sasl:
            raise ValueError(f"{login} need {protocol}=SASL_SSL or SASL_PLAINTEXT")
        if (self.kafka_ca_file or self.kafka_cert_file) and not self.uses_tls:
            raise ValueError(f"Kafka's certificate files need {protocol}=SSL or SASL_SSL")
        if bool(self.kafka_cert_file) != bool(self.kafka_key_file):
            raise ValueError("ZHENPING_KAFKA_CERT_FILE and ZHENPING_KAFKA_KEY_FILE go together")
        return self
