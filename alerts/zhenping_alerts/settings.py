"""Where the alerts are kept, and for how long."""

import re
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import SplitResult, parse_qsl, urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    ValidationInfo,
    field_validator,
)

# Those of redis-py's URL options that make sense here, with the values that each takes.
_URL_OPTIONS = {
    "db": r"\d+",
    "username": ".+",
    "password": ".+",
    "client_name": r"\S+",
    "ssl_ca_certs": ".+",
    "ssl_certfile": ".+",
    "ssl_keyfile": ".+",
    "ssl_cert_reqs": "required|optional|none",
    "ssl_check_hostname": "(?i)true|false",
}


class RedisSettings(BaseModel):
    """Each field is also the service's setting of that name: ZHENPING_REDIS_URL and so on."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    redis_mode: Annotated[
        Literal["single", "sentinel", "cluster"],
        Field(description="What the URL names. A proxy counts as a single server."),
    ] = "single"
    redis_ca_file: FilePath | None = None
    redis_cert_file: FilePath | None = None
    redis_key_file: FilePath | None = None
    # It comes after the fields that its validator reads.
    redis_url: Annotated[str, Field(repr=False, validate_default=True)] = "redis://localhost:6379/0"
    redis_prefix: Annotated[
        str, Field(pattern=r"^[^{}]+$", description="The start of every key.")
    ] = "zhenping"
    redis_username: str | None = None
    redis_password: SecretStr | None = None
    redis_sentinel_master: str = "mymaster"
    redis_sentinel_password: SecretStr | None = None
    alert_retention_days: Annotated[float, Field(gt=0, le=3650)] = 30

    @field_validator("redis_url")
    @classmethod
    def _fits_the_other_settings(cls, url: str, info: ValidationInfo) -> str:
        servers = split_hosts(url)
        mode = info.data.get("redis_mode")
        if mode == "single" and len(servers) > 1:
            raise ValueError("several hosts need ZHENPING_REDIS_MODE=sentinel or cluster")
        if mode != "single" and servers[0].scheme == "unix":
            raise ValueError("a Unix socket needs ZHENPING_REDIS_MODE=single")
        if mode == "cluster" and servers[0].path.strip("/0"):
            raise ValueError("a cluster has only database 0")
        certificates = any(info.data.get(f"redis_{kind}_file") for kind in ("ca", "cert", "key"))
        for name, value in parse_qsl(servers[0].query):
            if name not in _URL_OPTIONS or not re.fullmatch(_URL_OPTIONS[name], value):
                raise ValueError(f"a wrong option after ?; it takes {', '.join(_URL_OPTIONS)}")
            certificates = certificates or name.startswith("ssl_")
        if certificates and not url.startswith("rediss://"):
            raise ValueError("TLS options are set, so it must start with rediss://")
        return url


def split_hosts(url: str) -> list[SplitResult]:
    """One URL for each of the hosts, which commas separate."""
    # The errors of urllib are dropped, as they may quote a part of the password.
    with suppress(ValueError):
        whole = urlsplit(url)
        if whole.scheme == "unix" and whole.path:
            return [whole]
        login, at, hosts = whole.netloc.rpartition("@")
        urls = [whole._replace(netloc=login + at + host.strip()) for host in hosts.split(",")]
        well_formed = whole.scheme in ("redis", "rediss") and re.fullmatch(r"/?\d*", whole.path)
        if well_formed and not whole.fragment and all(u.hostname and u.port != 0 for u in urls):
            return urls
    raise ValueError(
        "expected redis://[user:password@]host[:port][/db], or rediss:// for TLS, "
        "with any of / ? # in the password percent-encoded"
    )
