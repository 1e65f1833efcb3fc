"""A real Spark cluster of two executor processes, whose Python has zhenping from its wheel."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.consumer.bundles import variant

ROOT = Path(__file__).parents[2]
JOB = """
import json, os, shutil
from datetime import UTC, datetime
from pyspark.sql import SparkSession
import zhenping.spark

spark = (
    SparkSession.builder.master("local-cluster[2,1,1024]")
    .config("spark.ui.enabled", "false")
    .config("spark.scheduler.minRegisteredResourcesRatio", "1")
    .config("spark.scheduler.maxRegisteredResourcesWaitingTime", "200s")
    .config("spark.sql.session.timeZone", "America/New_York")
    .getOrCreate()
)
scorer = zhenping.Scorer("bundle", themes="bundle/themes.toml")
shutil.rmtree("bundle")
time = datetime(2026, 5, 1, 9, tzinfo=UTC)
texts = ["用了两天就坏了，客服一直不理人，太失望了", "物流很快，非常满意", None, "电池鼓包"]
rows = [(n, texts[n % 4], 4.5, time, "mine") for n in range(600)]
schema = "id long, body string, rating double, at timestamp, level string"
frame = spark.createDataFrame(rows, schema)
columns = {"review_id": "id", "text": "body", "created_at": "at"}
scored = zhenping.spark.score(frame.repartition(6), scorer, columns=columns)
scored.write.parquet("scored")

def executor(rows):
    yield os.getppid()

print(json.dumps({
    "rows": spark.read.parquet("scored").orderBy("id").toJSON().map(json.loads).collect(),
    "executors": len(set(scored.rdd.mapPartitions(executor).collect())),
    "ids": zhenping.spark.score(frame.selectExpr("body as text").limit(1)).first().review_id,
}))
"""


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_two_executors_score_a_table_with_a_shops_own_model_and_themes(tmp_path):
    python = tmp_path / "env/bin/python"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment |= {"PYSPARK_PYTHON": str(python), "SPARK_LOCAL_IP": "127.0.0.1"}

    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()[-5000:]
        return done.stdout

    uv = ROOT / "scripts/uv"
    run(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    run(uv, "venv", "--python", sys.executable, "env")
    run(uv, "pip", "install", "--no-compile", "--python", python, f"{wheel}[spark]")
    # A cluster, unlike local mode, must be told where its jars are.
    [home] = tmp_path.glob("env/lib/*/site-packages/pyspark")
    environment |= {"SPARK_HOME": str(home), "SPARK_SCALA_VERSION": "2.13"}
    (tmp_path / "bundle").mkdir()
    model = variant(tmp_path / "bundle", recipe="shop")
    themes = '[themes."本店售后"]\nreplaces = ["客服"]\n[watch]\nwords = ["鼓包"]'
    (tmp_path / "bundle/themes.toml").write_text(themes, "utf-8")

    result = json.loads(run(python, "-c", JOB).splitlines()[-1])

    rows = result["rows"]
    assert (result["executors"], result["ids"]) == (2, None)
    assert [row["review_id"] for row in rows] == [str(n) for n in range(600)]
    assert [row.get("alert") for row in rows] == ["fake_positive", None, None, "urgent"] * 150
    assert "本店售后" in [opinion.get("theme") for opinion in rows[0]["opinions"]]
    assert {(row["model"], row["input_level"], row["created_at"]) for row in rows} == {
        (model, "mine", "2026-05-01T05:00:00.000-04:00")
    }
