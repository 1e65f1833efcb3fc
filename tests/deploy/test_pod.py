"""The Dockerfile's steps, and the chart's containers in bubblewrap, without a container engine."""

import json
import os
import signal
import stat
import subprocess
import sys
from contextlib import contextmanager, suppress
from fnmatch import fnmatch
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from stack import MissingProgram, Redis, free_port, wait_until
from tests.conftest import skip_if_missing
from tests.consumer.bundles import GLOOMY, variant
from tests.consumer.shop import COMPLAINT, Shop, review
from tests.deploy.chart import ROOT, env_of, pod_of, program, render, run

# The kubelet asks a pod's own address, which 127.0.0.1 would not stand for.
POD_IP = "127.0.0.2"
TOKEN = "a-token-for-the-tests"


@pytest.fixture(scope="module")
def bwrap():
    with skip_if_missing():
        if subprocess.run(
            [program("bwrap"), "--unshare-user", "--bind", "/", "/", "true"]
        ).returncode:
            raise MissingProgram("this system does not let bwrap make a user namespace")
    return program("bwrap")


@pytest.fixture(scope="module")
def image(bwrap, tmp_path_factory):
    """Runs the build stage in a clean folder. Returns what the last stage takes from it."""
    folder = tmp_path_factory.mktemp("app")
    _, build, last = (ROOT / "deploy/Dockerfile").read_text().split("\nFROM ")
    ignored = (ROOT / ".dockerignore").read_text().split()
    context = [path for path in ROOT.iterdir() if not any(fnmatch(path.name, p) for p in ignored)]
    environment = {k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "PYTHONPATH")}
    environment["PATH"] = f"{Path(sys.executable).parent}:{os.defpath}"
    for step, _, words in (line.partition(" ") for line in build.splitlines()):
        if step == "RUN":
            run("sh", "-c", words, cwd=folder, env=environment)
        elif step == "COPY":
            names = words.split()[:-1]
            sources = context if names == ["."] else [ROOT / name for name in names]
            run("cp", "-R", *sources, folder)
    assert "COPY --from=build /app/.venv /app/.venv\n" in last
    return folder / ".venv"


class Pod:
    """One rendered container, on the host's network, with its port changed to a free one."""

    def __init__(self, spec, bwrap, image, folder):
        self.port, self.log = free_port(), folder / f"{spec['containers'][0]['name']}.log"
        given = spec["containers"][0]["ports"][0]["containerPort"]
        text = json.dumps(spec).replace(f'"{given}"', f'"{self.port}"')
        self.spec = json.loads(text.replace(f", {given})", f", {self.port})"))
        [self.container] = self.spec["containers"]
        assert self.container["securityContext"]["readOnlyRootFilesystem"]

        user = str(spec["securityContext"]["runAsUser"])
        self._sandbox = [bwrap, "--unshare-user", "--uid", user, "--gid", user, "--cap-drop", "ALL"]
        self._sandbox += ["--die-with-parent", "--dev", "/dev", "--ro-bind", "/proc", "/proc"]
        for mount in self.container["volumeMounts"]:
            (volume := folder / mount["name"]).mkdir(exist_ok=True)
            how = "--ro-bind" if mount.get("readOnly") else "--bind"
            self._sandbox += [how, volume, mount["mountPath"]]
        for path in ("/usr", "/bin", "/lib", "/lib64", "/etc", sys.base_prefix, image):
            self._sandbox += ["--ro-bind-try", path, path]
        self._sandbox += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/"]
        self._env = {"PATH": f"{image}/bin:/usr/bin:/bin", "HOME": "/tmp"} | env_of(self.spec)

    @contextmanager
    def running(self):
        with self.log.open("wb") as log:
            command = [*self._sandbox, *self.container["command"]]
            process = subprocess.Popen(command, env=self._env, stdout=log, stderr=log)
        try:
            for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
                wait_until(lambda p=probe: self.passes(p), f"{probe}: see {self.log}", 60, 0.3)
            yield self
            inside = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            os.kill(int(inside), signal.SIGTERM)
            assert process.wait(self.spec["terminationGracePeriodSeconds"]) == 0
        finally:
            process.kill()
            process.wait()

    def exec(self, *command):
        return subprocess.run([*self._sandbox, *command], env=self._env, capture_output=True)

    def passes(self, name):
        probe = self.container[name]
        if "exec" in probe:
            return self.exec(*probe["exec"]["command"]).returncode == 0
        with suppress(OSError):
            return self.get(probe["httpGet"]["path"])[0] == 200

    def get(self, path, **headers):
        request = Request(f"http://{POD_IP}:{self.port}{path}", headers=headers)
        try:
            answer = build_opener(ProxyHandler({})).open(request, timeout=10)
        except HTTPError as error:
            answer = error
        with answer:
            return answer.status, answer.read().decode()


