"""Who is asking, and which requests are turned away before any route sees them."""

from contextlib import suppress
from hmac import compare_digest
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import unquote, urlsplit

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from zhenping_desk.problems import Problem
from zhenping_desk.settings import MAX_NAME_CHARACTERS, DeskSettings
from zhenping_runtime.settings import SettingsError

TOKEN_COOKIE = "zhenping_token"
NAME_COOKIE = "zhenping_name"
NAME_HEADER = "X-Zhenping-Name"
NOBODY = "local"


def has_sign_in(settings: DeskSettings) -> bool:
    return bool(settings.desk_tokens or settings.desk_user_header)


def require_sign_in_beyond_loopback(settings: DeskSettings, address: str) -> None:
    if not ip_address(address).is_loopback and not has_sign_in(settings):
        raise SettingsError(
            f"the desk shows buyers' orders, so it listens on {address} only with sign-in. "
            "Set ZHENPING_DESK_TOKENS, or ZHENPING_DESK_USER_HEADER behind a proxy."
        )


def turn_away_strangers(request: Request, settings: DeskSettings) -> None:
    """Raises Problem for a foreign Host, as in DNS rebinding, and for another site's request."""
    host = request.headers.get("host", "")
    arrived_at = request.scope["server"][0]
    ours = {"localhost", "127.0.0.1", "::1", arrived_at, settings.desk_listen_host.lower()}
    if _host_name(host) not in {*ours, *settings.desk_allowed_hosts}:
        raise Problem(400, "foreign_host")
    if request.method in ("GET", "HEAD"):
        return
    # Browsers send Sec-Fetch-Site over HTTPS and to loopback, and Origin everywhere.
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:
        is_ours = request.headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    if not is_ours:
        raise Problem(403, "cross_site")


def owner_of(token: str, settings: DeskSettings) -> str | None:
    for name, known in settings.desk_tokens.items():
        if compare_digest(token.encode(), known.get_secret_value().encode()):
            return name
    return None


def who_is(request: Request, settings: DeskSettings) -> str | None:
    """Without sign-in, which only loopback allows, people are who they say that they are."""
    if not has_sign_in(settings):
        named = _name(request.headers.get(NAME_HEADER) or request.cookies.get(NAME_COOKIE, ""))
        return named or NOBODY
    if settings.desk_user_header and _is_from_proxy(request, settings):
        names = request.headers.getlist(settings.desk_user_header)
        # A second value may be the browser's own, passed on by a proxy that only appends.
        if len(names) == 1 and (name := _name(names[0])):
            return name
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer"
    return owner_of(token if is_bearer else request.cookies.get(TOKEN_COOKIE, ""), settings)


async def signed_in(
    request: Request, _for_openapi: Annotated[object, Depends(HTTPBearer(auto_error=False))]
) -> str:
    person: str | None = request.state.person
    if person is None:
        raise Problem(401, "sign_in_needed")
    return person


Person = Annotated[str, Depends(signed_in)]


def _host_name(host: str) -> str | None:
    with suppress(ValueError):
        return urlsplit(f"//{host}").hostname
    return None


def _name(header: str) -> str:
    """From UTF-8, raw or percent-encoded. The server read the header's bytes as Latin-1."""
    return unquote(header.encode("latin-1")).strip()[:MAX_NAME_CHARACTERS]


def _is_from_proxy(request: Request, settings: DeskSettings) -> bool:
    if request.client is None:
        return False
    peer, proxies = ip_address(request.client.host), settings.desk_trusted_proxies
    return any(peer in network for network in proxies) if proxies else peer.is_loopback
