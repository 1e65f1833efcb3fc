"""Where digests of alerts and spikes are sent."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, SecretStr, model_validator

_ADDRESS = re.compile(
    r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:[/?][!-~]*)?", re.ASCII
)
_SIGNING_KEY = re.compile(r"whsec_([A-Za-z0-9+/]{4}){4,}([A-Za-z0-9+/]{2,3})?={0,2}")


def _address(text: str) -> str:
    if not _ADDRESS.fullmatch(text := text.strip()):
        raise ValueError("expected an address like https://host/path, with no spaces or sign-in")
    return text


def _secret_address(secret: SecretStr) -> SecretStr:
    return SecretStr(_address(secret.get_secret_value()))


def _signing_key(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value()
    if text.startswith("whsec_") and not _SIGNING_KEY.fullmatch(text):
        raise ValueError("after whsec_ it needs 16 or more characters of whole Base64")
    return secret


Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
Webhook = Annotated[SecretStr, AfterValidator(_secret_address)]


class NotifySettings(BaseModel):
    notify_dingtalk_url: Webhook | None = None
    notify_dingtalk_secret: SecretStr | None = None
    notify_wecom_url: Webhook | None = None
    notify_feishu_url: Webhook | None = None
    notify_feishu_secret: SecretStr | None = None
    notify_slack_url: Webhook | None = None
    notify_webhook_url: Webhook | None = None
    notify_webhook_secret: Annotated[SecretStr, AfterValidator(_signing_key)] | None = None
    notify_seconds: Annotated[float, Field(ge=1, le=86_400)] = 60
    notify_weekly: Literal[Weekday, "off"] = "monday"
    notify_language: Literal["zh", "en"] = "zh"
    notify_link: Annotated[str, Field(max_length=200), AfterValidator(_address)] | None = None

    @model_validator(mode="after")
    def _webhook_is_signed(self) -> Self:
        if self.notify_webhook_url and not self.notify_webhook_secret:
            raise ValueError("ZHENPING_NOTIFY_WEBHOOK_URL needs ZHENPING_NOTIFY_WEBHOOK_SECRET")
        return self
