"""Writes the tables that the query tests read. Needs pyarrow."""

import math
import random
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

TABLES = Path(__file__).parent / "tables"


def write(name: str, table: pa.Table, group_rows: int) -> None:
    path = TABLES / name
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(
        table, path, row_group_size=group_rows, max_rows_per_page=100, write_page_index=True, compression="zstd"
    )


def orders() -> pa.Table:
    """Ordered by id and day, and long enough to fill several sort windows and splits."""
    rng = random.Random(1)
    ids = range(1, 1201)

    def sometimes(value: object) -> object:
        return None if rng.random() < 0.1 else value

    cities = ["Oslo", "Lima", "Zürich", "東京"]
    placed = datetime(2024, 1, 1, tzinfo=UTC)
    ship = pa.struct([("city", pa.string()), ("geo", pa.struct([("zone", pa.int32())]))])
    return pa.table(
        {
            "id": pa.array(ids, pa.int64()),
            "customer": [sometimes(f"c{rng.randrange(90):02}") for _ in ids],
            "status": [sometimes(rng.choice(["paid", "paid", "open", "void"])) for _ in ids],
            "qty": pa.array([sometimes(rng.randrange(10)) for _ in ids], pa.int32()),
            "price": pa.array([sometimes(Decimal(rng.randrange(-200, 9000)) / 100) for _ in ids], pa.decimal128(9, 2)),
            "weight": [sometimes(rng.randrange(400) / 8) for _ in ids],
            "gift": [sometimes(rng.random() < 0.2) for _ in ids],
            "day": [date(2023, 12, 1) + timedelta(days=i // 10) for i in ids],
            "placed": pa.array([placed + timedelta(seconds=i * 3600.5) for i in ids], pa.timestamp("us", "UTC")),
            "ship": pa.array(
                [sometimes({"city": sometimes(rng.choice(cities)), "geo": sometimes({"zone": i % 3})}) for i in ids],
                ship,
            ),
            "tags": [sometimes(["a", "b", "c"][: i % 4]) for i in ids],
            "labels": pa.array([[("k", i % 2)] for i in ids], pa.map_(pa.string(), pa.int32())),
        }
    )


def edges() -> pa.Table:
    """Extremes, under names that are also keywords."""
    return pa.table(
        {
            "order": pa.array(range(1, 9), pa.int32()),
            "group": ["a", "A", "", None, "a", "é", "it's", "a%b"],
            "end": [0.0, -0.0, math.nan, None, math.inf, -math.inf, math.nan, 1.5],
            "date": [date(1, 1, 1), date(9999, 12, 31), None, date(1970, 1, 1)] * 2,
            "big": [2**63 - 1, -(2**63), 2**53 + 1, None, 0, 1, -1, 2**53],
            "none": pa.array([None] * 8, pa.int32()),
        }
    )


def main() -> None:
    write("orders.parquet", orders(), 400)
    write("edges.parquet", edges(), 3)
    write("empty.parquet", pa.table({"k": pa.array([], pa.string()), "n": pa.array([], pa.int32())}), 1)
    write("events/year=2023/region=eu/0.parquet", pa.table({"n": [1, 2, 3]}), 2)
    write("events/year=2024/region=eu/0.parquet", pa.table({"n": [4, None], "note": ["x", "y"]}), 2)
    write("events/year=2024/region=us/0.parquet", pa.table({"n": [6, 7], "note": [None, "x"]}), 2)
    write("events/year=2024/region=__HIVE_DEFAULT_PARTITION__/0.parquet", pa.table({"n": [8]}), 2)


if __name__ == "__main__":
    main()
