"""The limit: `Scorer` on a file's reviews, already validated, with nothing read or written.

Prints the reviews a second, and the number of alerts.
"""

import gc
import sys
import time
from pathlib import Path

from zhenping import Review, Scorer
from zhenping_consumer.loop import LARGEST_LIMIT

if __name__ == "__main__":
    scorer = Scorer()
    reviews = list(map(Review.model_validate_json, Path(sys.argv[1]).read_bytes().splitlines()))
    gc.disable()
    alerts, seconds = 0, 0.0
    for at in range(0, len(reviews), LARGEST_LIMIT):
        started = time.perf_counter()
        verdicts = scorer.score_records(reviews[at : at + LARGEST_LIMIT])
        seconds += time.perf_counter() - started
        alerts += sum(verdict["alert"] is not None for verdict in verdicts)
    print(len(reviews) / seconds, alerts)
