"""Spark with Iceberg, over a local folder that it takes for a bucket. Needs a JDK, 17 or later."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyspark
from pyspark.sql import DataFrame, SparkSession

from interop.answers import Answer
from interop.local import PROJECT
from interop.spark import answer_of, plain_session, with_package

RUNTIME = "org.apache.iceberg:iceberg-spark-runtime-{spark}_2.13:1.12.0"
TESTDATA = PROJECT / "explore" / "table" / "iceberg" / "testdata"
BUCKET = "s3a://lake"

CATALOG = {
    "": "org.apache.iceberg.spark.SparkCatalog",
    ".cache-enabled": "false",
    ".type": "hadoop",
    ".warehouse": f"{BUCKET}/warehouse",
}
SETTINGS = {
    "spark.hadoop.fs.defaultFS": BUCKET,
    "spark.sql.defaultCatalog": "lake",
    "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    **{f"spark.hadoop.fs.{scheme}.impl": "LocalBucket" for scheme in ("gs", "hdfs", "s3", "s3a")},
    # Spark reads a table by its location through the second catalog.
    **{f"spark.sql.catalog.{name}{key}": CATALOG[key] for name in ("lake", "default_iceberg") for key in CATALOG},
}

COMPACT = "CALL lake.system.rewrite_data_files(table => '{t}', options => map('rewrite-all', 'true'))"
MERGE_ON_READ = {f"write.{operation}.mode": "merge-on-read" for operation in ("delete", "merge", "update")}

CHANGE_TYPE = """CASE _change_type WHEN 'UPDATE_BEFORE' THEN 'update_preimage' WHEN 'UPDATE_AFTER' THEN 'update_postimage'
    ELSE lower(_change_type) END AS _change_type"""


@contextmanager
def session() -> Iterator[SparkSession]:
    with TemporaryDirectory() as classes:
        jars, source = Path(pyspark.__file__).with_name("jars"), Path(__file__).with_name("LocalBucket.java")
        subprocess.run(["javac", "-nowarn", "-proc:none", "-cp", f"{jars}/*", "-d", classes, source], check=True)
        found = with_package(RUNTIME) | {"spark.driver.extraClassPath": classes}
        with plain_session(SETTINGS | found) as spark:
            yield spark


def keep_in(spark: SparkSession, folder: Path, name: str = "warehouse") -> None:
    """Sends every location that passes through a folder of this name to a local one."""
    jvm: Any = spark._jvm
    jvm.System.setProperty("bucket.name", name)
    jvm.System.setProperty("bucket.folder", str(folder))


def ancestors(spark: SparkSession, table: str) -> list[int]:
    """The snapshots that lead to the current one, oldest first."""
    jvm: Any = spark._jvm
    loaded = jvm.org.apache.iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, table)
    return list(jvm.org.apache.iceberg.util.SnapshotUtil.currentAncestorIds(loaded))[::-1]


def in_our_words(changes: DataFrame) -> Answer:
    own = [f"`{name}`" for name in changes.columns[:-3]]
    # Iceberg's reader of changes fails unless all of its own columns are read.
    return answer_of(changes.localCheckpoint().selectExpr(*own, CHANGE_TYPE, "_commit_snapshot_id AS _commit_version"))


def between(after: int | None, last: int) -> dict[str, str]:
    return {"end-snapshot-id": str(last)} | ({} if after is None else {"start-snapshot-id": str(after)})


def raw_changes(spark: SparkSession, table: str, after: int | None, last: int) -> Answer:
    """The rows of the files added and removed."""
    return in_our_words(spark.read.options(**between(after, last)).table(f"lake.{table}.changes"))


def changelog(spark: SparkSession, table: str, after: int | None, last: int, *arguments: str) -> Answer:
    """Spark's changelog view. It refuses a range with delete files."""
    options = ", ".join(f"'{name}', '{value}'" for name, value in between(after, last).items())
    given = [f"table => '{table}'", "changelog_view => 'changelog'", f"options => map({options})", *arguments]
    spark.sql(f"CALL lake.system.create_changelog_view({', '.join(given)})")
    return in_our_words(spark.table("changelog"))
