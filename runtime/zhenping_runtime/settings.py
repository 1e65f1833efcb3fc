"""The one place that reads the environment, and the settings that every process has."""

import difflib
import json
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from zhenping_schemas.errors import ZhenpingError

PREFIX = "ZHENPING_"

Model = TypeVar("Model", bound=BaseModel)


class SettingsError(ZhenpingError):
    pass


class ProcessSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    probe_host: str = "0.0.0.0"
    probe_port: Annotated[int, Field(ge=0, le=65535)] = 9464
    log_level: Literal["debug", "info", "warning", "error"] = "info"


def variable(field: str) -> str:
    return PREFIX + field.upper()


def read_settings(model: type[Model], config_file: Path | None = None) -> Model:
    """The environment over the TOML file over the defaults. Raises SettingsError."""
    environment = {name: value for name, value in os.environ.items() if name.startswith(PREFIX)}
    named_file = environment.pop(variable("config"), None)
    values: dict[str, Any] = {}
    if path := config_file or named_file:
        values |= _by_field(model, _read_toml(Path(path)), only_settings=True)
    # Kubernetes adds variables of its own, such as ZHENPING_PORT for a service of that name.
    values |= _by_field(model, environment, only_settings=False)
    for name, field in model.model_fields.items():
        # Elsewhere a blank is as if unset. Here it may mean that nobody is let in.
        if field.json_schema_extra == {"blank_counts": True} and variable(name) in environment:
            values.setdefault(name, "")
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problems = [
            (f"{variable(str(each['loc'][0]))}: " if each["loc"] else "")
            + "".join(f"{part}: " for part in each["loc"][1:2])
            + each["msg"].removeprefix("Value error, ")
            for each in error.errors()
            if each["type"] != "default_factory_not_called"
        ]
        raise SettingsError("\n".join(problems)) from None


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SettingsError(f"cannot read the settings in {path} as UTF-8 TOML: {error}") from None


def _by_field(
    model: type[BaseModel], given: Mapping[str, Any], *, only_settings: bool
) -> dict[str, Any]:
    fields = model.model_fields
    values = {}
    for name, value in given.items():
        field = name.upper().removeprefix(PREFIX).lower()
        if value == "":
            continue
        if field not in fields and field.removesuffix("_file") in fields:
            field, value = field.removesuffix("_file"), _read_secret(name, value)
        if field in values:
            raise SettingsError(f"{variable(field)} is set twice: keep either it or its _FILE form")
        if field in fields:
            structured = get_origin(fields[field].annotation) in (dict, list)
            values[field] = _json(name, value) if structured and isinstance(value, str) else value
        elif meant := difflib.get_close_matches(field, fields, 1, 0.6 if only_settings else 0.9):
            raise SettingsError(f"{name} is not a setting. Did you mean {variable(meant[0])}?")
        elif only_settings:
            raise SettingsError(f"{name} is not a setting")
    return values


def _read_secret(name: str, path: object) -> str:
    try:
        return Path(str(path)).read_text(encoding="utf-8-sig").rstrip("\r\n")
    except OSError as error:
        raise SettingsError(f"{name}: {error}") from None
    except UnicodeError:
        raise SettingsError(f"{name}: {path} is not UTF-8") from None


def _json(name: str, text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise SettingsError(f"{name} is not valid JSON: {error}") from None
