import json
import pkgutil
import signal
from importlib import import_module

import httpx2
import pytest
from fastapi.routing import APIRoute, APIRouter

from stack import Server, wait_until
from tests.consumer.shop import COMMAND, zhenping
from tests.desk.rig import TOKENS, complaint
from zhenping_cli.settings import load_settings
from zhenping_desk import pages
from zhenping_runtime.settings import SettingsError

REVIEW = {"text": "很好用"}


@pytest.fixture(scope="module")
def desk(shared_rig):
    return shared_rig.open(desk_allowed_hosts=["Desk.example"])


@pytest.fixture(scope="module")
def locked(shared_rig):
    return shared_rig.open(desk_tokens=TOKENS, desk_user_header="X-User")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:9", 200),
        ("[::1]:9", 200),
        ("desk.EXAMPLE", 200),
        ("other.example", 400),
        ("localhost.other.example", 400),
        ("[", 400),
    ],
)
def test_only_the_desks_own_names_are_served_but_a_kubelet_may_use_any(desk, host, status):
    for path in "/", "/api/alerts", "/openapi.json":
        assert desk.get(path, headers={"Host": host}).status_code == status
    for path in "/livez", "/readyz":
        assert desk.get(path, headers={"Host": host}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "https://desk.example", "Host": "desk.example"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_another_site_cannot_post(desk, headers, status):
    assert desk.post("/api/score", json=REVIEW, headers=headers).status_code == status
    assert desk.post("/try", data=REVIEW, headers=headers).status_code == status


def test_a_proxy_does_not_make_a_desk_with_no_sign_in_public(rig):
    forwarded = {"X-Forwarded-For": "203.0.113.7", "Authorization": f"Bearer {TOKENS['bo']}"}
    assert rig.open().get("/api/alerts", headers=forwarded).json()["code"] == "proxy_needs_sign_in"
    assert rig.open(desk_tokens=TOKENS).get("/api/alerts", headers=forwarded).status_code == 200


def test_no_route_but_the_way_in_answers_a_stranger(locked):
    for path, methods in locked.get("/openapi.json").json()["paths"].items():
        for method in methods:
            for headers in {}, {"Authorization": "Bearer wrong"}, {"X-Zhenping-Name": "bo"}:
                assert locked.request(method, path, headers=headers).status_code == 401
    unlocked = set()
    for page in pkgutil.iter_modules(pages.__path__, f"{pages.__name__}."):
        router = getattr(import_module(page.name), "router", APIRouter())
        for route in (each for each in router.routes if isinstance(each, APIRoute)):
            answer = locked.request(min(route.methods), route.path.format(number=1))
            if not answer.headers.get("Location", "").startswith("/sign-in?"):
                unlocked.add(route.path)
    assert unlocked == {"/sign-in", "/sign-out", "/language", "/trouble"}
    assert locked.get("/shop").headers["Location"] == "/sign-in?next=%2Fshop"
    assert locked.get("/readyz").status_code == 200


def test_a_token_or_the_proxys_header_names_the_person(locked):
    by_token = locked.get("/", headers={"Authorization": f"Bearer {TOKENS['小王']}"})
    assert ">小王</a>" in by_token.text
    assert ">小李</a>" in locked.get("/", headers={"X-User": "小李".encode()}).text
    assert locked.get("/api/alerts", headers=[("X-User", "a"), ("X-User", "b")]).status_code == 401


def sign_in(desk, name):
    desk.post("/sign-in", data={"token": TOKENS[name]})
    return {"Cookie": f"zhenping_session={desk.cookies['zhenping_session']}"}


def test_a_session_holds_on_every_replica_until_sign_out_and_is_not_the_token(rig):
    desk, other = rig.open(desk_tokens=TOKENS), rig.open(desk_tokens=TOKENS)
    cookie = sign_in(desk, "bo")
    assert TOKENS["bo"] not in cookie["Cookie"]
    assert other.get("/api/alerts", headers=cookie).status_code == 200
    desk.post("/sign-out")
    for cookies in cookie, {"Cookie": f"zhenping_token={TOKENS['bo']}"}:
        assert other.get("/api/alerts", headers=cookies).status_code == 401


def test_a_session_ends_with_its_token_or_its_time(rig):
    cookie = sign_in(rig.open(desk_tokens=TOKENS), "bo")
    renewed = rig.open(desk_tokens={"bo": "another-0123456789abcdef"})
    assert renewed.get("/api/alerts", headers=cookie).status_code == 401
    brief = rig.open(desk_tokens=TOKENS, desk_session_hours=0.1 / 3600)
    cookie = sign_in(brief, "bo")
    wait_until(lambda: brief.get("/api/alerts", headers=cookie).status_code == 401, "its end")


@pytest.mark.parametrize("nobody", ["{}", "[]", "null", "", " \n"])
def test_an_empty_list_of_tokens_admits_nobody(rig, monkeypatch, tmp_path, nobody):
    (tmp_path / "tokens").write_text(nobody)
    monkeypatch.setenv("ZHENPING_DESK_TOKENS_FILE", str(tmp_path / "tokens"))
    desk = rig.open(desk_tokens=load_settings().desk_tokens)
    assert desk.get("/api/alerts", headers={"Authorization": "Bearer"}).status_code == 401
    assert "ZHENPING_DESK_TOKENS" in desk.get("/", follow_redirects=True).text


def test_a_viewer_reads_an_agent_works_and_a_lead_assigns(rig):
    desk = rig.open(desk_user_header="X-User", desk_roles={"li": "lead", "vi": "viewer"})
    rig.send(complaint("r1"))

    def answer(name, step, **body):
        done = desk.post(f"/api/alerts/r1/{step}", headers={"X-User": name}, json=body)
        return done.json().get("code") or done.json()["assignee"]

    assert desk.get("/api/alerts/r1", headers={"X-User": "vi"}).status_code == 200
    assert answer("vi", "claim") == answer("vi", "note", note="!") == "needs_agent"
    assert answer("unlisted", "claim") == "unlisted"
    assert answer("unlisted", "assign", to="bo") == "needs_lead"
    assert answer("li", "assign", to="vi") == "no_such_agent"
    assert answer("li", "assign", to="bo") == "bo"


def test_the_header_counts_only_from_a_trusted_proxy(shared_rig):
    desk = shared_rig.open(desk_user_header="X-User", desk_trusted_proxies=["192.0.2.0/24"])
    headers = {"X-User": "bo", "X-Forwarded-For": "192.0.2.1"}
    assert desk.get("/api/alerts", headers=headers).status_code == 401


@pytest.mark.parametrize("page", ["//other.example", "/\\other.example", "https://other.example"])
def test_no_redirect_leaves_the_desk(desk, page):
    assert desk.get("/language", params={"to": "zh", "next": page}).headers["Location"] == "/"


@pytest.mark.parametrize("tokens", [{"a": "sesame"}, dict.fromkeys("ab", "sesame-0123456789")])
def test_short_and_shared_tokens_are_refused_and_not_quoted(monkeypatch, tokens):
    monkeypatch.setenv("ZHENPING_DESK_TOKENS", json.dumps(tokens))
    with pytest.raises(SettingsError, match="ZHENPING_DESK_TOKENS") as caught:
        load_settings()
    assert "sesame" not in str(caught.value)


def test_the_command_refuses_to_listen_beyond_loopback_without_sign_in(service_env):
    done = zhenping("desk", "--host", "0.0.0.0", "--port", "0")
    assert done.returncode == 1
    assert "ZHENPING_DESK_TOKENS" in done.stderr and "Traceback" not in done.stderr


def test_the_command_listens_on_loopback_and_stops_cleanly(service_env, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHENPING_DESK_PORT", "tcp://192.0.2.1:80")  # As Kubernetes would.
    server = Server([*COMMAND, "desk", "--port", "0"], tmp_path / "log", "the desk is open")
    server.start()
    try:
        lines = map(json.loads, server.log.read_text().splitlines())
        address = next(line["address"] for line in lines if "address" in line)
        assert address.startswith("http://127.0.0.1:")
        assert httpx2.get(address, timeout=60, trust_env=False).status_code == 200
    finally:
        server.stop(signal.SIGTERM)
    assert json.loads(server.log.read_text().splitlines()[-1])["event"] == "stopped"
