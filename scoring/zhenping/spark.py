"""Scores a Spark DataFrame on its executors. Needs the `spark` extra."""

import pickle
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any

try:
    import pyarrow
    from pyspark.sql import DataFrame
    from pyspark.sql.types import StructField, StructType
except ImportError as error:
    raise ImportError("zhenping.spark needs: pip install 'zhenping[spark]'") from error

from zhenping.frames import output_columns, review_columns
from zhenping.scorer import Scorer
from zhenping.verdict_columns import arrow_types


def score(
    frame: DataFrame,
    scorer: Scorer | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    time_zone: str = "Asia/Shanghai",
) -> DataFrame:
    """As `Scorer.score_frame`, and lazy. The executors need zhenping, and none of your files.

    Spark's rows have no numbers, so a table with no ids gets a null `review_id`.
    """
    sources = review_columns(frame.columns, columns or {})
    renamed, added = output_columns(frame.columns, sources)
    empty = pyarrow.schema(arrow_types()).empty_table().select(added)
    theirs = [StructField(renamed.get(f.name, f.name), f.dataType) for f in frame.schema.fields]
    ours = frame.sparkSession.createDataFrame(empty).schema.fields
    work = partial(_score_batches, pickle.dumps(scorer or Scorer()), sources, time_zone)
    return frame.mapInArrow(work, StructType(theirs + ours))


@lru_cache(maxsize=1)
def _unpickled(scorer: bytes) -> Scorer:
    """Spark keeps a Python worker from task to task, so the model loads once for each core."""
    loaded: Scorer = pickle.loads(scorer)
    return loaded


def _score_batches(
    scorer: bytes, sources: Mapping[str, str], time_zone: str, batches: Iterable[Any]
) -> Iterator[Any]:
    for batch in batches:
        table = pyarrow.Table.from_batches([batch])
        scored = _unpickled(scorer).score_frame(table, columns=sources, time_zone=time_zone)
        if sources.get("review_id") != "review_id":
            name = sources.get("review_id")
            ids = table[name].cast("string") if name else pyarrow.nulls(len(table), "string")
            scored = scored.set_column(scored.column_names.index("review_id"), "review_id", ids)
        yield from scored.to_batches()
