"""Makes the benchmark's Delta tables, and reads them with the deltalake package."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake

COMMITS = 10_000
FILES_PER_COMMIT = 10
ROWS_PER_SMALL_FILE = 10
# deltalake's default.
CHECKPOINT_INTERVAL = 100
FIRST_COMMIT_TIME = datetime(2025, 1, 1, tzinfo=UTC)

ROWS_PER_SHOP = 10_000
REWRITTEN_ROWS = 10_000_000
CHANGED_ID = 654_321

Action = dict[str, Any]


def create_actions() -> list[Action]:
    types = {"id": "long", "customer": "string", "amount": "double", "placed_at": "timestamp", "day": "date"}
    fields = [{"name": name, "type": kind, "nullable": True, "metadata": {}} for name, kind in types.items()]
    metadata = {
        "id": str(uuid.UUID(int=1)),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": ["day"],
        "configuration": {},
    }
    return [{"protocol": {"minReaderVersion": 1, "minWriterVersion": 2}}, {"metaData": metadata}]


def add_file(table: Path, number: int, made: datetime, random: Random) -> Action:
    ids = range(number * ROWS_PER_SMALL_FILE, (number + 1) * ROWS_PER_SMALL_FILE)
    columns: dict[str, list[Any]] = {
        "id": list(ids),
        "customer": [f"customer-{random.randrange(10**6)}" for _ in ids],
        "amount": [random.randrange(10**5) / 100 for _ in ids],
        "placed_at": [made - timedelta(seconds=random.randrange(600)) for _ in ids],
    }
    day = made.date().isoformat()
    path = f"day={day}/part-00000-{uuid.UUID(int=random.getrandbits(128))}-c000.snappy.parquet"
    (table / path).parent.mkdir(exist_ok=True)
    pq.write_table(pa.table(columns), table / path, store_schema=False)
    stats = {
        "numRecords": len(ids),
        "minValues": {name: min(values) for name, values in columns.items()},
        "maxValues": {name: max(values) for name, values in columns.items()},
        "nullCount": dict.fromkeys(columns, 0),
    }
    add = {
        "path": path,
        "partitionValues": {"day": day},
        "size": (table / path).stat().st_size,
        "modificationTime": int(made.timestamp() * 1000),
        "dataChange": True,
        "stats": json.dumps(stats, separators=(",", ":"), default=lambda when: f"{when:%Y-%m-%dT%H:%M:%SZ}"),
    }
    return {"add": add}


def write_json_log(table: Path) -> None:
    """Appends every ten minutes. The commits are written here, which is far quicker than 10,000 transactions."""
    (table / "_delta_log").mkdir(parents=True)
    random = Random(1)
    for version in range(COMMITS):
        made = FIRST_COMMIT_TIME + timedelta(minutes=10 * version)
        parameters = {"mode": "Append", "partitionBy": '["day"]'}
        info = {"timestamp": int(made.timestamp() * 1000), "operation": "WRITE", "operationParameters": parameters}
        actions = [{"commitInfo": info}, *(create_actions() if version == 0 else [])]
        numbers = range(version * FILES_PER_COMMIT, (version + 1) * FILES_PER_COMMIT)
        actions += [add_file(table, number, made, random) for number in numbers]
        commit = table / "_delta_log" / f"{version:020}.json"
        commit.write_text("".join(json.dumps(action, separators=(",", ":")) + "\n" for action in actions))
        os.utime(commit, (made.timestamp(), made.timestamp()))


def write_checkpointed_log(table: Path) -> None:
    """Has deltalake write its checkpoints but the last, so that a whole interval of commits is left to replay."""
    shutil.copytree(make(table.parent.parent / "log_json"), table, copy_function=os.link)
    for version in range(CHECKPOINT_INTERVAL - 1, COMMITS - 1, CHECKPOINT_INTERVAL):
        DeltaTable(table, version=version).create_checkpoint()


def orders(count: int, *, rewritten: bool = False) -> pa.RecordBatchReader:
    """The rewritten orders come in the opposite order, and one is refunded."""
    ids = f"range({count - 1}, -1, -1)" if rewritten else f"range({count})"
    sql = f"""
        SELECT id,
            'customer-' || hash(id) % 1000000 AS customer,
            if({rewritten} AND id = {CHANGED_ID}, 'refunded', ['pending', 'paid', 'shipped'][id % 3 + 1]) AS status,
            (hash(id, 1) % 100000 / 100)::DECIMAL(12, 2) AS amount,
            DATE '2025-01-01' + (hash(id, 2) % 365)::INTEGER AS placed_on,
            md5(id::VARCHAR) AS reference,
            id // {ROWS_PER_SHOP} AS shop
        FROM {ids} AS ids(id)"""
    return duckdb.default_connection().sql(sql).to_arrow_reader()


def write_one_file_update(table: Path, shops: int) -> None:
    write_deltalake(table, orders(shops * ROWS_PER_SHOP), partition_by=["shop"])
    DeltaTable(table).update(new_values={"status": "refunded"}, predicate=f"id = {CHANGED_ID}")


def write_rewrite(table: Path) -> None:
    write_deltalake(table, orders(REWRITTEN_ROWS))
    write_deltalake(table, orders(REWRITTEN_ROWS, rewritten=True), mode="overwrite")


WRITERS: dict[str, Callable[[Path], None]] = {
    "log_json": write_json_log,
    "log_checkpoints": write_checkpointed_log,
    "update_small": lambda table: write_one_file_update(table, 100),
    "update_large": lambda table: write_one_file_update(table, 1000),
    "rewrite": write_rewrite,
}


def make(table: Path) -> Path:
    """Writes the table unless it exists. An interrupted run leaves no partial table."""
    if not table.exists():
        print(f"Writing {table}", file=sys.stderr)
        table.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=table.parent) as scratch:
            WRITERS[table.name](Path(scratch) / table.name)
            (Path(scratch) / table.name).replace(table)
    return table


def time_opening(table: Path) -> dict[str, Any]:
    """Gives the version and the numbers of files and rows. Only the constructor is timed."""
    start = time.perf_counter()
    opened = DeltaTable(table)
    elapsed = time.perf_counter() - start
    files = pa.table(opened.get_add_actions())
    detail = [opened.version(), files.num_rows, sum(files["num_records"].to_pylist())]
    return {"milliseconds": elapsed * 1000, "rows": [[str(number) for number in detail]]}


def read_changed_row(table: Path) -> dict[str, Any]:
    """Gives the row as text, at version 0 and at version 1."""
    rows = []
    for version in (0, 1):
        query = QueryBuilder().register("orders", DeltaTable(table, version=version))
        rows += pa.table(query.execute(f"SELECT * FROM orders WHERE id = {CHANGED_ID}").read_all()).to_pylist()
    return {"rows": [[str(cell) for cell in row.values()] for row in rows]}


QUESTIONS = {"open": time_opening, "changed-row": read_changed_row}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="a path that ends in " + " or ".join(WRITERS))
    parser.add_argument("question", choices=QUESTIONS)
    arguments = parser.parse_args()
    if arguments.table.name not in WRITERS:
        parser.error(f"no recipe for {arguments.table.name}")
    json.dump(QUESTIONS[arguments.question](make(arguments.table)), sys.stdout)


if __name__ == "__main__":
    main()
