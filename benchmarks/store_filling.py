"""CPU time and peak memory of `import` against `score`, and of the sink against `consume`.

python -m benchmarks.store_filling FILE [--stream]

--stream uses the Kafka and Redis of your settings, such as those of scripts/stack, under topics
that must be new. Each figure includes the start of its process.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from stack import wait_until
from zhenping_cli.settings import load_settings
from zhenping_desk.server import running_desk


def run(*arguments: object) -> None:
    command = [sys.executable, "-m", "zhenping_cli", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        _, failed, used = os.wait4(process.pid, 0)
    if failed:
        sys.exit(f"zhenping {arguments[0]} failed")
    seconds, megabytes = used.ru_utime + used.ru_stime, used.ru_maxrss // 1024
    print(f"{arguments[0]}: {seconds:.1f} s, {megabytes} MB in its largest process", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--stream", action="store_true")
    asked = parser.parse_args()
    with TemporaryDirectory() as folder:
        os.environ["ZHENPING_DATABASE_URL"] = f"sqlite:///{folder}/store.db"
        if not asked.stream:
            run("score", asked.file, "-o", f"{folder}/verdicts.jsonl")
            run("import", asked.file)
            return
        run("publish", asked.file)
        run("consume", "--until-idle")
        with running_desk(load_settings().model_copy(update={"desk_listen_port": 0})) as running:
            wait_until(lambda: not running.desk.is_filling(), "the sink", 3600, interval=1)
            print(f"desk: {time.process_time():.1f} s")


if __name__ == "__main__":
    main()
