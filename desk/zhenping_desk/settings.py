"""Where the desk listens, and who may use it."""

import json
from typing import Annotated, Literal

from pydantic import BaseModel, Field, IPvAnyNetwork, SecretStr, StringConstraints, field_validator

MAX_NAME_CHARACTERS = 100
SHORTEST_TOKEN = 16

PersonName = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_CHARACTERS)]
Role = Literal["viewer", "agent", "lead"]
HostName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9._-]+$", to_lower=True)]


class DeskSettings(BaseModel):
    # Not desk_port: Kubernetes sets ZHENPING_DESK_PORT for a service named zhenping-desk.
    desk_listen_host: str = "127.0.0.1"
    desk_listen_port: Annotated[int, Field(ge=0, le=65535)] = 8080
    desk_allowed_hosts: list[HostName] = []
    # None is no sign-in. An empty list, however it is written, admits nobody.
    desk_tokens: dict[PersonName, SecretStr] | None = Field(
        None, json_schema_extra={"blank_counts": True}
    )
    desk_roles: dict[PersonName, Role] = {}
    desk_session_hours: Annotated[float, Field(gt=0, le=8760)] = 168
    desk_user_header: Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9-]+$")] | None = None
    desk_trusted_proxies: list[IPvAnyNetwork] = []
    desk_upload_megabytes: Annotated[int, Field(ge=1, le=10_000)] = 50

    @field_validator("desk_tokens", mode="before")
    @classmethod
    def _from_json(cls, given: object) -> object:
        try:
            return json.loads(given.strip() or "{}") or {} if isinstance(given, str) else given
        except ValueError as error:
            raise ValueError(f"it is not valid JSON: {error}") from None

    @field_validator("desk_tokens")
    @classmethod
    def _tell_people_apart(cls, tokens: dict[str, SecretStr] | None) -> dict[str, SecretStr] | None:
        values = [token.get_secret_value() for token in (tokens or {}).values()]
        for name, value in zip(tokens or {}, values, strict=True):
            if len(value) < SHORTEST_TOKEN or not all("!" <= each <= "~" for each in value):
                raise ValueError(f"{name} needs {SHORTEST_TOKEN} or more ASCII letters or signs")
        if len(set(values)) < len(values):
            raise ValueError("each person needs a token of their own")
        return tokens
