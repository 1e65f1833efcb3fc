"""Where the store is, and how long it keeps reviews."""

import re
from typing import TYPE_CHECKING, Annotated

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator

from zhenping_schemas.mapping import MappingSettings

if TYPE_CHECKING:
    from sqlalchemy import URL

_SQLITE = r"sqlite(\+\w+)?:///(?!:memory:|\?).+"
# An @ in a password would put the rest of it into the host's name, which errors show.
_POSTGRESQL = r"postgres(ql)?(\+\w+)?://([^:/]*(:[^@]*)?@)?(\[[\w:]+\]|[^@:/?]*)(:\d+)?([/?][^@]*)?"


class StoreSettings(MappingSettings):
    database_url: SecretStr | None = None
    review_retention_days: Annotated[float, Field(gt=0, le=36_500)] = 730
    desk_overdue_hours: Annotated[float, Field(gt=0, le=100_000)] = 24

    @field_validator("database_url")
    @classmethod
    def _is_supported(cls, given: SecretStr | None) -> SecretStr | None:
        if given and not re.fullmatch(f"{_SQLITE}|{_POSTGRESQL}", given.get_secret_value()):
            raise ValueError(
                "write sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME, "
                "with %40 for an @ in the password"
            )
        return given

    def database(self) -> "URL":
        from sqlalchemy import URL, make_url

        if not self.database_url:
            return URL.create("sqlite", database=str(user_data_path("zhenping") / "zhenping.db"))
        url = make_url(self.database_url.get_secret_value())
        is_sqlite = url.get_backend_name() == "sqlite"
        return url.set(drivername="sqlite" if is_sqlite else "postgresql+psycopg")
