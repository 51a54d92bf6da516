"""Have Spark and PyIceberg write the tables in explore/table/iceberg/testdata/written, and record their answers.

Each NAME.txt holds statements on the table NAME, called t, with the sorted rows that its writer gives. Where that was
asked in other words, a comment says how. Nothing in this file runs or reads Lakeglass.
"""

import argparse
import contextlib
import datetime
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from pyiceberg.catalog import load_catalog
from pyiceberg.transforms import BucketTransform, MonthTransform
from pyspark.sql import SparkSession

from interop.answers import Answer
from interop.iceberg.recorded import Table, save
from interop.iceberg.spark import COMPACT, MERGE_ON_READ, keep_in, session

V1, V2, V3 = ({"format-version": version} for version in "123")
NO_BOUNDS = {"write.metadata.metrics.default": "none"}
SHORT_PATHS = {"write.object-storage.enabled": "true", "write.object-storage.partitioned-paths": "false"}

READINGS = "(id int, site string, depth double)"
EDITS = [
    "INSERT INTO {t} VALUES (1, 'north', 1.5), (2, 'north', NULL), (3, 'north', 3), (4, 'south', 4), (5, 'south', 5)",
    "UPDATE {t} SET depth = 2.5 WHERE id = 2",
    "DELETE FROM {t} WHERE id IN (1, 4)",
    """MERGE INTO {t} t USING (SELECT * FROM VALUES (3, 'south', 3.5), (6, NULL, 6) AS s(id, site, depth)) s
    ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""",
    COMPACT,
    "UPDATE {t} SET depth = 0.5 WHERE id = 2",
]


def orders(spark: SparkSession) -> list[Table]:
    """Identifier fields, a tag, a branch, a rollback and a compaction. Other packages' tests also use this table."""
    table = Table(spark, "orders", "(id string NOT NULL, status string)", V2)
    table.run(
        "ALTER TABLE {t} SET IDENTIFIER FIELDS id",
        "INSERT INTO {t} VALUES ('A', 'pending'), ('B', 'paid')",
        "UPDATE {t} SET status = 'paid' WHERE id = 'A'",
        "ALTER TABLE {t} CREATE TAG settled",
    )
    good = table.run("INSERT INTO {t} VALUES ('C', 'pending')")
    table.run(
        "DELETE FROM {t} WHERE id <> 'A'",
        f"CALL lake.system.rollback_to_snapshot('{{t}}', {good})",
        "ALTER TABLE {t} CREATE BRANCH audit",
        "INSERT INTO {t}.branch_audit VALUES ('X', 'held')",
        COMPACT,
        "UPDATE {t} SET status = 'refunded' WHERE id = 'A'",
    )
    table.record_snapshots()
    for name in ("main", "audit", "settled"):
        table.record(f"SELECT * FROM {{t}} VERSION AS OF '{name}'")
    for (time,) in table.ask("SELECT made_current_at FROM {t}.history").rows:
        table.record(f"SELECT * FROM {{t}} TIMESTAMP AS OF '{time}'")
    table.record_changelog(key="")
    return [table]


def expired(spark: SparkSession) -> list[Table]:
    """The first and third snapshots expire. A tag keeps the second."""
    table = Table(spark, "expired", "(id int)", V2)
    for n in range(1, 6):
        table.run(f"INSERT INTO {{t}} VALUES ({n})", *["ALTER TABLE {t} CREATE TAG kept"] * (n == 2))
    table.run(
        "CALL lake.system.expire_snapshots(table => '{t}', older_than => TIMESTAMP '2999-01-01', retain_last => 2)"
    )
    table.record_snapshots()
    table.record("SELECT * FROM {t} VERSION AS OF 'kept'")
    return [table]


