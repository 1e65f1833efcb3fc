"""The long form of the fault suite: `uv run python -m tests.faults`."""

import argparse
import random
import shutil
import sys
import tempfile
from pathlib import Path

from tests.faults.audit import breaches
from tests.faults.faults import BROKER_FAULTS, FAULTS, QUICK_FAULTS
from tests.faults.suite import RECOVERY_SECONDS, run

ROUND = FAULTS + BROKER_FAULTS + 2 * QUICK_FAULTS

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--reviews", type=int, default=250_000, help="for each of the four groups")
parser.add_argument("--rounds", type=int, default=4, help=f"of {len(ROUND)} faults each")
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()

faults = ROUND * arguments.rounds
random.Random(arguments.seed).shuffle(faults)
folder = Path(tempfile.mkdtemp(prefix="zhenping-faults-"))
print(f"Logs and data are in {folder}, and stay there if the run fails.", flush=True)
results, recoveries = run(folder, faults, arguments.reviews, arguments.seed)

failed = max(recoveries) > RECOVERY_SECONDS
print(f"{len(faults)} faults. The slowest recovery from a kill took {max(recoveries):.1f} s.")
for fleet, tallies in results.items():
    for name, tally in tallies.items():
        print(f"{fleet.way:28}{name:14}{tally}")
    failed |= bool(breaches(tallies, fleet.exactly_once))
if failed:
    sys.exit("FAILED")
shutil.rmtree(folder)
print("PASSED")
