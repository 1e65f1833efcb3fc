"""A client for OpenAI's chat completions, which keeps all its threads to a server's limits.

No message here quotes a reply, which may repeat a buyer's words or the key.
"""

import json
import threading
import time
from collections.abc import Mapping, Sequence
from http.client import HTTPException
from typing import Any
from urllib import request as urllib
from urllib.parse import urlsplit

from zhenping_schemas.errors import ZhenpingError

# A model on a CPU may take minutes to read the guide for the first time.
TIMEOUT_SECONDS = 300
WAITS_SECONDS = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0)
_LONGEST_WAIT_SECONDS = 600
_LONGEST_REPLY = 1 << 20
_CAUSES = {
    401: "it did not accept ZHENPING_LLM_API_KEY",
    402: "the account has no credit",
    403: "it did not accept ZHENPING_LLM_API_KEY",
    404: "it has no such address or model. The address mostly ends in /v1",
}


class ChatError(ZhenpingError):
    """No request can get through, for now."""


class Refused(Exception):
    """The server would not answer this request, but may answer another."""


class Chat:
    def __init__(self, url: str, model: str, key: str | None, per_minute: int | None) -> None:
        try:
            parts = urlsplit(url)
            is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_usable = False
        if not is_usable or parts.username:
            raise ChatError(
                "--llm takes an address such as https://example.com/v1. "
                "A key goes in ZHENPING_LLM_API_KEY."
            )
        if key and not (key.isascii() and key.isprintable()):
            raise ChatError("ZHENPING_LLM_API_KEY holds characters that no key has.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        self.host, self.model = parts.netloc, model
        self._url = parts._replace(path=path).geturl()
        self._headers = {"Content-Type": "application/json", "User-Agent": "zhenping"}
        self._headers |= {"Authorization": f"Bearer {key}"} if key else {}
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next_start = 0.0
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._takes_schema, self._has_answered = True, False
        # With just these handlers it follows no redirect, which would take the key elsewhere.
        self._opener = urllib.OpenerDirector()
        for handler in urllib.ProxyHandler(), urllib.HTTPHandler(), urllib.HTTPSHandler():
            self._opener.add_handler(handler)

    def close(self) -> None:
        """Threads that wait for their turn raise ChatError."""
        self._closed.set()

    def complete(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any]) -> str:
        """Blocks until there is an answer. Raises Refused or ChatError."""
        plain = {"model": self.model, "messages": messages}
        if self._takes_schema:
            form = {"name": "answer", "strict": True, "schema": schema}
            held = {"type": "json_schema", "json_schema": form}
            try:
                return self._send(plain | {"temperature": 0, "response_format": held})
            except Refused:
                # Some servers take no schema, and some models no temperature.
                content = self._send(plain)
                self._takes_schema = False
                return content
        return self._send(plain)

    def _send(self, body: Mapping[str, Any]) -> str:
        request = urllib.Request(self._url, json.dumps(body).encode(), self._headers)
        for wait in WAITS_SECONDS:
            self._take_turn()
            try:
                with self._opener.open(request, timeout=TIMEOUT_SECONDS) as reply:
                    status, content = reply.status, reply.read(_LONGEST_REPLY)
                    asked = reply.headers.get("Retry-After", "")
            except (OSError, HTTPException, ValueError) as error:
                reason = getattr(error, "reason", error)
                cause = getattr(reason, "strerror", None) or type(reason).__name__
                if not self._has_answered:
                    break
                self._hold(wait)
                continue
            self._has_answered = True
            if status == 200:
                return self._content(content)
            cause = f"HTTP {status}" + (f": {_CAUSES[status]}" if status in _CAUSES else "")
            if status in (400, 413, 422):
                raise Refused(cause)
            wait = float(asked) if asked.replace(".", "", 1).isdecimal() else wait
            if (status < 500 and status not in (408, 429)) or wait > _LONGEST_WAIT_SECONDS:
                break
            self._hold(wait)
        raise ChatError(f"{self.host} gave no answer ({cause}).")

    def _content(self, reply: bytes) -> str:
        try:
            return str(json.loads(reply)["choices"][0]["message"].get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ChatError(f"The reply of {self.host} is not a chat completion.") from None

    def _hold(self, seconds: float) -> None:
        with self._lock:
            self._next_start = max(self._next_start, time.monotonic() + seconds)

    def _take_turn(self) -> None:
        left = 0.0
        while not self._closed.wait(left):
            with self._lock:
                if (left := self._next_start - time.monotonic()) <= 0:
                    self._next_start = time.monotonic() + self._gap
                    return
        raise ChatError("Labelling was stopped.")
