"""One request to a service, and what its reply means.

No message here quotes an address or a reply, which may repeat the address or a buyer's words.
"""

import time
from http.client import HTTPException
from urllib import request as urllib

import orjson

from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.services import Service
from zhenping_desk.notifications.weekly import Weekly
from zhenping_schemas.errors import ZhenpingError

TIMEOUT_SECONDS = 10
LONGEST_REPLY = 1 << 16
LONGEST_PAUSE_SECONDS = 3600
_REFUSING_STATUSES = (400, 413, 422)


class NotDelivered(ZhenpingError):
    """The same message may get through later, but not within `pause` seconds."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


class Refused(NotDelivered):
    """The service may object to something in the text."""


def post(service: Service, message: Digest | Weekly) -> None:
    """Blocks until the service has taken the message. Raises NotDelivered."""
    url, body, headers = service.request(message, time.time())
    headers = {
        "Content-Type": "application/json; charset=utf-8",
        "User-Agent": "zhenping",
        **headers,
    }
    # Unlike httpx, urllib logs no addresses. With just these handlers it follows no redirect.
    opener = urllib.OpenerDirector()
    for handler in urllib.ProxyHandler(), urllib.HTTPHandler(), urllib.HTTPSHandler():
        opener.add_handler(handler)
    try:
        with opener.open(urllib.Request(url, body, headers), timeout=TIMEOUT_SECONDS) as reply:
            status, answer = reply.status, reply.read(LONGEST_REPLY)
            retry_after = reply.headers.get("Retry-After", "")
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        cause = getattr(error, "reason", error)
        reason = getattr(cause, "strerror", None) or type(cause).__name__
        raise NotDelivered(f"no answer ({reason})") from None

    code = _error_code(answer, service.code_field)
    if code and code in service.not_the_text:
        reason = f"error {code}: {service.not_the_text[code]}"
        raise NotDelivered(reason, service.pause_seconds.get(code, 0))
    if status in _REFUSING_STATUSES or (code and status < 300):
        raise Refused(f"error {code}" if code else f"HTTP {status}")
    if status >= 300:
        pause = float(retry_after) if retry_after.isdecimal() else 0
        raise NotDelivered(f"HTTP {status}", min(pause, LONGEST_PAUSE_SECONDS))
    if service.code_field and code is None:
        raise NotDelivered(f"the reply has no {service.code_field}; is the address right?")


def _error_code(answer: bytes, field: str | None) -> int | None:
    try:
        return int(orjson.loads(answer)[field])
    except (LookupError, TypeError, ValueError):
        return None
