"""Seeded random histories of a table, whoever writes it. A version is a place in the history, counted from 0."""

import math
import random
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import SparkSession

from interop.answers import Answer

TYPES = {"id": pa.int64(), "zone": pa.string(), "depth": pa.float64(), "tags": pa.list_(pa.string())}
# Few values, so that rows repeat and updates often change nothing.
VALUES: dict[str, list[Any]] = {
    "zone": ["north", "a b=c%", None],
    "depth": [1.5, 0.0, -0.0, math.nan, None],
    "tags": [["a", None], ["a"], [], None],
}
ADDED_VALUES = [1, 2, None]


class Layout(NamedTuple):
    unique: bool = False  # id is a key
    partitioned: bool = False
    feed: bool = False  # at first
    vectors: bool = False
    tracked: bool = False

    def __str__(self) -> str:
        return ", ".join(name for name, on in zip(self._fields, self) if on) or "plain"


class Writer(ABC):
    """Conditions and assignments are SQL that both writers take."""

    def __init__(self, path: Path, layout: Layout) -> None:
        self.path, self.layout = path, layout

    @abstractmethod
    def ids(self) -> list[int]:
        """What the table calls each version that leads to its latest."""

    @abstractmethod
    def create(self, rows: pa.Table) -> None: ...
    @abstractmethod
    def write(self, rows: pa.Table, mode: str) -> None: ...
    @abstractmethod
    def delete(self, condition: str) -> None: ...
    @abstractmethod
    def update(self, column: str, value: str, condition: str) -> None: ...
    @abstractmethod
    def merge(self, rows: pa.Table, delete_if: str) -> None: ...
    @abstractmethod
    def optimize(self) -> None: ...
    @abstractmethod
    def restore(self, version: int) -> None: ...
    @abstractmethod
    def add_column(self, name: str) -> None: ...
    @abstractmethod
    def set_feed(self, on: bool) -> None: ...
    @abstractmethod
    def read(self, version: int) -> Answer: ...
    @abstractmethod
    def feeds(self, latest: int) -> dict[tuple[int, int], Answer]:
        """The raw changes that the writer can tell, by their first and last version."""


class SparkWriter(Writer):
    """The statements that Spark takes for any kind of table."""

    def __init__(self, spark: SparkSession, path: Path, layout: Layout, name: str) -> None:
        super().__init__(path, layout)
        self.spark, self.name = spark, name

    def run(self, statement: str, rows: pa.Table | None = None) -> None:
        if rows is not None:
            self.spark.createDataFrame(rows).createOrReplaceTempView(self.path.name)
        self.spark.sql(statement).collect()

    def write(self, rows: pa.Table, mode: str) -> None:
        self.run(f"INSERT {'INTO' if mode == 'append' else 'OVERWRITE'} {self.name} TABLE {self.path.name}", rows)

    def delete(self, condition: str) -> None:
        self.run(f"DELETE FROM {self.name} WHERE {condition}")

    def update(self, column: str, value: str, condition: str) -> None:
        self.run(f"UPDATE {self.name} SET {column} = {value} WHERE {condition}")

    def merge(self, rows: pa.Table, delete_if: str) -> None:
        self.run(
            f"""MERGE INTO {self.name} t USING {self.path.name} s ON t.id = s.id WHEN MATCHED AND {delete_if} THEN DELETE
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
            rows,
        )

    def add_column(self, name: str) -> None:
        self.run(f"ALTER TABLE {self.name} ADD COLUMN {name} bigint")


# Each history does all of these, in an order of its own.
STEPS = ["append", "append", "delete", "update", "update", "merge", "optimize", "restore", "add column"]
# It also does some of these.
EXTRA_STEPS = ["append", "delete", "update", "merge", "optimize", "restore", "overwrite", "switch feed"]


class History:
    """Writes a table, and keeps each version as its writer reads it."""

    def __init__(self, writer: Writer, seed: int, extra_steps: int) -> None:
        self.writer, self.random = writer, random.Random(seed)
        self.versions: list[Answer] = []
        self.feed_on = writer.layout.feed
        writer.create(self.rows(list(TYPES), self.new_ids(8)))
        self.catch_up()
        steps = STEPS + self.random.choices(EXTRA_STEPS, k=extra_steps)
        self.random.shuffle(steps)
        for step in ["append", "update", *steps]:
            self.take(step)
            self.catch_up()

    def catch_up(self) -> None:
        """A rollback takes versions away."""
        self.ids = self.writer.ids()
        del self.versions[len(self.ids) :]
        self.versions += map(self.writer.read, self.ids[len(self.versions) :])

    def new_ids(self, count: int) -> list[int]:
        """An id may be one that was deleted earlier."""
        if not self.writer.layout.unique:
            return self.random.choices(range(4), k=count)
        taken = {row[0] for version in self.versions[-1:] for row in version.only(["id"]).rows}
        return self.random.sample([n for n in range(len(taken) + count + 2) if str(n) not in taken], count)

    def rows(self, columns: list[str], ids: list[int]) -> pa.Table:
        records = [
            {name: self.random.choice(VALUES.get(name, ADDED_VALUES)) for name in columns} | {"id": n} for n in ids
        ]
        if not self.writer.layout.unique and len(set(ids)) < len(ids):
            records += records[:2]
        return pa.Table.from_pylist(records, pa.schema((name, TYPES.get(name, pa.int64())) for name in columns))

    def take(self, step: str) -> None:
        writer, pick, latest = self.writer, self.random.choice, len(self.versions) - 1
        columns = [name for name in self.versions[-1].columns if not name.startswith("row_")]
        condition = pick(["id % 3 = 0", "id % 3 = 1", "id % 4 = 2", "id < 3", "zone = 'north'", "depth IS NULL"])
        match step:
            case "append" | "overwrite":
                writer.write(self.rows(columns, self.new_ids(4)), step)
            case "delete":
                writer.delete(condition)
            case "update":
                # Sums of distinct powers of two keep the ids unique.
                assignments = [("id", f"id + {1000 << latest}"), ("zone", "'north'"), ("depth", "depth")]
                assignments += [("depth", value) for value in ("1.5", "CAST('NaN' AS double)", "NULL", "-depth")]
                assignments += [(name, "1") for name in columns if name not in TYPES] * 3
                writer.update(*pick(assignments), condition)
            case "merge":
                writer.merge(self.rows(columns, self.random.sample(range(12), 5)), "s.id % 3 = 0")
            case "optimize":
                writer.optimize()
            case "restore" if latest > 0:
                writer.restore(self.ids[self.random.randrange(max(latest - 5, 0), latest)])
            case "add column":
                writer.add_column(f"added_{latest}")
            case "switch feed":
                self.feed_on = not self.feed_on
                writer.set_feed(self.feed_on)
