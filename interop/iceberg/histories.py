"""Has Spark write seeded random Iceberg histories, and checks every snapshot and range of changes against it."""

import argparse
import itertools
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyspark.sql import SparkSession

from interop.answers import Answer
from interop.histories import History, Layout, SparkWriter
from interop.history_checks import Checker, report
from interop.iceberg.spark import COMPACT, MERGE_ON_READ, ancestors, changelog, keep_in, raw_changes, session
from interop.spark import CHANGE_COLUMNS, answer_of

# Tracked is format 3. Vectors is merge-on-read, which in format 2 writes position delete files.
LAYOUTS = [
    Layout(partitioned=True),
    Layout(vectors=True, unique=True, partitioned=True),
    Layout(tracked=True, vectors=True, unique=True),
    Layout(tracked=True, partitioned=True),
    Layout(unique=True),
    Layout(vectors=True),
    Layout(tracked=True, vectors=True, partitioned=True),
    Layout(unique=True, partitioned=True),
]


class Spark(SparkWriter):
    def __init__(self, spark: SparkSession, folder: Path, name: str, layout: Layout) -> None:
        super().__init__(spark, folder / "db" / name, layout, f"db.{name}")
        self.added: list[str] = []
        self.truncating = False

    def run(self, statement: str, rows: pa.Table | None = None) -> None:
        """A snapshot may lack columns that the table has by now."""
        for name in self.added:
            if rows is not None and name not in rows.column_names:
                rows = rows.append_column(name, pa.nulls(len(rows), pa.int64()))
        super().run(statement, rows)

    def ids(self) -> list[int]:
        return ancestors(self.spark, self.name)

    def create(self, rows: pa.Table) -> None:
        layout = self.layout
        # Format 1 cannot delete rows in place.
        version = 3 if layout.tracked else 2 if layout.vectors or layout.unique else 1
        properties = {"format-version": str(version)} | (MERGE_ON_READ if layout.vectors else {})
        settings = ", ".join(f"'{name}' = '{value}'" for name, value in properties.items())
        partitions = "PARTITIONED BY (zone, bucket(2, id))" * layout.partitioned
        self.run(f"CREATE TABLE {self.name} {partitions} TBLPROPERTIES ({settings}) AS TABLE {self.path.name}", rows)

    def optimize(self) -> None:
        self.run(COMPACT.replace("{t}", self.name))

    def restore(self, version: int) -> None:
        self.run(f"CALL lake.system.rollback_to_snapshot('{self.name}', {version})")

    def add_column(self, name: str) -> None:
        self.added.append(name)
        super().add_column(name)

    def set_feed(self, on: bool) -> None:
        """Iceberg has no feed to switch, so this step changes the partitioning."""
        self.truncating = not self.truncating
        self.run(f"ALTER TABLE {self.name} {'ADD' if self.truncating else 'DROP'} PARTITION FIELD truncate(4, id)")

    def read(self, version: int) -> Answer:
        lineage = ", _row_id AS row_id, _last_updated_sequence_number AS row_commit_version" * self.layout.tracked
        return answer_of(self.spark.sql(f"SELECT *{lineage} FROM {self.name} VERSION AS OF {version}"))

    def feeds(self, latest: int) -> dict[tuple[int, int], Answer]:
        if self.layout.vectors:
            return {}
        return {(0, latest): raw_changes(self.spark, self.name, None, self.ids()[latest])}


class IcebergChecker(Checker):
    def sample(self, ranges: list[tuple[int, int]], seed: int) -> list[tuple[int, int]]:
        """All of them, the widest first."""
        return sorted(ranges, key=lambda pair: pair[0] - pair[1])

    def check_with_writer(self, ranges: list[tuple[int, int]]) -> None:
        """Spark's changelog drops carry-overs by their values, as we do in a table without row ids."""
        writer = self.writer
        if not isinstance(writer, Spark) or writer.layout.vectors or writer.layout.tracked:
            return
        for a, b in ranges[:3]:
            columns = self.columns(b, None) + CHANGE_COLUMNS
            want = changelog(writer.spark, writer.name, self.ids[a], self.ids[b], "compute_updates => false")
            got = self.changes(a, b, "dropCarryovers", None, updates=False)
            self.expect("changes equal to Spark's changelog view", got.only(columns).rows, want.only(columns).rows)


def passes(spark: SparkSession, lakeglass: Path, folder: Path, seed: int, counts: Counter[str]) -> bool:
    writer = Spark(spark, folder, f"spark_{seed}", LAYOUTS[seed % len(LAYOUTS)])
    history = History(writer, seed, extra_steps=3)
    # A late rollback may have left little.
    for step in itertools.islice(["update", "merge", "delete", "append"], max(6 - len(history.ids), 1)):
        history.take(step)
        history.catch_up()
    return IcebergChecker(lakeglass, history, counts).passes(seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--histories", type=int, default=4, metavar="N", help="how many histories Spark writes")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the tables there")
    arguments = parser.parse_args()
    counts = Counter[str]()
    with TemporaryDirectory() as scratch, session() as spark:
        folder = (arguments.keep or Path(scratch)).resolve()
        keep_in(spark, folder)
        seeds = range(arguments.seed, arguments.seed + arguments.histories)
        outcomes = [passes(spark, arguments.lakeglass.resolve(), folder, seed, counts) for seed in seeds]
    report(counts)
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
