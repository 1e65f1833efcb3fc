"""Where the desk listens, and who may use it."""

from typing import Annotated

from pydantic import BaseModel, Field, IPvAnyNetwork, SecretStr, StringConstraints, field_validator

MAX_NAME_CHARACTERS = 100
SHORTEST_TOKEN = 16

Person = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARACTERS)]
HostName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]+$", to_lower=True)]


class DeskSettings(BaseModel):
    # Not desk_port: Kubernetes sets ZHENPING_DESK_PORT for a service named zhenping-desk.
    desk_listen_host: str = "127.0.0.1"
    desk_listen_port: Annotated[int, Field(ge=0, le=65535)] = 8080
    desk_allowed_hosts: list[HostName] = []
    desk_tokens: dict[Person, SecretStr] = {}
    desk_user_header: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9-]+$")] | None = None
    desk_trusted_proxies: list[IPvAnyNetwork] = []

    @field_validator("desk_tokens")
    @classmethod
    def _tokens_tell_people_apart(cls, tokens: dict[str, SecretStr]) -> dict[str, SecretStr]:
        values = [token.get_secret_value() for token in tokens.values()]
        for name, value in zip(tokens, values, strict=True):
            if len(value) < SHORTEST_TOKEN or not all("!" <= each <= "~" for each in value):
                raise ValueError(f"{name} needs {SHORTEST_TOKEN} or more ASCII letters or signs")
        if len(set(values)) < len(values):
            raise ValueError("each person needs a token of their own")
        return tokens
