"""The service stays under a memory cap, whatever waits in the topic. `-s` prints its peaks."""

import random
import re
import sys
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import pytest

from stack import wait_until
from tests.consumer.shop import CLIENTS, Shop, review
from tests.consumer.test_service import running

MEGABYTE = 1 << 20
ROUNDS, ALLOWED_MEGABYTES, PROMISED_MEGABYTES = 30, 120, 300
# Together about 6 MB, so a service that kept them all would pass the cap.
BAD = [
    b'{"review_id": "' + b"x" * 1_000_000,
    b'{"review_id": 1, "text": [' + b"0," * 400_000 + b"0]}",
    b'{"review_id": 1, "text": "' + b"\xff" * 1_000_000 + b'"}',
    b"[" * 1_000_000,
    b"x" * 2_500_000,
]


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+) kB", status)[1]) / 1024


def counted(probe, name):
    found = re.findall(rf"^zhenping_{name}_total\S* (\S+)", probe("/metrics")[1], re.M)
    return sum(map(float, found))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("client", CLIENTS)
def test_a_backlog_of_large_bad_records_takes_less_memory_than_its_size(settings, client, tmp_path):
    shop = Shop(settings)
    shop.admin.create(settings.topic_input, 1, {"max.message.bytes": str(4 * MEGABYTE)})
    shop.send(review("first"))
    with running(tmp_path / "log", kafka_client=client) as (process, probe):
        wait_until(lambda: counted(probe, "verdicts") == 1, "the first verdict")
        before = peak_megabytes(process)
        process.send_signal(SIGSTOP)
        for _ in range(ROUNDS // 10):
            shop.send(*BAD * 10)
        shop.send(review("last"))
        process.send_signal(SIGCONT)
        wait_until(lambda: counted(probe, "verdicts") == 2, "the last verdict", 240)
        assert counted(probe, "dead_letters") == len(BAD) * ROUNDS
        assert peak_megabytes(process) - before < ALLOWED_MEGABYTES


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize("client", CLIENTS)
def test_a_highly_compressed_backlog_is_not_unpacked_all_at_once(settings, client, tmp_path):
    shop = Shop(settings, kafka_compression="zstd")
    shop.send(review("first"))
    with running(tmp_path / "log", kafka_client=client) as (process, probe):
        wait_until(lambda: counted(probe, "verdicts") == 1, "the first verdict")
        noise = random.Random(1)
        process.send_signal(SIGSTOP)
        # 150 MB, which shrinks about 500 times.
        for _ in range(3):
            padding = (noise.randbytes(80).hex() + " " * 50_000 for _ in range(1000))
            shop.send(*(review("r", padding=each) for each in padding))
        process.send_signal(SIGCONT)
        wait_until(lambda: counted(probe, "verdicts") == 3001, "the last verdict", 240)
        print(f"\n{client}: {(peak := peak_megabytes(process)):.0f} MB at most")
        assert peak < PROMISED_MEGABYTES
