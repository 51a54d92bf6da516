"""Writes this folder's fixtures: one table in many layouts, and its values as text.

Needs the `scripts` packages of pyproject.toml and the liblzo2 library.
"""

import ctypes
import gzip
import json
import math
import random
import struct
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

HERE = Path(__file__).parent
ROWS = 150
rng = random.Random(7)
Maker = Callable[[], Any]


def integers(low: int, high: int) -> Maker:
    return lambda: rng.choice([low, high, 0, rng.randint(low, high), rng.randint(0, 9)])


def floats(code: str) -> Maker:
    def make() -> float:
        value = rng.choice([rng.uniform(-99, 99), rng.uniform(-1e-5, 1e-5), 0.0, -0.0, math.inf, math.nan])
        return float(struct.unpack(code, struct.pack(code, value))[0])

    return make


def decimals(precision: int, scale: int) -> Maker:
    unscaled = integers(1 - 10**precision, 10**precision - 1)
    return lambda: Decimal(f"{unscaled() * rng.choice([1, -1])}e-{scale}")


def text() -> str:
    return rng.choice(["", "a", "prefix-", "prefix-é", "long " * 12]) + rng.choice(["", str(rng.randint(0, 99))])


def maybe(make: Maker) -> Maker:
    return lambda: None if rng.random() < 0.2 else make()


def lists(make: Maker) -> Maker:
    return lambda: [make() for _ in range(rng.choice([0, 1, 2, 5]))]


def structs(**members: Maker) -> Maker:
    return lambda: {name: make() for name, make in members.items()}


