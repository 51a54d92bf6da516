"""Spark with Delta Lake, and its answers as the text of docs/values.md. Needs Java 17 or later."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import reduce
from importlib import metadata
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession, types

from interop.answers import Answer
from interop.local import PROJECT
from interop.spelling import Cell, array, from_arrow, key_text, mapping
from interop.variants import from_variant

# Only Delta's jars are used. Its Python package does not allow this patch release of Spark.
DELTA_VERSION = "4.4.1"

REFUSALS = (PySparkException, Py4JJavaError)

SETTINGS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.log.level": "OFF",
    "spark.master": "local[1]",
    "spark.sql.session.timeZone": "UTC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    # The tables are tiny, so compiling and scheduling are the whole cost.
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC",
    "spark.driver.memory": "2g",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "2000",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
    "spark.sql.ui.explainMode": "simple",
}

DELTA_SETTINGS = {
    # Lets the feed span a column that RESTORE took away.
    "spark.databricks.delta.changeDataFeed.unsafeBatchReadOnIncompatibleSchemaChanges.enabled": "true",
    "spark.databricks.delta.changelogV2.enabled": "true",  # the CHANGES query
    # The corpus's compacted logs keep actions that later ones undo, from which Spark brings deleted rows back.
    "spark.databricks.delta.deltaLog.minorCompaction.useForReads": "false",
    "spark.databricks.delta.retentionDurationCheck.enabled": "false",
    "spark.databricks.delta.vacuum.enforceTimeTravelWithinDeletedFileRetentionDuration": "false",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.databricks.delta.snapshotPartitions": "1",
}

# Maven Central alone: by default Spark also asks a repository of its own.
IVY_SETTINGS = """<ivysettings><settings defaultResolver="central"/>
<resolvers><ibiblio name="central" m2compatible="true"/></resolvers></ivysettings>"""


@contextmanager
def plain_session(settings: dict[str, str]) -> Iterator[SparkSession]:
    os.environ["TZ"] = "UTC"
    time.tzset()
    with TemporaryDirectory() as warehouse:
        everything = SETTINGS | settings | {"spark.sql.warehouse.dir": warehouse}
        with SparkSession.builder.config(map=dict(everything)).getOrCreate() as spark:
            yield spark


def with_package(coordinates: str) -> dict[str, str]:
    """The settings that fetch a Maven package. In its coordinates, {spark} stands for Spark's release."""
    ivy = PROJECT / ".cache" / "ivy"
    ivy.mkdir(parents=True, exist_ok=True)
    (ivy / "settings.xml").write_text(IVY_SETTINGS)
    release = metadata.version("pyspark").rpartition(".")[0]
    return {
        "spark.jars.ivy": str(ivy),
        "spark.jars.ivySettings": str(ivy / "settings.xml"),
        "spark.jars.packages": coordinates.format(spark=release),
    }


def session(settings: dict[str, str] | None = None) -> AbstractContextManager[SparkSession]:
    """Spark with Delta Lake."""
    delta = with_package("io.delta:delta-spark_{spark}_2.13:" + DELTA_VERSION)
    return plain_session(DELTA_SETTINGS | delta | (settings or {}))


def at(path: Path) -> str:
    """The SQL name of the table in a folder."""
    return f"delta.`{path}`"


def commits(path: Path) -> dict[int, Path]:
    files = sorted((path / "_delta_log").glob("[0-9]*.json"))
    return {int(file.stem): file for file in files if file.stem.isdigit()}


def states_changes(path: Path, version: int) -> bool:
    """Whether a commit has change data files."""
    return '{"cdc":' in commits(path)[version].read_text()


def raw_feed(spark: SparkSession, path: Path, start: int, end: int) -> DataFrame:
    """What table_changes gives. It refuses a range in which the feed is ever off, which is then read in stretches."""
    try:
        return table_changes(spark, path, start, end)
    except REFUSALS as error:
        if "DELTA_MISSING_CHANGE_DATA" not in str(error):
            raise
    parts = []
    for stated, stretch in groupby(range(start, end + 1), lambda version: states_changes(path, version)):
        versions = list(stretch)
        parts.append((table_changes if stated else file_feed)(spark, path, versions[0], versions[-1]))
    return reduce(lambda union, part: union.unionByName(part), parts)


def table_changes(spark: SparkSession, path: Path, start: int, end: int) -> DataFrame:
    """Read at once, because Spark refuses a range only then."""
    return spark.sql(f"SELECT * FROM table_changes_by_path('{path}', {start}, {end})").localCheckpoint()


def file_feed(spark: SparkSession, path: Path, start: int, end: int) -> DataFrame:
    """The feed that Spark derives from added and removed files. Its SQL offers that only while the feed is on."""
    jvm: Any = spark._jvm
    delta, none = jvm.org.apache.spark.sql.delta, jvm.scala.Option.empty()
    log = delta.DeltaLog.forTable(spark._jsparkSession, str(path))
    reader = getattr(getattr(delta.commands.cdc, "CDCReader$"), "MODULE$")
    ignore_change_files = True
    feed = reader.changesToBatchDF(log, start, end, spark._jsparkSession, none, none, ignore_change_files, none)
    return DataFrame(feed, spark)


def spelled(value: Any, kind: types.DataType) -> Cell | None:
    """Arrow's types do not tell a variant from a struct, so Spark's lead the way."""
    if not value.is_valid:
        return None
    match kind:
        case types.VariantType():
            return from_variant(value["metadata"].as_py() + value["value"].as_py())
        case types.ArrayType():
            return array([spelled(item, kind.elementType) for item in value.values])
        case types.MapType():
            return mapping([(key_text(entry[0]), spelled(entry[1], kind.valueType)) for entry in value.values])
        case types.StructType():
            return mapping([(field.name, spelled(value[i], field.dataType)) for i, field in enumerate(kind)])
    return from_arrow(value)


def answer_of(frame: DataFrame) -> Answer:
    # toArrow ends with a cast that fails on a list with a NULL variant.
    table = pa.Table.from_batches(frame._collect_as_arrow(empty_list_if_zero_records=False))  # type: ignore[operator, unused-ignore]
    columns = [
        [cell.text if (cell := spelled(value, field.dataType)) else None for value in values]
        for field, values in zip(frame.schema, table.columns, strict=True)
    ]
    return Answer(frame.columns, list(zip(*columns)))


CHANGE_COLUMNS = ["_change_type", "_commit_version"]
LINEAGE = "_metadata.row_id, _metadata.row_commit_version"


def changes_query(table: str, start: int, end: int, mode: str, updates: bool, key: str | None = None) -> str:
    options = f"deduplicationMode = '{mode}', computeUpdates = '{str(updates).lower()}'"
    return f"{table} CHANGES FROM VERSION {start} TO VERSION {end} WITH ({options}{f', key = {key!r}' if key else ''})"


def without_restored(net: Answer) -> Answer:
    """Spark's net changes list a row that was changed and then restored as an update to itself. Ours leave it out."""
    lineages = net.only(["row_id", "row_commit_version"]).rows
    return Answer(net.columns, [row for row, lineage in zip(net.rows, lineages) if lineages.count(lineage) == 1])
