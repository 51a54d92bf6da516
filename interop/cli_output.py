"""Checks that pyarrow, DuckDB and openpyxl read the output of `lakeglass query` as the table that went in."""

import argparse
import datetime as dt
import json
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.csv
import pyarrow.dataset
import pyarrow.json
import pyarrow.parquet as pq

# Enough rows for several row groups and record batches.
REPEATS = 3000

FLAT = {
    "flag": pa.array([True, False, None, True, False]),
    "tiny": pa.array([-128, 127, None, 0, 1], pa.int8()),
    "big": pa.array([-(2**63), 2**63 - 1, None, 2**53 + 1, 0], pa.int64()),
    "unsigned": pa.array([2**64 - 1, 0, None, 2**63, 1], pa.uint64()),
    "single": pa.array([0.1, -0.0, None, 3.4e38, 1e-45], pa.float32()),
    "double": pa.array([0.1 + 0.2, 5e-324, None, 1e21, -1.7976931348623157e308]),
    "not_finite": pa.array([float("nan"), float("inf"), None, float("-inf"), None]),
    "price": pa.array(
        [Decimal("-0.050"), Decimal("9" * 35 + ".999"), None, Decimal(0), Decimal("1.5")], pa.decimal128(38, 3)
    ),
    'odd, "name"': pa.array(["", "NULL", None, 'a,"b"\r\nc\\', " 琵琶湖 \x1b😀 "]),
    "day": pa.array([dt.date(1, 1, 1), dt.date(9999, 12, 31), None, dt.date(1969, 12, 31), dt.date(2024, 2, 29)]),
    "clock": pa.array([0, 86_399_999_999, None, 43_200_500_000, 1], pa.time64("us")),
    "local": pa.array([1_700_000_000_123_456_789, -1, None, 0, 500_000_000], pa.timestamp("ns")),
    "instant": pa.array([1_700_000_000_123_456, -1, None, 0, 500_000], pa.timestamp("us", "UTC")),
}
BINARY = {"bytes": pa.array([b"", b"\x00\xff", None, b"ab", b"\n"])}
NESTED = {
    "numbers": pa.array([[], [1, None], None, [2**53 + 1], [0, 1, 2]], pa.list_(pa.int64())),
    "record": pa.array([{"a": 1, "b": ['"']}, {"a": None, "b": None}, None, {"a": 2, "b": []}, {"a": 3, "b": [""]}]),
    "lookup": pa.array([[], [("k", 1)], None, [("a", None), ("b", 2)], [("", 0)]], pa.map_(pa.string(), pa.int32())),
}
# Only the formats with types are asked for these.
TYPED = {
    "uuid": pa.array([bytes(16), b"\xff" * 16, None, b"0123456789abcdef", bytes(range(16))], pa.uuid()),
    "u32": pa.array([2**32 - 1, 0, None, 2**31, 1], pa.uint32()),
    "short": pa.array([Decimal("-" + "9" * 19), Decimal("9" * 19), None, Decimal(0), Decimal(-1)], pa.decimal128(19)),
    "wide": pa.array([Decimal("-" + "9" * 76), Decimal("9" * 76), None, Decimal(0), Decimal(-1)], pa.decimal256(76)),
    "nothing": pa.nulls(5),
}
# Each is a partition's value.
KEYS = [None, "", "NULL", "..", "a/b\\c", "100%25", "x=y", "é +", "a\nb", "b ", "007"]

Reader = Callable[[Path, pa.Schema], pa.Table]
Parsers = dict[str, Callable[[str], object]]

# Neither text format has bytes, and CSV has no nesting.
HEX: Parsers = dict.fromkeys(BINARY, bytes.fromhex)
JSON: Parsers = dict.fromkeys(NESTED, json.loads)
# DuckDB hands its UUIDs to Arrow as text.
UUID: Parsers = {"uuid": lambda text: uuid.UUID(text).bytes}


