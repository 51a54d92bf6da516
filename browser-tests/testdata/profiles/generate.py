"""Writes hard.parquet, and has DuckDB fill in figures.json for it.

The file names each column's bars and bounds as the page spells them. DuckDB supplies every count, and
the script fails if a bound is not DuckDB's, if the bars miss a row, or if a more frequent value has no bar.
"""

import json
import math
import random
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
ROWS = 500
DAY_MICROS = 86_400_000_000
generator = random.Random(7)


def column(kind: Any, draw: Callable[[], Any], *fixed: Any) -> Any:
    values = [*fixed, *(None if generator.random() < 0.05 else draw() for _ in range(ROWS - len(fixed)))]
    generator.shuffle(values)
    return pa.array(values, kind)


def between(low: int, high: int) -> Callable[[], int]:
    return lambda: generator.randint(low, high)


def one_of(*values: Any) -> Callable[[], Any]:
    return lambda: generator.choices(values, range(len(values), 0, -1))[0]


def hard_table() -> Any:
    words = ["it's", "", "a\\b", "two\nlines", "NULL", " pad ", "é😀", "x" * 2100, "1", "2", "3", "4"]
    nines = Decimal("9" * 28 + "." + "9" * 10)
    odd = [math.nan, math.nan, math.inf, -math.inf, -0.0, -0.0, 0.0, 1.0]
    largest = 1.7976931348623157e308
    return pa.table(
        {
            "long": column(pa.int64(), between(-(2**63), 2**63 - 1), -(2**63), 2**63 - 1, 0),
            "close": column(pa.int64(), between(2**63 - 12, 2**63 - 1)),
            "unsigned": column(pa.uint64(), between(0, 2**64 - 1), 2**64 - 1, 10**19),
            "tiny": column(pa.int8(), between(-128, 127), -128, 127, 120),
            "money": column(pa.decimal128(15, 2), lambda: Decimal(generator.randint(-50, 99)) / 100),
            "wide": column(
                pa.decimal128(38, 10), lambda: generator.randint(-9, 9) * 10**27, nines, nines.copy_negate()
            ),
            "real": column(pa.float64(), lambda: generator.gauss(0, 1), *odd),
            "single": column(pa.float32(), lambda: generator.randint(1, 13) / 10),
            "vast": column(pa.float64(), lambda: generator.uniform(-1, 1) * largest, largest, -largest, 5e-324),
            "dense": column(pa.float64(), lambda: 1e16 + 2 * generator.randint(0, 300)),
            "odd": column(pa.float64(), one_of(math.nan, math.inf)),
            "day": column(pa.date32(), between(19_700, 20_100), 19_782, 19_783),
            "ages": column(pa.date32(), between(-900_000, 3_700_000)),
            "instant": column(pa.timestamp("us", "UTC"), between(-3 * DAY_MICROS, 4 * DAY_MICROS), -1, 0),
            "nanos": column(pa.timestamp("ns"), between(1_700_000_000_999_999_950, 1_700_000_001_000_000_050)),
            "clock": column(pa.time64("us"), between(0, DAY_MICROS - 1), 0, DAY_MICROS - 1),
            "flag": column(pa.bool_(), one_of(True, False)),
            "a `word`": column(pa.string(), one_of(*words)),
            "bytes": column(pa.binary(), one_of(b"\x00\xff", b"", b"a")),
            "key": pa.array([f"k{row}" for row in range(ROWS)]),
            "list": column(pa.list_(pa.int32()), one_of([1], [], [1, None])),
            "map": column(pa.map_(pa.string(), pa.int32()), one_of([("a", 1)], [])),
            "nothing": pa.array([None] * ROWS, pa.int32()),
            "constant": pa.array([-0.0] * ROWS),
        }
    )


def fill_in(connection: duckdb.DuckDBPyConnection, figures: dict[str, Any]) -> None:
    name = '"' + figures["Name"] + '"'

    def ask(items: str, condition: str = "true") -> Any:
        return connection.sql(f"SELECT {items} FROM hard WHERE {condition}").fetchall()[0][0]

    kind = ask(f"any_value(typeof({name}))")

    def literal(text: str) -> str:
        quoted = "'" + ("" if text == '""' else text.removeprefix("+")).replace("'", "''") + "'"
        return f"unhex({quoted})" if kind == "BLOB" else f"CAST({quoted} AS {kind})"

    def condition(label: str) -> str:
        if label in ("not NULL", "all different"):
            return f"{name} IS NOT NULL"
        if label.endswith("…"):
            return f"starts_with({name}, {literal(label[:-1])})"
        low, _, high = label.partition(" to ")
        if high.startswith("under "):
            return f"{name} >= {literal(low)} AND {name} < {literal(high.removeprefix('under '))}"
        return f"{name} BETWEEN {literal(low)} AND {literal(high or low)}"

    figures["Nulls"] = ask("count(*)", f"{name} IS NULL")
    if figures["Distinct"] is not None:
        figures["Distinct"] = ask(f"count(DISTINCT {name})")
    finite = f"isfinite({name})" if kind == "DOUBLE" and ask(f"bool_or(isfinite({name}))") else "true"
    for function, bound in zip(("min", "max"), figures["Range"], strict=False):
        assert ask(f"{function}({name}) = {literal(bound)}", finite), (name, bound)

    bars = figures["Bars"]
    named = bars[: -1 if figures["Nulls"] else None]
    rest = named.pop() if named and named[-1][0].endswith(" other values") else None
    for bar in named:
        bar[1] = ask("count(*)", condition(bar[0]))
    if rest:
        others = f"{name} IS NOT NULL AND NOT (" + " OR ".join(condition(label) for label, _ in named) + ")"
        rest[:] = [f"{ask(f'count(DISTINCT {name})', others)} other values", ask("count(*)", others)]
        assert ask(f"max(list_max(map_values((SELECT histogram({name}) FROM hard WHERE {others}))))") <= named[-1][1]
    if figures["Nulls"]:
        bars[-1] = ["NULL", figures["Nulls"]]
    assert sum(count for _, count in bars) == ROWS, name


def main() -> None:
    pq.write_table(
        hard_table(), HERE / "hard.parquet", row_group_size=ROWS // 2, compression="zstd", store_schema=False
    )
    connection = duckdb.connect()
    connection.read_parquet(str(HERE / "hard.parquet")).create_view("hard")
    path = HERE / "figures.json"
    columns = json.loads(path.read_text())
    for figures in columns:
        fill_in(connection, figures)
    path.write_text("[\n" + ",\n".join(json.dumps(figures, ensure_ascii=False) for figures in columns) + "\n]\n")


if __name__ == "__main__":
    main()