def evolved(spark: SparkSession) -> list[Table]:
    """In format 1, a dropped partition field stays as a void one."""
    columns = "(id int, site string, at timestamp, price decimal(5,2), place struct<x: float, y: int>)"
    table = Table(spark, "evolved", f"{columns} PARTITIONED BY (site, bucket(2, id))", V1)
    table.run(
        "INSERT INTO {t} VALUES (1, 'a/b c', TIMESTAMP '2024-01-31 23:00:00', 1.25, (0.5, 1)), (2, NULL, NULL, NULL, NULL)",
        "ALTER TABLE {t} DROP PARTITION FIELD site",
        "ALTER TABLE {t} ADD PARTITION FIELD months(at)",
        "ALTER TABLE {t} RENAME COLUMN site TO station",
        "ALTER TABLE {t} ALTER COLUMN id TYPE bigint",
        "ALTER TABLE {t} ALTER COLUMN price TYPE decimal(22,2)",
        "ALTER TABLE {t} ALTER COLUMN place.x TYPE double",
        "INSERT INTO {t} VALUES (5000000000, 'north', TIMESTAMP '2024-02-01 00:00:00', 1e19, (0.1, 2))",
        "ALTER TABLE {t} DROP COLUMN place.y",
        "ALTER TABLE {t} ADD COLUMN place.y string",
        "ALTER TABLE {t} ADD COLUMN marks array<int> FIRST",
        "INSERT INTO {t} VALUES (array(1, NULL), 4, 'south', TIMESTAMP '1969-12-31 23:59:59', 4, (4, 'four'))",
        "ALTER TABLE {t} RENAME COLUMN price TO cost",
    )
    table.record_snapshots()
    for condition in ("id = 1", "station = 'north'", "station IS NULL", "at < '2024-02-01'", "place.y IS NULL"):
        table.record(f"SELECT id FROM {{t}} WHERE {condition}")
    return [table]


def edited(spark: SparkSession) -> list[Table]:
    """The same edits under each way of deleting rows."""
    positions, lineage, vectors = tables = [
        Table(spark, "positions", f"{READINGS} PARTITIONED BY (site)", V2 | MERGE_ON_READ),
        Table(spark, "lineage", READINGS, V3),
        Table(spark, "vectors", READINGS, V3 | MERGE_ON_READ),
    ]
    for table in tables:
        table.run(*EDITS)
        table.record_snapshots()
        table.record_differences()
    for table in (lineage, vectors):
        table.record_lineage(table.line())
    lineage.record_changelog(key="id")
    return [positions, lineage, vectors]


def upgraded(spark: SparkSession) -> list[Table]:
    """Rows get ids with the first commit in format 3, and a deletion vector takes over from a position delete file."""
    table = Table(spark, "upgraded", READINGS, V2 | MERGE_ON_READ)
    table.run(*EDITS[:2], "ALTER TABLE {t} SET TBLPROPERTIES ('format-version' = '3')", *EDITS[2:4])
    table.record_snapshots()
    table.record_differences()
    table.record_lineage(table.line()[2:])
    return [table]


def variants(spark: SparkSession) -> list[Table]:
    table = Table(spark, "variants", "(id int, v variant)", V3)
    documents = ['{"a": 1, "b": [true, null, "x"]}', '{"a": 2.50}', '"text"', "null"]
    rows = ", ".join(f"({n}, parse_json('{document}'))" for n, document in enumerate(documents))
    table.run(
        f"INSERT INTO {{t}} VALUES {rows}, (4, NULL)",
        "ALTER TABLE {t} SET TBLPROPERTIES ('write.parquet.shred-variants' = 'true')",
        """INSERT INTO {t} VALUES (5, parse_json('{"a": 5, "c": "x"}')), (6, parse_json('{"a": 6}')), (7, parse_json('7'))""",
    )
    table.record_snapshots()
    table.record("SELECT id, try_variant_get(v, '$.a', 'double') AS a FROM {t}")
    return [table]


