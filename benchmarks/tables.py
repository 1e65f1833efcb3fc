"""Tables against `Scorer` alone, on one core, small and at ten times the size.

    python -m benchmarks.tables FILE [--rows 30000] [--spark]

FILE holds reviews, in any format that `zhenping score` reads. `--spark` needs the `spark` extra.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import polars
import pyarrow

from zhenping import Scorer
from zhenping_files import read_reviews

REPEATS = 3


def spark_job(table: Any, scorer: Scorer) -> Callable[[], object]:
    from pyspark.sql import SparkSession

    import zhenping.spark

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    spark = (
        SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    )
    frame = spark.createDataFrame(table).repartition(1).localCheckpoint()
    return zhenping.spark.score(frame, scorer).write.format("noop").mode("overwrite").save


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=30_000)
    parser.add_argument("--spark", action="store_true")
    options = parser.parse_args()
    texts, scorer = [row.review.text for row in read_reviews(options.file)], Scorer()
    # Spark works in other processes, which this one's CPU time would not show.
    clock = time.perf_counter if options.spark else time.process_time
    for count in (options.rows // 10, options.rows):
        numbered = enumerate(islice(cycle(texts), count))
        rows = [{"review_id": str(number), "text": text, "rating": 5} for number, text in numbered]
        table = pyarrow.Table.from_pylist(rows)
        jobs: dict[str, Callable[[], object]] = {"Scorer.score": partial(scorer.score, rows)}
        if options.spark:
            jobs["Spark"] = spark_job(table, scorer)
        else:
            kinds = {
                "Arrow": table,
                "pandas": table.to_pandas(),
                "Polars": polars.from_arrow(table),
            }
            jobs |= {name: partial(scorer.score_frame, frame) for name, frame in kinds.items()}
        best = dict.fromkeys(jobs, float("inf"))
        for name in list(jobs) * REPEATS:
            started = clock()
            jobs[name]()
            best[name] = min(best[name], clock() - started)
        for name, seconds in best.items():
            share = best["Scorer.score"] / seconds
            print(f"{name:12} {count:7,} rows {count / seconds:8,.0f} a second {share:5.0%}")


if __name__ == "__main__":
    main()
