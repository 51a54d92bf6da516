"""Have Spark write the small Delta tables in explore/table/delta/testdata/spark, and record its answers beside them.

Each NAME.txt holds statements on the table NAME, called t, with the sorted rows that Spark gives. Where Spark was asked
in other words, a comment says how. Nothing in this file runs or reads Lakeglass.
"""

import argparse
import datetime
import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pyspark.sql import SparkSession

from interop.answers import Answer
from interop.local import PROJECT
from interop.spark import LINEAGE, answer_of, at, changes_query, commits, raw_feed, session, without_restored

TABLES = PROJECT / "explore" / "table" / "delta" / "testdata" / "spark"

TRACKING = "'delta.enableRowTracking' = 'true'"
VECTORS = "'delta.enableDeletionVectors' = 'true'"
FEED = "'delta.enableChangeDataFeed' = 'true'"
RAW = "WITH (deduplicationMode = 'none')"
PLACE = "regexp_extract(_metadata.file_path, '[^/]*$', 0) AS file, _metadata.row_index"
EVERY_MODE = [(mode, updates) for mode in ("dropCarryovers", "netChanges") for updates in (False, True)]


class Table:
    """In a statement, {t} stands for the table."""

    def __init__(self, spark: SparkSession, path: Path, *statements: str) -> None:
        self.spark, self.path = spark, path
        self.cases: list[str] = []
        for statement in statements:
            spark.sql(statement.format(t=at(path))).collect()
        self.latest = max(commits(path))

    def ask(self, statement: str) -> Answer:
        return answer_of(self.spark.sql(statement.format(t=at(self.path), path=self.path)))

    def expect(self, statement: str, answer: Answer, source: str = "") -> None:
        comment = source and f"Spark: {source.format(t='t', path='t')}"
        self.cases.append(answer.case(statement.format(t="t"), comment))

    def record(self, statement: str, for_spark: str = "") -> None:
        self.expect(statement, self.ask(for_spark or statement), for_spark)

    def record_versions(self, columns: str, first: int = 1) -> None:
        for version in range(first, self.latest + 1):
            self.record(f"SELECT {columns} FROM {{t}} VERSION AS OF {version}")

    def record_feed(self, start: int, end: int) -> None:
        self.expect(
            f"SELECT * FROM t CHANGES FROM VERSION {start} TO VERSION {end} {RAW}",
            answer_of(raw_feed(self.spark, self.path, start, end)),
            "table_changes, or its reader where the feed is off",
        )

    def record_changes(self, columns: str, start: int, end: int, mode: str, updates: bool) -> Answer:
        relation = changes_query("{t}", start, end, mode, updates)
        statement = f"SELECT {columns}, _change_type, _commit_version, _commit_timestamp, {LINEAGE} FROM {relation}"
        answer = self.ask(statement)
        kept = without_restored(answer) if mode == "netChanges" else answer
        restored = (len(answer.rows) - len(kept.rows)) // 2
        self.expect(statement, kept, f"also lists {restored} restored rows as changed into themselves" * bool(restored))
        return kept

    def record_of(self, description: str, *expressions: str) -> None:
        """Spark takes no DESCRIBE as a subquery."""
        frame = self.spark.sql(f"{description} {at(self.path)}").selectExpr(*expressions)
        self.expect(f"SELECT {', '.join(expressions)} FROM ({description} t)", answer_of(frame))

    def record_description(self) -> None:
        self.record_of(
            "DESCRIBE HISTORY", "version", "timestamp", "userName", "operation", "userMetadata", "engineInfo"
        )
        self.record_of(
            "DESCRIBE DETAIL", "format", "id", "description", "createdAt", "lastModified", "numFiles", "sizeInBytes"
        )
        self.record_of("DESCRIBE DETAIL", "partitionColumns", "clusteringColumns")
        self.record_of("DESCRIBE DETAIL", "minReaderVersion", "minWriterVersion", "tableFeatures")

    def file_times(self) -> list[int]:
        return [file.stat().st_mtime_ns // 10**6 for file in commits(self.path).values()]

    def save(self) -> None:
        """Git keeps no file times, so those of the commits go into a file."""
        target = TABLES / self.path.name
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(self.path, target, ignore=shutil.ignore_patterns("*.crc", "_staged_commits"))
        for file in target.rglob("*"):
            if file.is_file() and str(self.path.parent).encode() in file.read_bytes():
                raise ValueError(f"{file} names the folder in which it was written")
        target.with_suffix(".times").write_text("".join(f"{time}\n" for time in self.file_times()))
        target.with_suffix(".txt").write_text("\n\n".join(self.cases) + "\n")


def model_case(spark: SparkSession, folder: Path) -> list[Table]:
    """Spark's CHANGES needs row ids, so the other two tables must give what it finds in the tracked one."""
    tracked, feed, keyed = tables = [
        Table(
            spark,
            folder / name,
            f"CREATE TABLE {{t}} (id string, status string) USING delta TBLPROPERTIES ({setting})",
            "INSERT INTO {t} VALUES ('A', 'pending'), ('B', 'paid')",
            "UPDATE {t} SET status = 'paid' WHERE id = 'A'",
            "INSERT INTO {t} VALUES ('C', 'pending')",
            "UPDATE {t} SET status = 'refunded' WHERE id = 'A'",
        )
        for name, setting in [
            ("model_tracked", TRACKING),
            ("model_feed", FEED),
            ("model_keyed", FEED.replace("true", "false")),
        ]
    ]
    for table in tables:
        table.record_feed(2, 4)
    columns = ["id", "status", "_change_type", "_commit_version"]
    for mode, updates in EVERY_MODE:
        answer = tracked.record_changes("id, status", 2, 4, mode, updates).only(columns)
        for table, key in [(tracked, "id"), (keyed, "id"), (feed, "id"), (feed, None)]:
            # The images that a change data file states stay images, as in table_changes.
            if table is not feed or updates or mode == "netChanges":
                statement = f"SELECT {', '.join(columns)} FROM {changes_query('t', 2, 4, mode, updates, key)}"
                table.expect(statement, answer, "model_tracked, without a key")
    feed.record("SELECT * FROM t CHANGES FROM VERSION 2", "SELECT * FROM table_changes_by_path('{path}', 2)")
    return tables


def row_tracking(spark: SparkSession, folder: Path) -> list[Table]:
    tables = []
    for name, layout in [
        ("tracked", f"PARTITIONED BY (zone) TBLPROPERTIES ({TRACKING})"),
        ("tracked_vectors", f"TBLPROPERTIES ({TRACKING}, {VECTORS}, {FEED}, 'delta.checkpointInterval' = '8')"),
    ]:
        table = Table(
            spark,
            folder / name,
            f"CREATE TABLE {{t}} (id int, zone string, depth double) USING delta {layout}",
            "INSERT INTO {t} VALUES (1, 'north', 1.5), (2, 'north', NULL), (3, 'north', double('NaN')), (4, NULL, 4)",
            "INSERT INTO {t} VALUES (5, 'north', 5), (6, 'north', 6), (6, 'north', 6)",
            "UPDATE {t} SET depth = 2.5 WHERE id = 2",
            """MERGE INTO {t} t USING (SELECT * FROM VALUES (1, 0), (4, 40), (7, 70) v(id, depth)) s ON t.id = s.id
            WHEN MATCHED AND s.depth = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET depth = s.depth
            WHEN NOT MATCHED THEN INSERT (id, zone, depth) VALUES (s.id, 'north', s.depth)""",
            "OPTIMIZE {t}",
            "UPDATE {t} SET depth = depth WHERE id = 3",
            "UPDATE {t} SET zone = NULL WHERE id = 2",
            "DELETE FROM {t} WHERE id = 6",
            "RESTORE TABLE {t} TO VERSION AS OF 6",
            "ALTER TABLE {t} ADD COLUMN note string",
            "UPDATE {t} SET note = 'checked' WHERE id = 7",
        )
        table.record_versions(f"*, {LINEAGE}, {PLACE}")
        table.record(f"SELECT id, {LINEAGE}, {PLACE} FROM {{t}} WHERE id > 4")
        table.record("SELECT id FROM {t} WHERE _metadata.row_commit_version > 3")
        table.record_feed(1, 11)
        for mode, updates in EVERY_MODE:
            table.record_changes("id, zone, depth, note", 2, 11, mode, updates)
        for start, end in [(5, 5), (7, 9), (8, 9)]:
            table.record_changes("id, zone, depth", start, end, "netChanges", True)
        table.record_description()
        tables.append(table)
    return tables


def tracked_later(spark: SparkSession, folder: Path) -> list[Table]:
    """Switching row tracking on takes three commits, one of which lists the files again with ids."""
    table = Table(
        spark,
        folder / "tracked_later",
        "CREATE TABLE {t} USING delta AS SELECT id, id * 10 AS depth FROM range(3)",
        f"ALTER TABLE {{t}} SET TBLPROPERTIES ({TRACKING})",
        "UPDATE {t} SET depth = 15 WHERE id = 1",
    )
    table.record_versions(f"*, {LINEAGE}", first=table.latest - 1)
    table.record_changes("id, depth", table.latest, table.latest, "dropCarryovers", True)
    table.record_feed(0, table.latest)
    table.record_description()
    return [table]


def described(spark: SparkSession, folder: Path) -> list[Table]:
    table = Table(
        spark,
        folder / "described",
        """CREATE TABLE {t} (
            id bigint GENERATED ALWAYS AS IDENTITY (START WITH 100 INCREMENT BY 10),
            batch bigint GENERATED BY DEFAULT AS IDENTITY,
            lake string NOT NULL COMMENT 'as on the "map"',
            unit string DEFAULT 'metres',
            depth int DEFAULT 3,
            doubled int GENERATED ALWAYS AS (depth * 2)
        ) USING delta CLUSTER BY (depth, lake) COMMENT 'Soundings'
        TBLPROPERTIES ('delta.feature.allowColumnDefaults' = 'supported')""",
        "INSERT INTO {t} (lake) VALUES ('Biwa'), ('Erie')",
        "ALTER TABLE {t} ADD CONSTRAINT sunken CHECK (depth > 0)",
        "ALTER TABLE {t} ADD CONSTRAINT named CHECK (lake <> '')",
        "ALTER TABLE {t} ALTER COLUMN unit SET DEFAULT 'feet'",
        "INSERT INTO {t} (lake, depth) VALUES ('Tahoe', 1645)",
        "ALTER TABLE {t} DROP CONSTRAINT named",
        "ALTER TABLE {t} CLUSTER BY (lake)",
        "OPTIMIZE {t}",
    )
    table.record("SELECT * FROM {t}")
    table.record_feed(0, table.latest)
    table.record_description()
    for version in (3, table.latest):
        record_schema(table, version)
    facts = ["operationMetrics['numOutputRows'] AS written", "operationParameters['expr'] AS expression"]
    table.record_of("DESCRIBE HISTORY", "version", *facts)
    return [table]


def record_schema(table: Table, version: int) -> None:
    """Spark's DESCRIBE shows few of these facts, so they come from its snapshot."""
    jvm: Any = table.spark._jvm
    delta, none = jvm.org.apache.spark.sql.delta, jvm.scala.Option.empty()
    snapshot = delta.DeltaLog.forTable(table.spark._jsparkSession, str(table.path)).getSnapshotAt(
        version, none, none, False
    )
    clustering = delta.skipping.clustering.ClusteringColumnInfo.extractLogicalNames(snapshot)

    def text(option: Any) -> str | None:
        return str(option.get()) if option.isDefined() else None

    def identity(field: Any) -> str | None:
        if not delta.ColumnWithDefaultExprUtils.isIdentityColumn(field):
            return None
        steps, when = delta.IdentityColumn.getIdentityInfo(field), delta.IdentityColumn.allowExplicitInsert(field)
        when = "BY DEFAULT" if when else "ALWAYS"
        return f"GENERATED {when} AS IDENTITY (START WITH {steps.start()} INCREMENT BY {steps.step()})"

    columns = ["col_name", "data_type", "comment", "nullable", "default", "generated", "identity", "clustering"]
    rows = [
        (
            field.name(),
            field.dataType().simpleString(),
            text(field.getComment()),
            str(field.nullable()).lower(),
            text(field.getCurrentDefaultValue()),
            text(delta.GeneratedColumn.getGenerationExpressionStr(field.metadata())),
            identity(field),
            str(clustering.contains(field.name())).lower(),
        )
        for field in snapshot.metadata().schema().fields()
    ]
    relation = f"t VERSION AS OF {version}"
    selected = ", ".join(f"`{name}`" for name in columns)
    table.expect(f"SELECT {selected} FROM (DESCRIBE EXTENDED {relation})", Answer(columns, list(rows)), "its snapshot")
    stored = snapshot.metadata().configuration()
    checks = tuple(text(stored.get(f"delta.constraints.{name}")) for name in ("sunken", "named"))
    table.expect(
        f"SELECT constraints['sunken'] AS sunken, constraints['named'] AS named FROM (DESCRIBE DETAIL {relation})",
        Answer(["sunken", "named"], [checks]),
        "its snapshot",
    )


def clock_switch(spark: SparkSession, folder: Path) -> list[Table]:
    """Versions 0 to 2 are dated by their files, and the rest by in-commit timestamps."""
    table = Table(
        spark,
        folder / "clock_switch",
        f"CREATE TABLE {{t}} (id int) USING delta TBLPROPERTIES ({FEED})",
        "INSERT INTO {t} VALUES (1)",
        "INSERT INTO {t} VALUES (2)",
        "ALTER TABLE {t} SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = 'true')",
        "INSERT INTO {t} VALUES (4)",
        "DELETE FROM {t} WHERE id = 1",
    )
    table.record_of("DESCRIBE HISTORY", "version", "timestamp", "operation")
    times = [row.timestamp for row in spark.sql(f"DESCRIBE HISTORY {at(table.path)}").orderBy("version").collect()]

    def near(version: int, millis: int) -> str:
        return f"'{times[version] + datetime.timedelta(milliseconds=millis)}'"

    for version in range(1, len(times)):
        for millis in (-1, 0):
            table.record(f"SELECT * FROM {{t}} TIMESTAMP AS OF {near(version, millis)}")
    for start, end in [(near(1, 0), near(4, 0)), (near(1, 1), near(5, -1)), (near(2, 1), near(5, 0))]:
        table.record(
            f"SELECT * FROM t CHANGES FROM TIMESTAMP {start} TO TIMESTAMP {end} {RAW}",
            f"SELECT * FROM table_changes_by_path('{{path}}', {start}, {end})",
        )
    return [table]


def renamed(spark: SparkSession, folder: Path) -> list[Table]:
    table = Table(
        spark,
        folder / "renamed",
        f"""CREATE TABLE {{t}} (id int, zone string, a int, b int, spot struct<x: int, y: int>) USING delta
        PARTITIONED BY (zone) TBLPROPERTIES ({TRACKING}, {FEED})""",
        "INSERT INTO {t} VALUES (1, 'north', 10, 11, struct(12, 13)), (2, 'north', 20, 21, NULL)",
        "ALTER TABLE {t} SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')",
        "ALTER TABLE {t} RENAME COLUMN a TO `old a`",
        "ALTER TABLE {t} RENAME COLUMN b TO a",
        "ALTER TABLE {t} RENAME COLUMN zone TO shore",
        "ALTER TABLE {t} RENAME COLUMN spot.x TO east",
        "INSERT INTO {t} VALUES (3, 'south', 30, 31, struct(32, 33))",
        "ALTER TABLE {t} DROP COLUMN `old a`",
        "ALTER TABLE {t} ADD COLUMN `old a` int",
        "UPDATE {t} SET `old a` = a + spot.east WHERE id = 1",
        "INSERT INTO {t} VALUES (4, 'south', 41, struct(42, 43), 40)",
    )
    for version in (1, 4, 7, 9, 11):
        table.record(f"SELECT *, {LINEAGE} FROM {{t}} VERSION AS OF {version}")
    for condition in ("a = 11", "`old a` IS NULL", "`old a` = 10", "spot.east > 12", "shore = 'south'"):
        table.record(f"SELECT id FROM {{t}} WHERE {condition}")
    table.record("SELECT min(a) AS least, max(`old a`) AS most, count(`old a`) AS known FROM {t}")
    table.record_feed(7, 7)
    table.record_feed(10, 11)
    # Spark's CHANGES fails to find the stored row ids of a table with mapped columns.
    table.record(
        f"SELECT * FROM {changes_query('t', 10, 11, 'dropCarryovers', updates=True)}",
        "SELECT * FROM table_changes_by_path('{path}', 10, 11)",
    )
    table.record_description()
    return [table]


RECIPES: list[Callable[[SparkSession, Path], list[Table]]] = [
    model_case,
    row_tracking,
    tracked_later,
    described,
    clock_switch,
    renamed,
]


def main() -> None:
    recipes = {recipe.__name__: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=recipes, help="write the tables of one recipe")
    only = parser.parse_args().only
    with session() as spark, TemporaryDirectory() as folder:
        for recipe in [recipes[only]] if only else RECIPES:
            for table in recipe(spark, Path(folder)):
                table.save()


if __name__ == "__main__":
    main()
