"""Who is asking, what they may do, and which requests no route gets to see."""

import secrets
from contextlib import suppress
from hashlib import sha256
from hmac import compare_digest
from ipaddress import ip_address
from typing import Annotated, NamedTuple, get_args
from urllib.parse import unquote, urlsplit

from fastapi import Depends, Request
from fastapi.security import HTTPBearer

from zhenping_desk.desk import TheDesk
from zhenping_desk.problems import Problem
from zhenping_desk.settings import MAX_NAME_CHARACTERS, DeskSettings, Role
from zhenping_runtime.settings import SettingsError
from zhenping_store.sessions import Session

SESSION_COOKIE = "zhenping_session"
NAME_COOKIE = "zhenping_name"
NAME_HEADER = "X-Zhenping-Name"
NOBODY = "local"
GUEST = "guest-"
EVERYONE_ELSE = "*"
ROLES: tuple[Role, ...] = get_args(Role)
_SENT_BY_PROXIES = "forwarded", "x-forwarded-for", "x-real-ip"


class Visitor(NamedTuple):
    name: str
    role: Role
    has_session: bool = False

    def is_at_least(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def require(self, role: Role) -> None:
        if not self.is_at_least(role):
            raise Problem(403, f"needs_{role}")

    def require_to_be(self, shown: str) -> None:
        """A tab can outlast its sign-in, and must not act under a name that it does not show."""
        if shown.strip() != self.name.strip():
            raise Problem(409, "other_person", person=self.name)


def has_sign_in(settings: DeskSettings) -> bool:
    return settings.desk_tokens is not None or bool(settings.desk_user_header)


def require_sign_in_beyond_loopback(settings: DeskSettings, address: str) -> None:
    if not ip_address(address).is_loopback and not has_sign_in(settings):
        raise SettingsError(
            f"the desk shows buyers' orders, so it listens on {address} only with sign-in. "
            "Set ZHENPING_DESK_TOKENS, or ZHENPING_DESK_USER_HEADER behind a proxy."
        )


def check_host_and_origin(request: Request, settings: DeskSettings) -> None:
    """Raises Problem for a foreign Host, as in DNS rebinding, and for another site's request."""
    host = request.headers.get("host", "")
    arrived_at = request.scope["server"][0]
    ours = {"localhost", "127.0.0.1", "::1", arrived_at, settings.desk_listen_host.lower()}
    if _host_name(host) not in {*ours, *settings.desk_allowed_hosts}:
        raise Problem(400, "foreign_host")
    # Loopback keeps strangers out only until a proxy on the same machine lets them in.
    if not has_sign_in(settings) and any(name in request.headers for name in _SENT_BY_PROXIES):
        raise Problem(403, "proxy_needs_sign_in")
    if request.method in ("GET", "HEAD"):
        return
    # Browsers send Sec-Fetch-Site over HTTPS and to loopback, and Origin everywhere.
    if site := request.headers.get("sec-fetch-site"):
        is_ours = site == "same-origin"
    else:
        is_ours = request.headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    if not is_ours:
        raise Problem(403, "cross_site")


def role_of(name: str, settings: DeskSettings) -> Role:
    """Until a shop gives out roles, everyone may do everything."""
    roles = settings.desk_roles
    return roles.get(name, roles.get(EVERYONE_ELSE, "agent")) if roles else "lead"


def roster(settings: DeskSettings) -> list[str] | None:
    """Everyone who can work a case, or None if people can come who are on no list."""
    if settings.desk_tokens is None or settings.desk_user_header:
        return None
    return [name for name in settings.desk_tokens if role_of(name, settings) != "viewer"]


def session_for(token: str, settings: DeskSettings) -> Session | None:
    """It holds the token's digest, so that a new token ends the sessions of the old one."""
    for name, known in (settings.desk_tokens or {}).items():
        if compare_digest(token.encode(), known.get_secret_value().encode()):
            return Session(name, sha256(token.encode()).hexdigest())
    return None


def visitor_of(request: Request, desk: TheDesk) -> Visitor | None:
    """It may ask the store, once for a request."""
    if not hasattr(request.state, "visitor"):
        name = _named_by_request(request, desk.settings)
        in_session = None if name else _named_by_session(request, desk)
        name = name or in_session
        request.state.visitor = (
            Visitor(name, role_of(name, desk.settings), bool(in_session)) if name else None
        )
    visitor: Visitor | None = request.state.visitor
    return visitor


async def _known(
    visitor: Annotated[Visitor | None, Depends(visitor_of)],
    _for_openapi: Annotated[object, Depends(HTTPBearer(auto_error=False))],
) -> Visitor:
    if visitor is None:
        raise Problem(401, "sign_in_needed")
    return visitor


SignedIn = Annotated[Visitor, Depends(_known)]


async def signed_in(visitor: SignedIn) -> str:
    return visitor.name


async def require_agent(visitor: SignedIn) -> str:
    visitor.require("agent")
    return visitor.name


async def require_lead(visitor: SignedIn) -> str:
    visitor.require("lead")
    return visitor.name


Person = Annotated[str, Depends(signed_in)]
Agent = Annotated[str, Depends(require_agent)]
Lead = Annotated[str, Depends(require_lead)]


def _named_by_request(request: Request, settings: DeskSettings) -> str | None:
    """Without sign-in, which only loopback allows, people are who they say that they are."""
    if not has_sign_in(settings):
        named = _name(request.headers.get(NAME_HEADER) or request.cookies.get(NAME_COOKIE, ""))
        # Each browser gets a name of its own, so that one guest cannot pass for another.
        is_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
        return named or (GUEST + secrets.token_hex(3) if is_page else NOBODY)
    if settings.desk_user_header and _is_from_proxy(request, settings):
        names = request.headers.getlist(settings.desk_user_header)
        # A second value may be the browser's own, passed on by a proxy that only appends.
        if len(names) == 1 and (name := _name(names[0])):
            return name
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    bearer = session_for(token, settings) if scheme.lower() == "bearer" else None
    return bearer.person if bearer else None


def _named_by_session(request: Request, desk: TheDesk) -> str | None:
    secret = request.cookies.get(SESSION_COOKIE)
    session = desk.store.sessions.get(secret) if secret else None
    token = (desk.settings.desk_tokens or {}).get(session.person) if session else None
    if session and token and session == session_for(token.get_secret_value(), desk.settings):
        return session.person
    return None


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