@pytest.fixture
def pod(bwrap, image, service_env, tmp_path):
    def pod(role, values=None, **settings):
        given = {name: value for name, value in service_env.items() if "PROBE" not in name}
        objects = render({"settings": given | settings} | (values or {}))
        if themes := objects.get(("ConfigMap", "themes")):
            (tmp_path / "themes").mkdir()
            for name, text in themes["data"].items():
                (tmp_path / "themes" / name).write_text(text, "utf-8")
        return Pod(pod_of(objects, role), bwrap, image, tmp_path)

    return pod


def test_the_image_has_no_training_libraries_and_any_user_can_read_it(image):
    names = {path.name for path in image.glob("lib/*/site-packages/*")}
    assert "onnxruntime" in names
    assert not names & {"tensorflow", "keras", "torch", "pytest"}
    assert [path for path in image.rglob("*") if not path.stat().st_mode & stat.S_IROTH] == []


def test_the_consumer_scores_from_a_volume_and_stays_ready_without_redis(pod, settings, tmp_path):
    model = variant(tmp_path / "models/current", **GLOOMY)
    with Redis(tmp_path) as redis:
        values = {"model": {"volume": {"persistentVolumeClaim": {"claimName": "models"}}}}
        values["themes"] = '[watch]\nwords = ["包装严实"]'
        shop = Shop(settings, redis_url=redis.url)
        shop.send(review("r1"))
        with pod("consumer", values, ZHENPING_REDIS_URL=redis.url).running() as consumer:
            assert consumer.exec("id", "-u").stdout == b"10001\n"
            places = "/", "/usr", "/dev/shm", "/models", "/themes", sys.base_prefix, "/tmp"
            written = [at for at in places if not consumer.exec("touch", f"{at}/new").returncode]
            assert written == ["/tmp"]
            [alert] = wait_until(shop.alerts, "the alert")
            assert (alert.model, alert.level) == (model, "urgent")

            redis.stop()
            wait_until(lambda: "copier: " in consumer.get("/readyz")[1], "/readyz to say why")
            assert consumer.passes("readinessProbe")
            assert consumer.passes("livenessProbe")
            metrics = consumer.get("/metrics")[1]
            assert "zhenping_copier_up 0.0" in metrics
            assert "zhenping_store_up" not in metrics


def test_by_default_the_desk_answers_only_inside_its_pod_and_writes_its_volume(
    pod, settings, tmp_path
):
    Shop(settings).send()
    with pod("desk").running() as desk, pytest.raises(OSError, match="refused"):
        desk.get("/livez")
    assert (tmp_path / "data/zhenping.db").stat().st_size


def test_with_sign_in_the_desk_on_postgresql_answers_its_ingress_and_prometheus(
    pod, settings, postgres_url, tmp_path
):
    shop = Shop(settings)
    shop.send(review("r1", COMPLAINT))
    shop.consume()
    (tmp_path / "secrets").mkdir()
    (tmp_path / "secrets/ZHENPING_DESK_TOKENS_FILE").write_text(json.dumps({"care": TOKEN}))
    (tmp_path / "secrets/ZHENPING_DATABASE_URL_FILE").write_text(postgres_url)
    values = {
        "secrets": {
            "ZHENPING_DESK_TOKENS_FILE": {"name": "desk", "key": "tokens"},
            "ZHENPING_DATABASE_URL_FILE": {"name": "postgres", "key": "url"},
        },
        "ingress": {"enabled": True, "host": "desk.example.com"},
    }
    with pod("desk", values).running() as desk:
        assert desk.get("/api/alerts", Host="desk.example.com")[0] == 401
        headers = {"Host": "desk.example.com", "Authorization": f"Bearer {TOKEN}"}
        wait_until(lambda: COMPLAINT in desk.get("/api/alerts", **headers)[1], "the alert")
        wait_until(lambda: "zhenping_store_lag 0.0" in desk.get("/metrics")[1], "no lag")
        metrics = desk.get("/metrics")[1]
        assert "zhenping_store_up 1.0" in metrics
        # It would stay at 0, and raise the consumer's alarm.
        assert "zhenping_scoring_up" not in metrics
