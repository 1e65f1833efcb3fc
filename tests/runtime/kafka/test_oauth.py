import time
from base64 import urlsafe_b64decode
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from pydantic import ValidationError

from tests.runtime.kafka.tokens import token_provider
from zhenping_runtime.kafka import KafkaError, KafkaSettings, oauth

OAUTH = {"kafka_security_protocol": "SASL_SSL", "kafka_sasl_mechanism": "OAUTHBEARER"}


def test_a_token_is_renewed_at_half_its_life_and_outlasts_the_providers_outage(monkeypatch):
    now = 0
    monkeypatch.setattr(oauth, "time", SimpleNamespace(time=lambda: now))
    with token_provider("a:b", "p&+/", lifetime=100) as provider:
        settings = KafkaSettings(
            **OAUTH,
            kafka_oauth_token_url=provider.url,
            kafka_oauth_scope="kafka shop",
            kafka_username="a:b",
            kafka_password="p&+/",
        )
        expiries = []
        for now, provider.down in (0, False), (49, False), (50, False), (149, True):  # noqa: B007
            expiries.append(oauth.token_for(settings).expires_at)
        now = 150
        with pytest.raises(KafkaError, match="HTTP 503"):
            oauth.token_for(settings)
    assert expiries == [100, 100, 150, 150]
    assert provider.forms == [{"grant_type": "client_credentials", "scope": "kafka shop"}] * 2


def test_a_token_for_msk_is_a_signed_request_that_lasts_15_minutes(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "made-up")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-too")
    token = oauth.token_for(KafkaSettings(**OAUTH, kafka_aws_region="eu-west-1"))
    query = dict(parse_qsl(urlsplit(urlsafe_b64decode(token.value + "==").decode()).query))
    assert query["Action"] == "kafka-cluster:Connect"
    assert query["X-Amz-Credential"].endswith("/eu-west-1/kafka-cluster/aws4_request")
    assert token.expires_at == pytest.approx(time.time() + 900, abs=60)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (OAUTH, "needs either"),
        (OAUTH | {"kafka_oauth_token_url": "https://id.test/token"}, "ZHENPING_KAFKA_USERNAME"),
        ({"kafka_aws_region": "eu-west-1"}, "ZHENPING_KAFKA_SASL_MECHANISM=OAUTHBEARER"),
    ],
)
def test_half_a_set_up_is_refused(settings, words):
    with pytest.raises(ValidationError, match=words):
        KafkaSettings(**settings)