def original() -> pa.Table:
    return pa.concat_tables([pa.table(FLAT | BINARY | NESTED | TYPED)] * REPEATS).combine_chunks()


def parse_afterwards(read: Callable[[pa.Schema], pa.Table], schema: pa.Schema, parsers: Parsers) -> pa.Table:
    """Reads some columns as strings, and then parses them."""
    table = read(pa.schema(field.with_type(pa.string()) if field.name in parsers else field for field in schema))
    for name, parse in parsers.items():
        values = [None if text is None else parse(text) for text in table[name].to_pylist()]
        table = table.set_column(schema.get_field_index(name), name, pa.array(values, schema.field(name).type))
    return table


def duckdb_read(sql: str, path: Path, schema: pa.Schema) -> pa.Table:
    """The query's parameters are the path and the columns' types."""
    empty = duckdb.from_arrow(schema.empty_table())
    rows = duckdb.sql(sql, params=[str(path), dict(zip(empty.columns, map(str, empty.types), strict=True))])
    assert rows is not None
    return rows.to_arrow_table()


def pyarrow_stream(path: Path, _: pa.Schema) -> pa.Table:
    table = pa.ipc.open_stream(path.read_bytes()).read_all()
    table.validate(full=True)
    return table


def duckdb_stream(path: Path, _: pa.Schema) -> pa.Table:
    return duckdb.from_arrow(pa.ipc.open_stream(path.read_bytes())).to_arrow_table()


def pyarrow_csv(path: Path, schema: pa.Schema) -> pa.Table:
    return pyarrow.csv.read_csv(
        path,
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types=schema, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
        ),
    )


def duckdb_csv(path: Path, schema: pa.Schema) -> pa.Table:
    sql = "FROM read_csv(?, header = true, allow_quoted_nulls = false, types = ?)"
    return duckdb_read(sql, path, schema)


def duckdb_jsonl(path: Path, schema: pa.Schema) -> pa.Table:
    sql = "FROM read_json(?, format = 'newline_delimited', columns = ?)"
    return duckdb_read(sql, path, schema)


def pyarrow_jsonl(path: Path, schema: pa.Schema) -> pa.Table:
    """pyarrow takes neither floats, dates nor times from JSON strings, so those are parsed afterwards."""
    parsers: Parsers = {"not_finite": float, "day": dt.date.fromisoformat, "clock": dt.time.fromisoformat}

    def read(text_schema: pa.Schema) -> pa.Table:
        return pyarrow.json.read_json(path, parse_options=pyarrow.json.ParseOptions(explicit_schema=text_schema))

    return parse_afterwards(read, schema, parsers)


def pyarrow_parquet(path: Path, schema: pa.Schema) -> pa.Table:
    table = pq.read_table(path)
    table.validate(full=True)
    # Lakeglass has one type of time, in nanoseconds.
    changed = [field for field in table.schema if field.name != "clock" and field.type != schema.field(field.name).type]
    assert not changed, changed
    return table


def duckdb_parquet(path: Path, _: pa.Schema) -> pa.Table:
    return duckdb.read_parquet(str(path)).to_arrow_table()


def from_cell(value: object, kind: pa.DataType) -> object:
    """Whatever exceeds a limit of Excel's is text. openpyxl leaves _xHHHH_ as it is."""
    if isinstance(value, str):
        value = re.sub("_x([0-9A-F]{4})_", lambda code: chr(int(code[1], 16)), value)
        if pa.types.is_time(kind):
            return dt.time.fromisoformat(value)
        return pa.scalar(value).cast(kind)
    if isinstance(value, dt.datetime) and pa.types.is_date(kind):
        return value.date()
    return Decimal(str(value)) if value is not None and pa.types.is_decimal(kind) else value


def openpyxl_sheet(path: Path, schema: pa.Schema) -> pa.Table:
    (sheet,) = openpyxl.load_workbook(path).worksheets
    columns = {
        name: pa.array([from_cell(cell, field.type) for cell in cells], field.type)
        for field, (name, *cells) in zip(schema, sheet.iter_cols(values_only=True), strict=True)
    }
    return pa.table(columns)


