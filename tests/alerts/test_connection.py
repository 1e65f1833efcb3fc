"""Every kind of Redis set-up, on real servers."""

import re
from contextlib import ExitStack, suppress

import pytest
import redis
import trustme
from pydantic import ValidationError

from stack import Redis, Server, free_port, wait_until
from tests.alerts.samples import Shop, alert, summary, withdrawal
from tests.alerts.test_docs import PAGE
from tests.conftest import skip_if_missing
from zhenping_alerts import RedisSettings, RedisUnavailable, check_redis
from zhenping_alerts.connection import connect
from zhenping_alerts.lease import Lease
from zhenping_schemas.errors import ZhenpingError

PASSWORD = "s3cret#/?@,"
RIGHTS = re.search(r"`(~zhenping:.*?)`", PAGE, re.DOTALL)[1].split()


@pytest.fixture
def start(tmp_path):
    with skip_if_missing(), ExitStack() as servers:
        yield lambda *options: servers.enter_context(Redis(tmp_path / str(free_port()), *options))


def works(**settings):
    settings = RedisSettings(**settings)
    assert check_redis(settings).startswith("0 alerts under zhenping")
    shop = Shop(connect(settings), settings)
    follower, watcher = shop.client.follow("care"), shop.client.watch()
    shop.send(alert("r1"), alert("r2"))
    shop.send(withdrawal("r1"))
    events = follower.read(5)
    assert summary(events) == summary(watcher.read(5)) == [("raised", "r2"), ("withdrawn", "r1")]
    for event in events:
        follower.ack(event)
    assert (shop.ids(product_id="p9"), shop.store.acknowledged()) == (["r2"], {"care": [3]})
    assert (Lease(shop.redis, shop.key("lease")).hold(), shop.store.expire()) == (True, 0)
    shop.copy()
    return shop


@pytest.mark.servers
def test_a_password_and_a_user_with_only_the_documented_rights(start):
    server = start("--requirepass", "other", "--user", "care", "on", f">{PASSWORD}", *RIGHTS)
    works(redis_url=server.url, redis_username="care", redis_password=PASSWORD)
    works(redis_url=f"redis://care:s3cret%23%2F%3F%40,@127.0.0.1:{server.port}/1")
    for wrong in None, PASSWORD:
        with pytest.raises(RedisUnavailable, match="ZHENPING_REDIS_PASSWORD") as refusal:
            check_redis(RedisSettings(redis_url=server.url, redis_password=wrong))
        assert "s3cret" not in str(refusal.value)


@pytest.mark.servers
def test_mutual_tls_and_a_server_that_is_not_trusted(start, tmp_path):
    authority, ca, ours = trustme.CA(), tmp_path / "ca.pem", tmp_path / "cert.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(ours)
    port = free_port()
    options = {"port": port, "cert-file": ours, "key-file": ours, "ca-cert-file": ca}
    start(*(part for name, value in options.items() for part in (f"--tls-{name}", str(value))))
    client = {"redis_url": f"rediss://127.0.0.1:{port}", "redis_cert_file": ours}
    shop = works(**client, redis_key_file=ours, redis_ca_file=ca)
    for _ in range(20):
        shop.redis.connection_pool.disconnect()
        assert shop.client.count() == 1
    works(redis_url=f"rediss://127.0.0.1:{port}/1?ssl_ca_certs={ca}&ssl_certfile={ours}")
    with pytest.raises(RedisUnavailable, match="certificate verify failed"):
        check_redis(RedisSettings(**client))


@pytest.mark.servers
def test_a_server_that_lacks_what_proxies_lack(start):
    missing = "HELLO", "CLIENT", "INFO", "MULTI", "WATCH", "KEYS", "SCAN", "COMMAND"
    server = start(*(part for name in missing for part in ("--rename-command", name, "")))
    works(redis_url=server.url)


@pytest.mark.servers
def test_a_unix_socket(start, tmp_path_factory):
    path = tmp_path_factory.mktemp("s") / "r.sock"
    start("--unixsocket", str(path))
    works(redis_url=f"unix://{path}")


