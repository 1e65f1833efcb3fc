"""TLS, mutual TLS, SASL and access rights, on a real broker."""

import pytest
import trustme
from confluent_kafka.admin import AclBinding, AdminClient
from cryptography.hazmat.primitives import serialization
from pydantic import SecretStr

from stack import Kafka, wait_until
from tests.conftest import skip_if_missing
from tests.consumer.shop import CLIENTS, Shop, review, zhenping
from tests.runtime.kafka.tokens import token_provider
from zhenping_consumer.check import check
from zhenping_runtime.kafka import RefusedError

USER, PASSWORD = "ckafka-7#shop", "open-sesame"
MODULE = "org.apache.kafka.common.security"


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("certificates"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other-ca.pem")
    client = authority.issue_cert("shop.test")
    client.cert_chain_pems[0].write_to_path(folder / "client.pem")
    client.private_key_pem.write_to_path(folder / "client.key")
    broker = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(broker.private_key_pem.bytes(), None)
    # Java reads only PKCS #8.
    pkcs8 = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "broker.pem").write_bytes(pkcs8 + broker.cert_chain_pems[0].bytes())
    return folder


@pytest.fixture(scope="module")
def broker(tmp_path_factory, certificates):
    scram = f"{MODULE}.scram.ScramLoginModule required;"
    settings = {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": certificates / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
        # Kafka's own check of unsigned tokens, which reads their subject and expiry.
        "listener.name.login.oauthbearer.sasl.jaas.config": (
            f"{MODULE}.oauthbearer.OAuthBearerLoginModule required "
            'unsecuredLoginStringClaim_sub="broker";'
        ),
        "listener.name.login.plain.sasl.jaas.config": (
            f'{MODULE}.plain.PlainLoginModule required "user_{USER}"="{PASSWORD}";'
        ),
        "listener.name.login.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.login.scram-sha-512.sasl.jaas.config": scram,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "connections.max.reauth.ms": 60_000,
        "allow.everyone.if.no.acl.found": "true",
        "super.users": "User:ANONYMOUS",
    }
    users = [
        f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512)
    ]
    listeners = {"TLS": "SSL", "MUTUAL": "SSL", "LOGIN": "SASL_SSL"}
    folder = tmp_path_factory.mktemp("secured")
    with (
        skip_if_missing(),
        Kafka(folder, settings=settings, listeners=listeners, format_options=users) as kafka,
    ):
        yield kafka


@pytest.fixture
def kafka_servers(broker):
    return broker.bootstrap_servers


@pytest.fixture
def secured(broker, certificates, settings):
    """Makes a shop that connects in one of the secured ways."""

    def shop(way, **changes):
        security = {"kafka_security_protocol": "SSL", "kafka_ca_file": certificates / "ca.pem"}
        if way == "MUTUAL":
            security["kafka_cert_file"] = certificates / "client.pem"
            security["kafka_key_file"] = certificates / "client.key"
        elif way != "TLS":
            security |= {"kafka_security_protocol": "SASL_SSL", "kafka_sasl_mechanism": way}
            security |= {"kafka_username": USER, "kafka_password": SecretStr(PASSWORD)}
        servers = broker.addresses.get(way, broker.addresses["LOGIN"])
        return Shop(settings, kafka_bootstrap_servers=servers, **security | changes)

    return shop


def allow_only(broker, kind, prefix, *operations, pattern="PREFIXED"):
    """Once a resource has any rule, what no rule allows is denied."""
    rules = [
        AclBinding(kind, prefix, pattern, f"User:{USER}", "*", operation, "ALLOW")
        for operation in operations
    ]
    admin = AdminClient({"bootstrap.servers": broker.bootstrap_servers})
    for future in admin.create_acls(rules).values():
        future.result()


def failures(shop):
    return "\n".join(f"{f.subject}: {f.message}" for f in check(shop.settings) if f[1] == "failed")


@pytest.mark.parametrize("way", ["TLS", "MUTUAL", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])
@pytest.mark.parametrize("client", CLIENTS)
def test_reviews_flow_over_a_secured_connection(secured, client, way):
    shop = secured(way, kafka_client=client)
    shop.send(review("r1"))
    shop.consume()
    assert shop.scored_ids() == ["r1"]


