"""Where the store is, and how long it keeps reviews."""

from typing import Annotated

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from zhenping_schemas.mapping import MappingSettings

_DRIVERS = {
    "sqlite": "sqlite",
    "postgresql": "postgresql+psycopg",
    "postgres": "postgresql+psycopg",
}


class StoreSettings(MappingSettings):
    database_url: SecretStr | None = None
    review_retention_days: Annotated[float, Field(gt=0, le=36_500)] = 730
    desk_overdue_hours: Annotated[float, Field(gt=0, le=100_000)] = 24

    @field_validator("database_url")
    @classmethod
    def _is_supported(cls, given: SecretStr | None) -> SecretStr | None:
        if given:
            _parsed(given)
        return given

    def database(self) -> URL:
        if self.database_url:
            return _parsed(self.database_url)
        return URL.create("sqlite", database=str(user_data_path("zhenping") / "zhenping.db"))


def _parsed(given: SecretStr) -> URL:
    try:
        url = make_url(given.get_secret_value())
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise ValueError("write sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME") from None
    if url.drivername == "sqlite" and url.database in (None, "", ":memory:"):
        raise ValueError("name a file, as in sqlite:////var/lib/zhenping/zhenping.db")
    return url
