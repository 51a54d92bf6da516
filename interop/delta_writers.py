"""The writers of random Delta histories: deltalake and Spark."""

import json
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, Field, write_deltalake
from deltalake.schema import PrimitiveType
from pyspark.sql import SparkSession

from interop.answers import Answer
from interop.histories import Layout, SparkWriter, Writer
from interop.spark import LINEAGE, answer_of, at, commits, raw_feed, states_changes

FEED = "delta.enableChangeDataFeed"


def properties_of(layout: Layout) -> dict[str, str]:
    on = {FEED: layout.feed, "delta.enableDeletionVectors": layout.vectors, "delta.enableRowTracking": layout.tracked}
    return {name: "true" for name in on if on[name]} | {"delta.checkpointInterval": "7"}


class Deltalake(Writer):
    def table(self) -> DeltaTable:
        return DeltaTable(self.path)

    def ids(self) -> list[int]:
        return list(commits(self.path))

    def create(self, rows: pa.Table) -> None:
        partitions = ["zone"] if self.layout.partitioned else None
        write_deltalake(self.path, rows, partition_by=partitions, configuration=properties_of(self.layout))

    def write(self, rows: pa.Table, mode: str) -> None:
        write_deltalake(self.path, rows, mode="append" if mode == "append" else "overwrite")

    def delete(self, condition: str) -> None:
        self.table().delete(condition)

    def update(self, column: str, value: str, condition: str) -> None:
        self.table().update({column: value}, predicate=condition)

    def merge(self, rows: pa.Table, delete_if: str) -> None:
        merge = self.table().merge(rows, "t.id = s.id", source_alias="s", target_alias="t")
        merge.when_matched_delete(delete_if).when_matched_update_all().when_not_matched_insert_all().execute()

    def optimize(self) -> None:
        self.table().optimize.compact()

    def restore(self, version: int) -> None:
        self.table().restore(version, protocol_downgrade_allowed=True)

    def add_column(self, name: str) -> None:
        self.table().alter.add_columns(Field(name, PrimitiveType("long")))

    def set_feed(self, on: bool) -> None:
        self.table().alter.set_table_properties({FEED: json.dumps(on)})

    def read(self, version: int) -> Answer:
        return Answer.of(DeltaTable(self.path, version).to_pyarrow_table(engine="datafusion"))

    def feeds(self, latest: int) -> dict[tuple[int, int], Answer]:
        stated = [version for version in range(latest + 1) if states_changes(self.path, version)]
        return {(v, v): Answer.of(pa.table(DeltaTable(self.path, v).load_cdf(v, v))) for v in stated}


class Spark(SparkWriter):
    def __init__(self, spark: SparkSession, path: Path, layout: Layout) -> None:
        super().__init__(spark, path, layout, at(path))

    def ids(self) -> list[int]:
        return list(commits(self.path))

    def create(self, rows: pa.Table) -> None:
        partitions = "PARTITIONED BY (zone)" * self.layout.partitioned
        properties = ", ".join(f"'{name}' = '{value}'" for name, value in properties_of(self.layout).items())
        self.run(
            f"CREATE TABLE {self.name} USING delta {partitions} TBLPROPERTIES ({properties}) AS TABLE {self.path.name}",
            rows,
        )

    def optimize(self) -> None:
        self.run(f"OPTIMIZE {self.name}")

    def restore(self, version: int) -> None:
        self.run(f"RESTORE TABLE {self.name} TO VERSION AS OF {version}")

    def set_feed(self, on: bool) -> None:
        self.run(f"ALTER TABLE {self.name} SET TBLPROPERTIES ('{FEED}' = '{json.dumps(on)}')")

    def read(self, version: int) -> Answer:
        lineage = f", {LINEAGE}" * self.layout.tracked
        return answer_of(self.spark.sql(f"SELECT *{lineage} FROM {self.name} VERSION AS OF {version}"))

    def feeds(self, latest: int) -> dict[tuple[int, int], Answer]:
        return {(0, latest): answer_of(raw_feed(self.spark, self.path, 0, latest))}