@pytest.mark.parametrize("client", CLIENTS)
def test_reviews_flow_with_tokens_that_expire_on_the_way(secured, settings, client):
    with token_provider(USER, PASSWORD, lifetime=6) as provider:
        shop = secured("OAUTHBEARER", kafka_client=client, kafka_oauth_token_url=provider.url)
        plain = Shop(settings)
        plain.send(review("r1"))
        with shop.consuming():
            wait_until(lambda: plain.scored_ids() == ["r1"], "the first verdict")
            issued = len(provider.forms)
            wait_until(lambda: len(provider.forms) >= issued + 2, "its token to expire")
            plain.send(review("r2"))
            wait_until(lambda: plain.scored_ids() == ["r1", "r2"], "the second verdict")


def test_a_refused_client_secret_is_named_and_not_shown(secured):
    with token_provider(USER, "another") as provider:
        shop = secured("OAUTHBEARER", kafka_oauth_token_url=provider.url)
        found = failures(shop)
        with pytest.raises(RefusedError, match="HTTP 401"):
            shop.consume()
    assert "refused the sign-in (HTTP 401)" in found
    assert PASSWORD not in found


def test_a_wrong_password_from_a_file_is_named_and_not_shown(
    broker, certificates, service_env, tmp_path
):
    (tmp_path / "password").write_text("wrong-secret\n")
    result = zhenping(
        "check",
        kafka_bootstrap_servers=broker.addresses["LOGIN"],
        kafka_security_protocol="SASL_SSL",
        kafka_ca_file=certificates / "ca.pem",
        kafka_username=USER,
        kafka_password_file=tmp_path / "password",
    )
    assert result.returncode == 1
    assert "ZHENPING_KAFKA_PASSWORD" in result.stdout
    assert "wrong-secret" not in result.stdout + result.stderr


def test_a_broker_that_another_authority_signed_is_refused(secured, certificates):
    shop = secured("TLS", kafka_ca_file=certificates / "other-ca.pem")
    assert "ZHENPING_KAFKA_CA_FILE" in failures(shop)


@pytest.mark.parametrize("client", CLIENTS)
def test_refused_transactions_name_the_delivery_setting_which_then_works(broker, secured, client):
    shop = secured("PLAIN", kafka_client=client)
    allow_only(broker, "TRANSACTIONAL_ID", shop.settings.kafka_group, "DESCRIBE")
    shop.send(review("r1"))
    wait_until(lambda: "ZHENPING_DELIVERY=at-least-once" in failures(shop), "the rule to hold")
    with pytest.raises(RefusedError, match="ZHENPING_DELIVERY=at-least-once"):
        shop.consume()
    shop.change(delivery="at-least-once")
    shop.consume()
    assert shop.scored_ids() == ["r1"]


def test_missing_rights_are_named(broker, secured):
    shop = secured("PLAIN")
    scored = shop.topic("scored")
    shop.admin.create(scored, 1, {})
    allow_only(broker, "TOPIC", scored, "READ")
    allow_only(broker, "GROUP", f"{shop.settings.kafka_group}.copier", "DESCRIBE_CONFIGS")
    found = wait_until(lambda: "groups:" in (text := failures(shop)) and text, "the rules to hold")
    assert f"topic {scored}: this user needs the right to WRITE it" in found
    assert "ZHENPING_KAFKA_GROUP" in found


def test_rights_that_only_the_desk_and_publish_need_are_named_and_fail_nothing(broker, secured):
    shop = secured("PLAIN")
    reviews, scored = shop.settings.topic_input, shop.topic("scored")
    for topic, right in ((reviews, "READ"), (scored, "WRITE")):
        shop.admin.create(topic, 1, {})
        allow_only(broker, "TOPIC", topic, right, pattern="LITERAL")
    wait_until(
        lambda: shop.admin.partitions(scored) and "READ" not in shop.admin.rights(scored),
        "the rules to hold",
    )
    found = {subject: f"{status}: {message}" for subject, status, message in check(shop.settings)}
    assert found[f"topic {scored}"] == (
        "warning: to run the desk, this user needs the right to READ it"
    )
    assert found[f"topic {reviews}"].startswith("ok: partitions: 1; `publish` would need")


def test_a_topic_that_may_not_be_created_is_named_with_what_it_needs(broker, secured):
    shop = secured("PLAIN")
    dead = shop.topic("dead")
    allow_only(broker, "TOPIC", dead, "READ", "WRITE")
    allow_only(broker, "BROKER", "kafka-cluster", "DESCRIBE", pattern="LITERAL")
    wait_until(lambda: dead in failures(shop), "the rules to hold")
    with pytest.raises(RefusedError, match=f"{dead} is missing.*retention.ms=2592000000"):
        shop.consume()