class Check(NamedTuple):
    form: str
    system: str
    read: Reader
    parsers: Parsers
    unreadable: tuple[str, ...] = ()


CHECKS = [
    Check("arrow", "pyarrow", pyarrow_stream, {}),
    # DuckDB has no decimal past 38 digits.
    Check("arrow", "DuckDB", duckdb_stream, UUID, unreadable=("wide",)),
    Check("parquet", "pyarrow", pyarrow_parquet, {}),
    Check("parquet", "DuckDB", duckdb_parquet, UUID, unreadable=("wide",)),
    Check("csv", "pyarrow", pyarrow_csv, HEX | JSON, tuple(TYPED)),
    Check("csv", "DuckDB", duckdb_csv, HEX | JSON, tuple(TYPED)),
    # pyarrow's JSON reader has no maps.
    Check("jsonl", "pyarrow", pyarrow_jsonl, HEX, unreadable=("lookup", *TYPED)),
    Check("jsonl", "DuckDB", duckdb_jsonl, HEX, tuple(TYPED)),
    Check("xlsx", "openpyxl", openpyxl_sheet, HEX | JSON, tuple(TYPED)),
]


def exact_values(column: pa.ChunkedArray) -> list[str]:
    """repr keeps NaN equal to itself and -0.0 apart from 0.0; Python's datetime would drop nanoseconds."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.int64())
    return [repr(value) for value in column.to_pylist()]


def differences(got: pa.Table, want: pa.Table) -> list[str]:
    if got.column_names != want.column_names or got.num_rows != want.num_rows:
        return [f"{got.num_rows} rows of {got.column_names}"]
    found = []
    for field in want.schema:
        pairs = zip(exact_values(got[field.name].cast(field.type)), exact_values(want[field.name]), strict=True)
        found += [f"{field.name}: {a}, want {b}" for a, b in pairs if a != b][:1]
    return found


def read_partitioned(lakeglass: Path, scratch: Path) -> dict[str, list[str]]:
    """Returns the differences that each reader finds in a folder of many and awkward partitions."""
    rows = range(REPEATS)
    want = pa.table({"id": rows, "key": [KEYS[i % len(KEYS)] for i in rows], "bucket": [i % 50 for i in rows]})
    source, folder = scratch / "t.parquet", scratch / "partitioned"
    pq.write_table(want, source)
    flags = [f"--table={source}", f"--output={folder}", "--partition-by=key", "--partition-by=bucket"]
    subprocess.run([lakeglass, "query", *flags, "SELECT * FROM t"], check=True)
    tables = {
        "pyarrow": pyarrow.dataset.dataset(folder, partitioning="hive").to_table(),
        "DuckDB": duckdb.read_parquet(f"{folder}/*/*/*.parquet", hive_partitioning=True).to_arrow_table(),
    }
    return {system: differences(got.select(want.column_names).sort_by("id"), want) for system, got in tables.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    lakeglass = parser.parse_args().lakeglass.resolve()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "t.parquet"
        for form, system, read, parsers, unreadable in CHECKS:
            want = original().drop_columns(unreadable)
            pq.write_table(want, source, row_group_size=6000)
            output = source.with_suffix(f".{form}")
            flags = [f"--table={source}", f"--format={form}", f"--output={output}"]
            subprocess.run([lakeglass, "query", *flags, "SELECT * FROM t"], check=True)
            found = differences(parse_afterwards(partial(read, output), want.schema, parsers), want)
            print(f"{form} read by {system}: {'; '.join(found) or 'equal'}")
            failed |= bool(found)
        for system, found in read_partitioned(lakeglass, Path(scratch)).items():
            print(f"a partitioned folder read by {system}: {'; '.join(found) or 'equal'}")
            failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
