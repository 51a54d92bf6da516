"""A table that Spark writes, with the answers that it gives about it."""

import re
import shutil
from itertools import pairwise
from pathlib import Path

from pyspark.sql import SparkSession

from interop.answers import Answer
from interop.iceberg.spark import TESTDATA, ancestors, changelog, raw_changes
from interop.spark import answer_of, changes_query

WRITTEN = TESTDATA / "written"


def save(folder: Path, cases: list[str], every_metadata_file: bool = False) -> None:
    """Leaves out the version hint, as a copy from a bucket does."""
    target = WRITTEN / folder.name
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns("version-hint.text"))
    if not every_metadata_file:
        for file in sorted(target.glob("metadata/*.json"), key=lambda file: int(re.findall(r"\d+", file.name)[0]))[:-1]:
            file.unlink()
    for file in target.rglob("*"):
        if file.is_file() and str(folder.parent).encode() in file.read_bytes():
            raise ValueError(f"{file} names the folder in which it was written")
    target.with_suffix(".txt").write_text("\n\n".join(cases) + "\n")


class Table:
    """In a statement, {t} stands for the table."""

    def __init__(self, spark: SparkSession, name: str, definition: str, properties: dict[str, str]) -> None:
        self.spark, self.name, self.sql_name = spark, name, f"db.{name}"
        self.cases: list[str] = []
        settings = ", ".join(f"'{key}' = '{value}'" for key, value in properties.items())
        self.run(f"CREATE TABLE {{t}} {definition} TBLPROPERTIES ({settings})")

    def run(self, *statements: str) -> int:
        """Returns the current snapshot."""
        for statement in statements:
            self.spark.sql(statement.replace("{t}", self.sql_name)).collect()
        return (self.line() or [-1])[-1]

    def line(self) -> list[int]:
        return ancestors(self.spark, self.sql_name)

    def ask(self, statement: str) -> Answer:
        return answer_of(self.spark.sql(statement.replace("{t}", self.sql_name)))

    def record(self, statement: str, for_spark: str = "") -> None:
        comment = for_spark and "Spark: " + for_spark.replace("{t}", "t")
        self.cases.append(self.ask(for_spark or statement).case(statement.replace("{t}", "t"), comment))

    def record_snapshots(self) -> None:
        self.record("SELECT * FROM {t}")
        self.record(
            "SELECT version, parentVersion, timestamp FROM (DESCRIBE HISTORY t)",
            "SELECT snapshot_id AS version, parent_id AS parentVersion, committed_at AS timestamp FROM {t}.snapshots",
        )
        for (snapshot,) in self.ask("SELECT snapshot_id FROM {t}.snapshots").rows:
            self.record(f"SELECT * FROM {{t}} VERSION AS OF {snapshot}")
            self.record(f"SELECT count(*) AS n FROM {{t}} VERSION AS OF {snapshot}")

    def record_lineage(self, snapshots: list[int]) -> None:
        for snapshot in snapshots:
            self.record(
                f"SELECT id, _metadata.row_id, _metadata.row_commit_version FROM t VERSION AS OF {snapshot}",
                "SELECT id, _row_id AS row_id, _last_updated_sequence_number AS row_commit_version "
                f"FROM {{t}} VERSION AS OF {snapshot}",
            )

    def record_changelog(self, key: str | None, line: list[int] | None = None) -> None:
        """Key is what Spark needs to pair updates. We get it only if the table has neither row ids nor identifiers."""
        line = line or self.line()
        for start, end in [(0, len(line) - 1), (1, len(line) - 1), (2, 3)]:
            after, last = line[start - 1] if start else None, line[end]

            def expect(
                answer: Answer, mode: str, updates: bool, how: str, first: int = line[start], last: int = last
            ) -> None:
                relation = changes_query("t", first, last, mode, updates)
                self.cases.append(answer.case(f"SELECT {', '.join(answer.columns)} FROM {relation}", f"Spark: {how}"))

            expect(raw_changes(self.spark, self.sql_name, after, last), "none", False, "t.changes")
            plain = changelog(self.spark, self.sql_name, after, last, "compute_updates => false")
            expect(plain, "dropCarryovers", False, "the changelog view")
            net = changelog(self.spark, self.sql_name, after, last, "compute_updates => false", "net_changes => true")
            expect(net.only(net.columns[:-1]), "netChanges", False, "the changelog view, with net_changes")
            if key is not None:
                named = [f"identifier_columns => array('{key}')"] * bool(key)
                paired = changelog(self.spark, self.sql_name, after, last, "compute_updates => true", *named)
                expect(paired, "dropCarryovers", True, "the changelog view, with compute_updates")

    def record_differences(self) -> None:
        """Spark has no changelog of a table with delete files, but it can subtract one snapshot from another."""
        line = self.line()
        columns = ", ".join(self.ask("SELECT * FROM {t} LIMIT 1").columns)
        for a, b in [*pairwise(line), (line[0], line[-1])]:
            sides = [
                f"SELECT *, '{kind}' AS _change_type FROM (TABLE_{x} EXCEPT ALL TABLE_{y})"
                for kind, x, y in [("delete", a, b), ("insert", b, a)]
            ]
            difference = re.sub(r"TABLE_(\d+)", r"SELECT * FROM {t} VERSION AS OF \1", " UNION ALL ".join(sides))
            relation = f"t CHANGES FROM VERSION {a} EXCLUSIVE TO VERSION {b} WITH (deduplicationMode = 'netChanges')"
            answer = self.ask(difference)._replace(columns=[*columns.split(", "), "_change_type"])
            self.cases.append(
                answer.case(f"SELECT {columns}, _change_type FROM {relation}", "Spark: EXCEPT ALL, both ways")
            )

    def record_skipping(self, *conditions: str) -> None:
        """A comment states how many files Iceberg's own planning leaves, with a task for each."""
        for condition in conditions:
            one_each = {"split-size": "1000000", "file-open-cost": "1000000"}
            tasks = self.spark.read.options(**one_each).table(self.sql_name).where(condition).rdd.getNumPartitions()
            statement = f"SELECT id FROM {{t}} WHERE {condition}"
            answer = self.ask(statement)._replace(columns=["id"])
            self.cases.append(answer.case(statement.replace("{t}", "t") + f" -- reads {tasks}"))
