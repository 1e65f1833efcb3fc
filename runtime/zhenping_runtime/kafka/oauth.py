"""Tokens for SASL/OAUTHBEARER, from an OIDC provider or signed for Amazon MSK. For both clients."""

import json
import time
from base64 import b64encode
from functools import cache
from http.client import HTTPException
from threading import Lock
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote_plus, urlencode
from urllib.request import Request, urlopen

from zhenping_runtime.kafka.interface import KafkaError, RefusedError
from zhenping_runtime.kafka.settings import KafkaSettings

_TIMEOUT_SECONDS = 5
# For a provider that does not say.
_LIFETIME_SECONDS = 300


class Token(NamedTuple):
    value: str
    expires_at: float
    """Seconds since 1970."""


class _Tokens:
    """One token serves all of a process's connections, for the first half of its life."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.token = Token("", 0)
        self.renew_at = 0.0


@cache
def _tokens_of(*login: object) -> _Tokens:
    return _Tokens()


def token_for(settings: KafkaSettings) -> Token:
    """Blocks if it needs a new one. Raises KafkaError."""
    tokens = _tokens_of(
        settings.kafka_aws_region,
        settings.kafka_oauth_token_url,
        settings.kafka_oauth_scope,
        settings.kafka_username,
        settings.kafka_password,
    )
    with tokens.lock:
        if time.time() >= tokens.renew_at:
            try:
                region = settings.kafka_aws_region
                tokens.token = _signed_for_msk(region) if region else _from_provider(settings)
                tokens.renew_at = (time.time() + tokens.token.expires_at) / 2
            except KafkaError:
                if time.time() >= tokens.token.expires_at:
                    raise
        return tokens.token


def _signed_for_msk(region: str) -> Token:
    try:
        from aws_msk_iam_sasl_signer import MSKAuthTokenProvider  # type: ignore[import-untyped]
    except ImportError:
        raise RefusedError("ZHENPING_KAFKA_AWS_REGION needs: pip install 'zhenping[msk]'") from None
    try:
        value, expires_ms = MSKAuthTokenProvider.generate_auth_token(region)
    except Exception as error:  # With no credentials at all, it raises AttributeError.
        raise KafkaError(
            f"found no AWS credentials to sign in to Kafka with ({type(error).__name__}). "
            "Give the process a role, a profile or keys, as for the AWS command line"
        ) from None
    return Token(value, expires_ms / 1000)


def _from_provider(settings: KafkaSettings) -> Token:
    """The client credentials grant of RFC 6749, section 4.4."""
    assert settings.kafka_username and settings.kafka_password
    form = {"grant_type": "client_credentials"}
    if settings.kafka_oauth_scope:
        form["scope"] = settings.kafka_oauth_scope
    login = map(quote_plus, (settings.kafka_username, settings.kafka_password.get_secret_value()))
    request = Request(str(settings.kafka_oauth_token_url), urlencode(form).encode())
    request.add_unredirected_header(
        "Authorization", f"Basic {b64encode(':'.join(login).encode()).decode()}"
    )
    provider = "the provider at ZHENPING_KAFKA_OAUTH_TOKEN_URL"
    try:
        with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            answer = json.load(response)
        lifetime = float(answer.get("expires_in") or _LIFETIME_SECONDS)
        return Token(str(answer["access_token"]), time.time() + lifetime)
    except HTTPError as error:
        with error:
            if error.code in (400, 401, 403):
                raise RefusedError(
                    f"{provider} refused the sign-in (HTTP {error.code}). "
                    "Check ZHENPING_KAFKA_USERNAME, "
                    "ZHENPING_KAFKA_PASSWORD and ZHENPING_KAFKA_OAUTH_SCOPE"
                ) from None
            raise KafkaError(f"{provider} answered HTTP {error.code}") from None
    except (OSError, HTTPException) as error:
        raise KafkaError(f"{provider} did not answer: {error}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise KafkaError(f"{provider} answered with something other than a token") from None
