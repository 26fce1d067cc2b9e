"""Runs the conversion and the reduction on Spark."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from workbench.errors import DataError
from workbench.ingest.reduce.converting import Converted, Part, convert

_ON_THIS_MACHINE = re.compile(r"local(\[.*\])?|spark://(localhost|127\.0\.0\.1):\d+")


class SparkEngine:
    """Shares the work out among Spark's executors."""

    def __init__(self, spark: Any) -> None:
        self._spark = spark

    def convert(self, parts: Sequence[Part]) -> list[Converted]:
        """Convert each part in a task of its own."""
        return list(self._spark.sparkContext.parallelize(parts, len(parts)).map(convert).collect())

    def reduce(self, sql: str, rows: Path) -> str:
        """Reduce the Parquet files in the folder `rows`, and return a DuckDB pattern for the result's files."""
        import sqlglot

        [spark_sql] = sqlglot.transpile(sql, read="duckdb", write="spark", comments=False)
        self._spark.read.parquet(f"file://{rows}").createOrReplaceTempView("log_rows")
        self._spark.sql(spark_sql).write.parquet(f"file://{rows.with_name('reduced')}")
        return str(rows.with_name("reduced") / "*.parquet")


def require_spark() -> None:
    """Stop unless pyspark and Java are there."""
    if not find_spec("pyspark"):
        raise DataError("--engine spark needs the extra: pip install 'adoption-workbench[spark]'")
    home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=f"{home}/bin" if home else None):
        raise DataError("--engine spark needs Java 17 or later: install it, and set JAVA_HOME or put java on the PATH.")


@contextmanager
def spark_engine(master: str) -> Iterator[SparkEngine]:
    """A Spark session at `master`, whose failures become messages."""
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.sql import SparkSession

    settings = {
        "spark.sql.session.timeZone": "UTC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
    }
    if _ON_THIS_MACHINE.fullmatch(master):
        # Nothing listens beyond loopback, and workers use this very installation.
        settings |= {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    try:
        with (
            SparkSession.builder.master(master).appName("workbench reduce").config(map=settings).getOrCreate() as spark
        ):
            yield SparkEngine(spark)
    except (Py4JError, PySparkException) as error:
        causes = re.findall(r"\w+(?:Error|Exception): (.+)", str(error)) or [str(error).strip().partition("\n")[0]]
        raise DataError(
            f"Spark failed at {master}: {causes[0][:300]} Check --master and Java (17 or later), and that each worker "
            "has workbench installed and sees the log and --output at the same paths."
        ) from None