def make_table() -> pa.Table:
    small = maybe(integers(-5, 5))
    point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
    make_point = maybe(structs(x=small, tags=maybe(lists(maybe(text)))))
    columns: dict[str, tuple[pa.DataType, Maker]] = {
        "boolean": (pa.bool_(), lambda: rng.random() < 0.5),
        "float16": (pa.float16(), floats("e")),
        "float32": (pa.float32(), floats("f")),
        "float64": (pa.float64(), floats("d")),
        "date": (pa.date32(), integers(-100000, 100000)),
        "time_ms": (pa.time32("ms"), integers(0, 86400 * 10**3 - 1)),
        "time_us": (pa.time64("us"), integers(0, 86400 * 10**6 - 1)),
        "time_ns": (pa.time64("ns"), integers(0, 86400 * 10**9 - 1)),
        "stamp_ms": (pa.timestamp("ms", "UTC"), integers(-(10**13), 10**13)),
        "stamp_us": (pa.timestamp("us"), integers(-(10**16), 10**16)),
        "stamp_ns": (pa.timestamp("ns"), integers(-(10**18), 10**18)),
        "string": (pa.string(), text),
        "json": (pa.json_(), lambda: json.dumps(text())),
        "binary": (pa.binary(), lambda: rng.randbytes(rng.randint(0, 3))),
        "fixed": (pa.binary(3), lambda: rng.randbytes(3)),
        "uuid": (pa.uuid(), lambda: rng.randbytes(16)),
        "nothing": (pa.null(), lambda: None),
        "matrix": (pa.list_(pa.list_(pa.int64())), lists(maybe(lists(small)))),
        "points": (pa.list_(point), lists(make_point)),
        "map": (pa.map_(pa.string(), pa.int32()), lists(lambda: (text(), small()))),
        "outer": (pa.struct([("inner", point), ("s", pa.string())]), structs(inner=make_point, s=maybe(text))),
    }
    for bits in (8, 16, 32, 64):
        columns[f"int{bits}"] = (pa.type_for_alias(f"int{bits}"), integers(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1))
        columns[f"uint{bits}"] = (pa.type_for_alias(f"uint{bits}"), integers(0, 2**bits - 1))
    for precision in (4, 9, 15, 18, 22, 38, 60):
        kind = pa.decimal128 if precision <= 38 else pa.decimal256
        columns[f"decimal{precision}"] = (kind(precision, 2), decimals(precision, 2))
    arrays = {name: pa.array([maybe(make)() for _ in range(ROWS)], kind) for name, (kind, make) in columns.items()}
    table = pa.table({**arrays, "no_nulls": pa.array([row // 20 for row in range(ROWS)], pa.int64())})
    return table.append_column(pa.field("required", pa.int32(), nullable=False), pa.array(range(ROWS), pa.int32()))


def show(value: pa.Scalar) -> str:
    """Spells a value as the engine stores it."""
    kind = value.type
    if not value.is_valid:
        return "null"
    if isinstance(kind, pa.BaseExtensionType):
        return show(value.value)
    if pa.types.is_nested(kind):
        items = value.values() if pa.types.is_struct(kind) else value.values
        return "[" + " ".join(show(item) for item in items) + "]"
    if pa.types.is_time(kind):
        return str(value.value * {"ms": 10**6, "us": 10**3, "ns": 1}[kind.unit])
    if pa.types.is_temporal(kind):
        return str(value.value)
    plain = value.as_py()
    if isinstance(plain, Decimal):
        return str(int(f"{plain:f}".replace(".", "")))
    if isinstance(plain, float):
        return f"{plain:.17g}"
    if isinstance(plain, bytes):
        return "x" + plain.hex()
    return f"'{plain}'" if isinstance(plain, str) else str(int(plain))


def write_layouts(table: pa.Table) -> None:
    def write(name: str, **options: Any) -> None:
        sizes = {"row_group_size": 120, "max_rows_per_page": 45, "write_batch_size": 15}
        pq.write_table(table, HERE / f"{name}.parquet", store_schema=False, **sizes, **options)

    v1, v2 = {"data_page_version": "1.0"}, {"data_page_version": "2.0"}
    write("plain", use_dictionary=False, compression="none", **v1)
    leaves = {leaf.path: leaf.physical_type for leaf in pq.read_metadata(HERE / "plain.parquet").schema}
    blooms = {path: {"ndv": 120, "fpp": 0.01} for path, kind in leaves.items() if kind != "BOOLEAN"}
    write("dictionary", compression="snappy", write_page_index=True, bloom_filter_options=blooms, **v1)
    write("fallback", compression="zstd", dictionary_pagesize_limit=40, write_page_index=True, **v2)
    write("checksum", compression="lz4", write_page_checksum=True, store_decimal_as_integer=True, **v2)
    write("gzip_brotli", compression={path: ["gzip", "brotli"][i % 2] for i, path in enumerate(leaves)}, **v1)
    # These two are not compressed, so that damage to them reaches the encodings.
    by_type = dict.fromkeys(["INT32", "INT64"], "DELTA_BINARY_PACKED")
    by_type |= dict.fromkeys(["BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"], "DELTA_BYTE_ARRAY")
    deltas = {path: by_type.get(kind, "PLAIN") for path, kind in leaves.items()} | {"boolean": "RLE"}
    write("delta", compression="none", use_dictionary=False, column_encoding=deltas, **v2)
    by_type = {"BOOLEAN": "PLAIN", "BYTE_ARRAY": "DELTA_LENGTH_BYTE_ARRAY"}
    splits = {path: by_type.get(kind, "BYTE_STREAM_SPLIT") for path, kind in leaves.items()}
    write("split", compression="none", use_dictionary=False, column_encoding=splits, **v1)


def write_duckdb() -> None:
    query = """
        SELECT (i % 10 * 2)::INT AS even, 'k' || i % 10 * 2 AS key, i % 5 * -0.5::DOUBLE AS half,
               (i % 5)::UTINYINT + 250::UTINYINT AS byte, (i % 5 - 2)::DECIMAL(9, 2) AS money,
               ('00000000-0000-0000-0000-00000000000' || i % 5)::UUID AS id,
               INTERVAL 14 MONTH + INTERVAL 3 DAY + INTERVAL 1500 MILLISECOND AS span
        FROM range(200) AS t(i)"""
    duckdb.execute(f"COPY ({query}) TO ? (FORMAT parquet)", [str(HERE / "duckdb.parquet")])


def write_lzo() -> None:
    """Compresses one input with the fastest and the best of liblzo2's methods, which use different instructions."""
    words = [rng.randbytes(rng.choice([1, 2, 3, 4, 9])) for _ in range(150)]
    far = rng.randbytes(400)
    prose = b"".join(rng.choices(words, k=1500)) + bytes(rng.choices(b"abcdefghijklmnop", k=3000))
    data = far + prose + bytes(20000) + far + bytes(15000) + far[:9] + prose[:300]
    library = ctypes.CDLL("liblzo2.so.2")
    (HERE / "lzo_input.gz").write_bytes(gzip.compress(data, mtime=0))
    for method in ("lzo1x_1", "lzo1x_999"):
        out, size = ctypes.create_string_buffer(2 * len(data)), ctypes.c_size_t()
        compress = getattr(library, method + "_compress")
        if compress(data, ctypes.c_size_t(len(data)), out, ctypes.byref(size), ctypes.create_string_buffer(1 << 20)):
            raise RuntimeError(method + " failed")
        (HERE / f"{method}.bin").write_bytes(out.raw[: size.value])


def main() -> None:
    table = make_table()
    values = {name: [show(value) for value in table[name]] for name in table.column_names}
    (HERE / "values.json.gz").write_bytes(gzip.compress(json.dumps(values).encode(), mtime=0))
    write_layouts(table)
    write_duckdb()
    write_lzo()


if __name__ == "__main__":
    main()