@pytest.mark.servers
def test_a_cluster_with_only_the_documented_rights(start):
    buses = [str(free_port()) for _ in range(3)]
    logins = "--requirepass", PASSWORD, "--user", "care", "on", f">{PASSWORD}", *RIGHTS
    servers = [start("--cluster-enabled", "yes", "--cluster-port", bus, *logins) for bus in buses]
    nodes = [redis.Redis("127.0.0.1", server.port, password=PASSWORD) for server in servers]
    for number, node in enumerate(nodes):
        node.execute_command("CLUSTER ADDSLOTS", *range(16384)[number * 5462 :][:5462])
        node.execute_command("CLUSTER MEET", "127.0.0.1", servers[0].port, buses[0])
    wait_until(lambda: all(n.cluster("INFO")["cluster_state"] == "ok" for n in nodes), "a cluster")
    hosts = ",".join(f"127.0.0.1:{server.port}" for server in servers[:2])
    shop = works(
        redis_url=f"redis://{hosts}",
        redis_mode="cluster",
        redis_username="care",
        redis_password=PASSWORD,
    )

    follower = shop.client.follow("care")
    for node in nodes:
        node.flushall()
        node.script_flush()
    assert follower.read() == []
    shop.send(alert("r3"))
    assert summary(follower.read(5)) == [("raised", "r3")]
    with pytest.raises(RedisUnavailable, match="ZHENPING_REDIS_MODE"):
        for server in servers:
            check_redis(RedisSettings(redis_url=server.url, redis_password=PASSWORD))


@pytest.mark.servers
def test_sentinel_leads_to_the_new_master_after_a_failover(start, tmp_path, request):
    login = "--requirepass", "data", "--masterauth", "data", "--repl-diskless-sync-delay", "0"
    master = start(*login)
    replica = start(*login, "--replicaof", "127.0.0.1", str(master.port))
    link = redis.Redis("127.0.0.1", replica.port, password="data")
    wait_until(lambda: link.info()["master_link_status"] == "up", "the replica")
    port, config = free_port(), tmp_path / "sentinel.conf"
    config.write_text(
        f"bind 127.0.0.1\nport {port}\ndir {tmp_path}\nrequirepass watch\n"
        f"sentinel monitor shop 127.0.0.1 {master.port} 1\nsentinel auth-pass shop data\n"
        "sentinel down-after-milliseconds shop 2000\nsentinel failover-timeout shop 5000\n"
    )
    sentinel = Server(["redis-server", str(config), "--sentinel"], tmp_path / "log", "+slave")
    request.addfinalizer(sentinel.stop)
    sentinel.start()
    shop = works(
        redis_url=f"redis://:data@127.0.0.1:{free_port()},127.0.0.1:{port}/0",
        redis_mode="sentinel",
        redis_sentinel_master="shop",
        redis_sentinel_password="watch",
    )
    follower = shop.client.follow("care")
    master.stop()
    with suppress(RedisUnavailable):
        shop.send(alert("r3"))

    def copied():
        with suppress(RedisUnavailable):
            return shop.copy() or True

    wait_until(copied, "the failover")
    assert shop.ids() == ["r3", "r2"]
    assert ("raised", "r3") in summary([next(iter(follower)), *follower.read()])


@pytest.mark.servers
def test_a_full_redis_refuses_alerts_and_still_expires_them(start):
    shop = works(redis_url=start().url)
    shop.redis.config_set("maxmemory", 1)
    with pytest.raises(RedisUnavailable, match="Redis is full"):
        shop.send(alert("r3"))
    with pytest.raises(ZhenpingError, match="Redis is full"):
        check_redis(shop.settings)
    assert (shop.ids(), shop.client.follow("care").read()) == (["r2"], [])
    shop.days_later = 31
    assert (Lease(shop.redis, shop.key("turn")).hold(), shop.store.expire(), shop.ids()) == (
        True,
        2,
        [],
    )


@pytest.mark.servers
def test_the_check_changes_nothing_and_fails_on_a_policy_that_evicts_the_alerts(start):
    server = start("--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru")
    settings = RedisSettings(redis_url=server.url)
    with pytest.raises(ZhenpingError, match=r"allkeys-lru.*noeviction"):
        check_redis(settings)
    assert connect(settings).keys() == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"redis_url": "cache:6379"}, "expected redis://"),
        ({"redis_url": "redis://"}, "expected redis://"),
        ({"redis_url": "redis://cache/first"}, "expected redis://"),
        ({"redis_url": "redis://cache?db=first"}, "wrong option"),
        ({"redis_url": "redis://cache?colour=red"}, "wrong option"),
        ({"redis_url": "redis://:s3cret#1@cache"}, "percent-encoded"),
        ({"redis_url": "redis://care:s3cret/1@cache"}, "percent-encoded"),
        ({"redis_url": "redis://a,b"}, "ZHENPING_REDIS_MODE"),
        ({"redis_url": "redis://a/2", "redis_mode": "cluster"}, "database 0"),
        ({"redis_url": "redis://a", "redis_ca_file": __file__}, "rediss://"),
        ({"redis_prefix": "a{}"}, "redis_prefix"),
        ({"alert_retention_days": 0}, "alert_retention_days"),
    ],
)
def test_a_wrong_setting_is_named_without_the_password(settings, cause):
    with pytest.raises(ValidationError, match=cause) as refusal:
        RedisSettings(**settings)
    assert "s3cret" not in str(refusal.value)
