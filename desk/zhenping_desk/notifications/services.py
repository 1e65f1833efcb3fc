"""Each service's request, signature, limits and errors."""

import hmac
from abc import ABC, abstractmethod
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import urlencode

import orjson

from zhenping_desk.notifications.digest import Digest
from zhenping_desk.notifications.settings import NotifySettings
from zhenping_desk.notifications.weekly import Weekly

MOST_LISTED = 10

Message = TypeVar("Message", Digest, Weekly)


class Request(NamedTuple):
    url: str
    body: bytes
    headers: Mapping[str, str] = {}


class Service(ABC):
    name: ClassVar[str]
    gap_seconds: ClassVar[float]
    """Between two requests, which keeps them a little under the service's rate."""
    text_bytes: ClassVar[int] = 18_000
    lists_all: ClassVar[bool] = False
    """Whether what does not fit goes in a further message. In a chat it is only counted."""
    code_field: ClassVar[str | None] = None
    """Where the reply's JSON holds an error code."""
    not_the_text: ClassVar[Mapping[int, str]] = {}
    """Codes that no other text would mend. Any other may be a refusal of the text."""
    pause_seconds: ClassVar[Mapping[int, float]] = {}

    def __init__(self, settings: NotifySettings) -> None:
        self._settings = settings
        self._url: str = getattr(settings, f"notify_{self.name}_url").get_secret_value()
        secret = getattr(settings, f"notify_{self.name}_secret", None)
        self._secret: str = secret.get_secret_value().strip() if secret else ""

    def fitted(self, message: Message) -> Message:
        """Lists as many items as one message holds."""
        message = message.listing(MOST_LISTED)
        while message.listed and len(self._text(message).encode()) > self.text_bytes:
            message = message.listing(len(message.listed) - 1)
        return message

    @abstractmethod
    def request(self, message: Digest | Weekly, now: float) -> Request: ...

    def _text(self, message: Digest | Weekly) -> str:
        return message.as_text(self._settings.notify_language, self._settings.notify_link)


class WeCom(Service):
    name = "wecom"
    gap_seconds = 3.5
    text_bytes = 2048
    code_field = "errcode"
    not_the_text: ClassVar[Mapping[int, str]] = {
        -1: "it is busy",
        45009: "too many messages",
        93000: "the address is wrong, or the robot has left the group",
        93004: "the robot is switched off",
    }
    pause_seconds: ClassVar[Mapping[int, float]] = {45009: 60}

    def request(self, message: Digest | Weekly, now: float) -> Request:
        return Request(self._url, _plain_message(self._text(message)))


class DingTalk(Service):
    name = "dingtalk"
    gap_seconds = 3.5
    code_field = "errcode"
    not_the_text: ClassVar[Mapping[int, str]] = {
        -1: "it is busy",
        130101: "too many messages",
        410100: "too many messages",
        90030: "the organisation's allowance of robot messages is used up",
        300001: "the address is wrong",
        300005: "the address is wrong, or the robot has been removed",
        310000: "the robot's signing secret, keyword or allowed addresses do not match",
        400013: "the group is gone",
        400101: "the address is wrong",
        400102: "the robot is switched off",
        400106: "the robot has left the group",
    }
    pause_seconds: ClassVar[Mapping[int, float]] = {130101: 600, 410100: 600, 90030: 600}

    def request(self, message: Digest | Weekly, now: float) -> Request:
        url = self._url
        if self._secret:
            timestamp = int(now * 1000)
            sign = _sign(self._secret.encode(), f"{timestamp}\n{self._secret}".encode())
            url += ("&" if "?" in url else "?") + urlencode({"timestamp": timestamp, "sign": sign})
        return Request(url, _plain_message(self._text(message)))


class Feishu(Service):
    name = "feishu"
    gap_seconds = 1
    code_field = "code"
    not_the_text: ClassVar[Mapping[int, str]] = {
        9499: "too many messages, or a request that it cannot read",
        11232: "too many messages",
        19001: "the address is wrong, or the robot has been removed",
        19021: "the signing secret or this machine's clock is wrong",
        19022: "this machine's IP address is not allowed",
        19024: "the robot's keyword is not in the message",
    }

    def request(self, message: Digest | Weekly, now: float) -> Request:
        body: dict[str, Any] = {"msg_type": "text", "content": {"text": self._text(message)}}
        if self._secret:
            key = f"{int(now)}\n{self._secret}".encode()
            body |= {"timestamp": str(int(now)), "sign": _sign(key, b"")}
        return Request(self._url, orjson.dumps(body))


class Slack(Service):
    name = "slack"
    gap_seconds = 1.2

    def request(self, message: Digest | Weekly, now: float) -> Request:
        text = self._text(message).replace("&", "&amp;")
        body = {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        return Request(self._url, orjson.dumps(body))


class Webhook(Service):
    """Signed as the Standard Webhooks specification says."""

    name = "webhook"
    gap_seconds = 0.2
    lists_all = True

    def fitted(self, message: Message) -> Message:
        return message

    def request(self, message: Digest | Weekly, now: float) -> Request:
        assert isinstance(message, Digest), "the weekly summary is for people"
        body = orjson.dumps(message.as_json(self._settings.notify_link))
        message_id, timestamp = f"msg_{sha256(body).hexdigest()[:32]}", str(int(now))
        signed = f"{message_id}.{timestamp}.".encode() + body
        signature = " ".join(f"v1,{_sign(key, signed)}" for key in self._keys())
        headers = {"id": message_id, "timestamp": timestamp, "signature": signature}
        return Request(self._url, body, {f"webhook-{name}": headers[name] for name in headers})

    def _keys(self) -> list[bytes]:
        """The libraries decode a secret from Base64, with or without whsec_, or take raw bytes.

        A receiver accepts any one signature that matches, so a bare secret signs both ways.
        """
        secret = self._secret.encode()
        keys = [] if secret.startswith(b"whsec_") else [secret]
        with suppress(ValueError):
            keys.append(b64decode(secret.removeprefix(b"whsec_") + b"=="))
        # An empty key is one that anyone has.
        return list(filter(None, keys))


def configured(settings: NotifySettings) -> list[Service]:
    kinds = DingTalk, WeCom, Feishu, Slack, Webhook
    return [kind(settings) for kind in kinds if getattr(settings, f"notify_{kind.name}_url")]


def _plain_message(text: str) -> bytes:
    return orjson.dumps({"msgtype": "text", "text": {"content": text}})


def _sign(key: bytes, message: bytes) -> str:
    return b64encode(hmac.digest(key, message, "sha256")).decode()