def transforms(spark: SparkSession) -> list[Table]:
    """Each row has a file, and no file has bounds, so only a transform can skip one."""
    fields = {
        "id bigint": "bucket(8, id)",
        "site string": "site",
        "code string": "bucket(5, code)",
        "fee decimal(20,2)": "bucket(5, fee)",
        "due date": "bucket(5, due)",
        "seen timestamp": "bucket(5, seen)",
        "name string": "truncate(2, name)",
        "n int": "truncate(10, n)",
        "price decimal(6,2)": "truncate(50, price)",
        "raw binary": "truncate(1, raw)",
        "y date": "years(y)",
        "m timestamp_ntz": "months(m)",
        "d timestamp": "days(d)",
        "h timestamp": "hours(h)",
    }
    definition = f"({', '.join(fields)}) PARTITIONED BY ({', '.join(fields.values())})"
    table = Table(spark, "transforms", definition, V2 | NO_BOUNDS | SHORT_PATHS)
    values = """id, chr(97 + id % 3), repeat('é', id), id * -1234.56, date_add(DATE '2024-01-01', int(id)), at,
        elt(int(id % 3) + 1, 'ice', 'i', 'é😀x'), int(id * 7 - 22), id * 0.35 - 1, unhex(hex(id * 4200)), at, at, at, at"""
    times = "'1968-06-15 12:00', '1969-12-31 23:59:59.999999', '2023-12-31 23:59:59.999999', '2024-01-01', '2024-01-01 01:00', '2024-02-29 12:00'"
    rows = f"SELECT {values} FROM (SELECT id, timestamp(elt(int(id), {times})) AS at FROM range(%d, %d))".replace(
        "id % 3", "id %% 3"
    )
    table.run("INSERT INTO {t} " + rows % (1, 4), "INSERT INTO {t} " + rows % (4, 7))
    table.run("INSERT INTO {t} (id) VALUES (7)")
    table.record("SELECT * FROM {t}")
    table.record_skipping(
        *["id = 3", "id IN (1, 6)", "id = 2 OR id = 5", "site = 'b'", "site IS NULL", "code = 'ééé'", "code IS NULL"],
        *["fee = -2469.12", "due = DATE '2024-01-05'", "seen = TIMESTAMP '2024-01-01 01:00:00'"],
        *[
            "name = 'ice'",
            "name LIKE 'é%'",
            "name > 'j'",
            "n = -1",
            "n < -10",
            "n >= 10",
            "price = 0.05",
            "price < -0.5",
        ],
        *["raw = X'20D0'", "y >= DATE '2024-01-01'", "y = DATE '2023-12-31'", "y < DATE '1969-01-01'"],
        *["m >= TIMESTAMP_NTZ '2024-02-01 00:00:00'", "m < TIMESTAMP_NTZ '2024-01-01 00:00:00'"],
        *["d >= TIMESTAMP '2024-01-01 00:00:00' AND d < TIMESTAMP '2024-01-02 00:00:00'", "d IS NULL"],
        *["h = TIMESTAMP '2024-01-01 01:00:00'", "h > TIMESTAMP '2023-12-31 23:59:59.999999'"],
    )
    return [table]


def joined(spark: SparkSession) -> list[Table]:
    """Tables whose partitions differ, but are compatible."""
    rows = "SELECT nullif(id % 61, 7) AS id, date_add(DATE '2024-01-30', int(id % 3)) AS day, id AS n FROM range(200)"
    tables = [
        Table(spark, name, f"(id bigint, day date, n bigint) PARTITIONED BY ({fields})", V2)
        for name, fields in [("fine", "bucket(4, id), days(day)"), ("coarse", "bucket(2, id), months(day)")]
    ]
    for table in tables:
        table.run(f"INSERT INTO {{t}} {rows}")
        table.record("SELECT count(*) AS n, sum(a.n * b.n) AS total FROM {t} a JOIN {t} b ON a.id = b.id")
    return tables


def write_with_pyiceberg(folder: Path) -> None:
    """Its catalog numbers metadata files in another way, and the locations are relative."""
    schema = pa.schema([("id", pa.int64()), ("day", pa.date32()), ("tags", pa.map_(pa.string(), pa.list_(pa.int32())))])

    def rows(*ids: int) -> pa.Table:
        return pa.Table.from_pylist(
            [{"id": n, "day": datetime.date(2024, n, 1), "tags": [("a", [n, None])] if n % 2 else None} for n in ids],
            schema,
        )

    with contextlib.chdir(folder):
        catalog = load_catalog("lake", type="sql", uri="sqlite:///:memory:", warehouse=".")
        catalog.create_namespace("db")
        table = catalog.create_table("db.python", schema, location="db/python")
        table.append(rows(1, 2, 3))
        with table.update_spec() as spec:
            spec.add_field("id", BucketTransform(2)).add_field("day", MonthTransform())
        table.append(rows(4, 5))
        table.overwrite(rows(6), overwrite_filter="id = 2")
        cases = [
            Answer.of(table.scan(snapshot_id=s.snapshot_id).to_arrow()).case(
                f"SELECT * FROM t VERSION AS OF {s.snapshot_id}"
            )
            for s in table.snapshots()
        ]
    save(folder / "db" / "python", cases)


RECIPES: list[Callable[[SparkSession], list[Table]]] = [
    orders,
    expired,
    evolved,
    edited,
    upgraded,
    variants,
    transforms,
    joined,
]


def main() -> None:
    recipes = {recipe.__name__: recipe for recipe in RECIPES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*recipes, "python"], nargs="+", default=[*recipes, "python"])
    only = parser.parse_args().only
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if "python" in only:
            write_with_pyiceberg(folder)
        with session() as spark:
            keep_in(spark, folder)
            for name in filter(recipes.__contains__, only):
                for table in recipes[name](spark):
                    save(folder / "db" / table.name, table.cases, every_metadata_file=name == "orders")


if __name__ == "__main__":
    main()
