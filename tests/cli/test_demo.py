import os
import re
import select
import signal
import socket
import subprocess
import sys

import httpx2

from stack import wait_until

DEMO = [sys.executable, "-m", "zhenping_cli", "demo"]


def test_one_pass_shows_verdicts_and_alerts_and_leaves_a_configured_cluster_alone():
    with socket.create_server(("127.0.0.1", 0)) as configured:
        address = f"127.0.0.1:{configured.getsockname()[1]}"
        environment = os.environ | {
            "ZHENPING_KAFKA_BOOTSTRAP_SERVERS": address,
            "ZHENPING_REDIS_URL": f"redis://{address}",
            "ZHENPING_INPUT_FORMAT": "canal",
        }
        done = subprocess.run([*DEMO, "--once"], env=environment, capture_output=True, text=True)
        assert select.select([configured], [], [], 0)[0] == []
    assert (done.returncode, done.stderr) == (0, "")
    alerts = int(re.search(r"Reviews scored: 300. Alerts in Redis: (\d+)", done.stdout)[1])
    reasons = re.findall(r"\d\.\d\d  (urgent|fake_positive|unrated) ", done.stdout)
    assert alerts == len(reasons) == done.stdout.count("ALERT") > 5
    assert "stand-ins" in done.stdout and "ZHENPING_KAFKA_BOOTSTRAP_SERVERS" in done.stdout


def test_it_opens_the_desk_and_ctrl_c_ends_it_with_a_summary():
    # A test run in the background of a shell would pass on that SIGINT is ignored.
    def heed_ctrl_c():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(DEMO, stdout=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as demo:
        try:
            address = next(line for line in demo.stdout if "The desk is at" in line).split()[4]
            assert any(line.startswith("r002") for line in demo.stdout)
            with httpx2.Client(base_url=address, timeout=60, trust_env=False) as desk:
                wait_until(lambda: desk.get("/api/shop").json()["reviews"] > 300, "the summaries")
                [first] = wait_until(
                    lambda: desk.get("/api/alerts?limit=1").json()["alerts"], "one"
                )
                assert desk.post(f"/api/alerts/{first['review_id']}/claim").status_code == 200
        finally:
            demo.send_signal(signal.SIGINT)
        assert "Alerts in Redis" in demo.stdout.read()
    assert demo.returncode == 0
