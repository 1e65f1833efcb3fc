"""One consumer group of `zhenping consume` processes, with topics and a Redis prefix of its own."""

import os
import secrets
import signal
import subprocess
import sys

ZHENPING = (sys.executable, "-X", "faulthandler", "-m", "zhenping_cli")
SERVICE = (*ZHENPING, "consume")


class Fleet:
    def __init__(self, client, delivery, kafka, redis, folder, command=SERVICE, **changes):
        self.way = f"{client}.{delivery}"
        self.name = f"{self.way}.{secrets.token_hex(3)}"
        self.exactly_once = delivery == "exactly-once"
        self.input, self.scored, self.alerts, self.dead = (
            f"{self.name}.{role}" for role in ("input", "scored", "alerts", "dead")
        )
        self.running = []
        self.desk = self.database_url = None
        self._command, self._folder, self._started = command, folder, 0
        settings = {
            "KAFKA_BOOTSTRAP_SERVERS": kafka.bootstrap_servers,
            "KAFKA_CLIENT": client,
            "KAFKA_GROUP": self.name,
            "DELIVERY": delivery,
            "TOPIC_INPUT": self.input,
            "TOPIC_SCORED": self.scored,
            "TOPIC_ALERTS": self.alerts,
            "TOPIC_DEAD": self.dead,
            "TOPIC_PARTITIONS": "4",
            "REDIS_URL": redis.url,
            "REDIS_PREFIX": self.name,
            "LOG_LEVEL": "debug",
            "PROBE_HOST": "127.0.0.1",
            "PROBE_PORT": "0",
            **changes,
        }
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith("ZHENPING_")}
        self._environment |= {f"ZHENPING_{name}": value for name, value in settings.items()}

    def start(self, *options):
        self.running.append(process := self._launch([*self._command, *options]))
        return process

    def start_desk(self, database_url):
        self.database_url = self._environment["ZHENPING_DATABASE_URL"] = database_url
        self.desk = self._launch([*ZHENPING, "desk", "--port", "0"])

    def kill_desk(self):
        if self.desk:
            self.desk.kill()
            self.desk.wait()

    def _launch(self, command):
        self._started += 1
        path = self._folder / f"{self.name}.{self._started}.log"
        with path.open("wb") as log:
            environment = self._environment | {"ZHENPING_KAFKA_CLIENT_ID": path.name}
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        process.log, process.client_id = path, path.name.encode()
        return process

    def end(self, process, how):
        self.running.remove(process)
        process.send_signal(how)
        status = process.wait(90)
        assert how == signal.SIGKILL or status == 0, f"status {status}: see {process.log}"

    def kill_all(self):
        for process in list(self.running):
            self.end(process, signal.SIGKILL)

    def abort_all(self):
        """For a run that failed: each process writes its threads' stacks to its log."""
        for process in self.running:
            process.send_signal(signal.SIGABRT)
            process.send_signal(signal.SIGCONT)
            process.wait()

    def logged(self, words):
        return sum(process.log.read_text().count(words) for process in self.running)

    def assert_running(self):
        for process in filter(None, [*self.running, self.desk]):
            assert process.poll() is None, f"ended by itself: see {process.log}"
