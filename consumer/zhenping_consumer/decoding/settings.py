"""The settings that say how to read a shop's topic."""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    Field,
    FilePath,
    SecretStr,
    StringConstraints,
    model_validator,
)

from zhenping_schemas.mapping import DottedPath, MappingSettings

Scalar = bool | int | str | None
TimeField = Literal["created_at", "updated_at"]
TIME_FIELDS: tuple[TimeField, ...] = get_args(TimeField)


class InputSettings(MappingSettings):
    input_format: Literal["json", "canal", "debezium", "maxwell", "avro"] = "json"
    row_filter: dict[DottedPath, Scalar | list[Scalar]] = Field(default={})
    tombstones: Literal["ignore", "delete"] = "delete"
    debezium_times: Literal["wall-clock", "epoch"] = "wall-clock"
    utc_fields: list[Literal[TimeField, "backfill"]] | None = None
    max_record_bytes: Annotated[int, Field(gt=0)] = 1024 * 1024
    schema_registry_url: Annotated[str, StringConstraints(pattern=r"^https?://[^@]+$")] | None = (
        None
    )
    schema_registry_username: str | None = None
    schema_registry_password: SecretStr | None = None
    schema_registry_ca_file: FilePath | None = None

    @model_validator(mode="after")
    def _avro_has_a_registry(self) -> Self:
        if self.input_format == "avro" and self.schema_registry_url is None:
            raise ValueError("ZHENPING_INPUT_FORMAT=avro needs ZHENPING_SCHEMA_REGISTRY_URL")
        return self
