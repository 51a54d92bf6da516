"""Writes the Arrow fixtures with pyarrow and Polars, and types.json with the type and text expected of each column."""

import json
import struct
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow import compute, feather, ipc

HERE = Path(__file__).parent
LONG = "longer than twelve bytes"
ID = "f24f9b64-81fa-49d1-b74e-8c09a6e31c56"
POINT = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string_view()))])

fields: list[Any] = []
arrays: list[Any] = []
expected: list[dict[str, Any]] = []


def add(name: str, array: Any, sql_type: str, texts: list[str | None], extension: str = "") -> None:
    fields.append(pa.field(name, array.type, metadata={"ARROW:extension:name": extension} if extension else None))
    arrays.append(array)
    expected.append({"name": name, "type": sql_type, "texts": texts})


def plain(stored: Any, sql_type: str, first: tuple[Any, str], last: tuple[Any, str], extension: str = "") -> None:
    """A column of two values, each with its text, and a NULL between them."""
    add(
        extension or str(stored),
        pa.array([first[0], None, last[0]], stored),
        sql_type,
        [first[1], None, last[1]],
        extension,
    )


def number(value: int | str) -> tuple[Any, str]:
    return (Decimal(value) if isinstance(value, str) else value), str(value)


def scalars() -> None:
    add("null", pa.nulls(3), "void", [None] * 3)
    plain(pa.bool_(), "boolean", (True, "true"), (False, "false"))
    for bits, name in {8: "tinyint", 16: "smallint", 32: "int", 64: "bigint"}.items():
        plain(getattr(pa, f"int{bits}")(), name, number(-(2 ** (bits - 1))), number(2 ** (bits - 1) - 1))
        plain(getattr(pa, f"uint{bits}")(), "u" + name, number(0), number(2**bits - 1))
    plain(pa.float16(), "float", (1.5, "1.5"), (-65504.0, "-65504"))
    plain(pa.float32(), "float", (0.1, "0.1"), (float("inf"), "Infinity"))
    plain(pa.float64(), "double", (0.1, "0.1"), (float("nan"), "NaN"))
    plain(pa.decimal32(9, 3), "decimal(9,3)", number("-0.050"), number("999999.999"))
    plain(pa.decimal64(18, 2), "decimal(18,2)", number("-1.50"), number("9" * 16 + ".99"))
    plain(pa.decimal128(10, 2), "decimal(10,2)", number("-1.50"), number("99999999.99"))
    plain(pa.decimal128(38, 1), "decimal(38,1)", number("-" + "9" * 37 + ".9"), number("0.1"))
    plain(pa.decimal128(3, -2), "decimal(5,0)", number("-99900"), number("100"))
    plain(pa.decimal256(20, 0), "decimal(20,0)", number("-" + "9" * 20), number("7"))
    plain(pa.decimal256(76, 6), "decimal(76,6)", number("-" + "9" * 70 + ".999999"), number("0.000001"))
    for stored in pa.string(), pa.large_string(), pa.string_view():
        plain(stored, "string", ("é", "é"), (LONG, LONG))
    for stored in pa.binary(), pa.large_binary(), pa.binary_view():
        plain(stored, "binary", (b"", ""), (b"\xff" * 13, "ff" * 13))
    plain(pa.binary(2), "binary", (b"\0\1", "0001"), (b"ab", "6162"))


def times() -> None:
    plain(pa.date32(), "date", (-1, "1969-12-31"), (19723, "2024-01-01"))
    plain(pa.date64(), "date", (-86400000, "1969-12-31"), (19723 * 86400000, "2024-01-01"))
    for unit, digits, suffix in ("s", 0, "(3)"), ("ms", 3, "(3)"), ("us", 6, ""), ("ns", 9, "(9)"):
        second, nines = 10**digits, "." * (digits > 0) + "9" * digits
        plain(
            (pa.time32 if digits < 6 else pa.time64)(unit),
            "time",
            (0, "00:00:00"),
            (86400 * second - 1, "23:59:59" + nines),
        )
        for zone, name, z in (None, "timestamp_ntz", ""), ("Asia/Tokyo", "timestamp", "Z"):
            plain(
                pa.timestamp(unit, zone),
                name + suffix,
                (-1, f"1969-12-31T23:59:59{nines}{z}"),
                (1700000000 * second, f"2023-11-14T22:13:20{z}"),
            )
        plain(pa.duration(unit), "interval", (-90 * second, "PT-1M-30S"), (90000 * second, "P1DT1H"))
    plain(pa.month_day_nano_interval(), "interval", ((14, 3, 500000000), "P1Y2M3DT0.5S"), ((0, -1, 0), "P-1D"))


def nested() -> None:
    for kind in pa.list_, pa.large_list, pa.list_view, pa.large_list_view:
        plain(kind(pa.int32()), "array<int>", ([1, None], "[1,null]"), ([], "[]"))
    add(
        "backwards",
        pa.ListViewArray.from_arrays([2, 0, 0], [1, 3, 1], [1, 2, 3]),
        "array<bigint>",
        ["[3]", "[1,2,3]", "[1]"],
    )
    plain(pa.list_(pa.int8(), 2), "array<tinyint>", ([1, 2], "[1,2]"), ([None, -3], "[null,-3]"))
    plain(
        pa.map_(pa.string(), pa.bool_()),
        "map<string,boolean>",
        ([("a", True), ("b", None)], '{"a":true,"b":null}'),
        ([], "{}"),
    )
    points = pa.StructArray.from_arrays(
        [pa.array([1, 99, None], POINT[0].type), pa.array([[LONG], ["hidden"], None], POINT[1].type)],
        fields=list(POINT),
        mask=pa.array([False, True, False]),
    )
    add(
        "point",
        points,
        "struct<x:int,tags:array<string>>",
        [f'{{"x":1,"tags":["{LONG}"]}}', None, '{"x":null,"tags":null}'],
    )
    ids, either = pa.array([7, 7, 3], pa.int8()), ['{"n":1,"s":null}', None, '{"n":null,"s":"c"}']
    add(
        "sparse",
        pa.UnionArray.from_sparse(ids, [pa.array([1, None, 3]), pa.array(list("abc"))], ["n", "s"], [7, 3]),
        "struct<n:bigint,s:string>",
        [*either],
    )
    dense = pa.UnionArray.from_dense(
        ids, pa.array([0, 1, 0], pa.int32()), [pa.array([1, None]), pa.array(["c"])], ["n", "s"], [7, 3]
    )
    add("dense", dense, "struct<n:bigint,s:string>", [*either])
    add(
        "runs",
        pa.RunEndEncodedArray.from_arrays(pa.array([2, 3], pa.int16()), pa.array([LONG, None])),
        "string",
        [LONG, LONG, None],
    )
    add(
        "coded",
        pa.DictionaryArray.from_arrays(pa.array([200, None, 0], pa.uint8()), [None, *map(str, range(1, 201))]),
        "string",
        ["200", None, None],
    )
    plain(
        pa.list_(pa.dictionary(pa.int32(), pa.string())),
        "array<string>",
        (["a", None, "a"], '["a",null,"a"]'),
        (["b"], '["b"]'),
    )


def extensions() -> None:
    plain(pa.binary(16), "uuid", (uuid.UUID(ID).bytes, ID), (bytes(16), str(uuid.UUID(int=0))), "arrow.uuid")
    plain(pa.int8(), "boolean", (-2, "true"), (0, "false"), "arrow.bool8")
    plain(
        pa.binary(),
        "geometry",
        (struct.pack("<BIdd", 1, 1, 1, 2), "POINT (1 2)"),
        (struct.pack("<BII", 1, 2, 0), "LINESTRING EMPTY"),
        "geoarrow.wkb",
    )
    variant = pa.struct([("metadata", pa.binary()), ("value", pa.binary())])
    plain(
        variant, "variant", ((b"\1\0\0", b"\x0c\x2a"), "42"), ((b"\1\0\0", b"\x09hi"), '"hi"'), "arrow.parquet.variant"
    )
    plain(pa.int32(), "int", number(1), number(2), "example.unknown")


def write(name: str, batches: list[Any], **options: Any) -> None:
    new = ipc.new_stream if name.endswith(".arrows") else ipc.new_file
    with new(HERE / name, batches[0].schema, options=ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)


def main() -> None:
    for some in scalars, times, nested, extensions:
        some()
    (HERE / "types.json").write_text(
        "[\n" + ",\n".join(json.dumps(column, ensure_ascii=False) for column in expected) + "\n]\n"
    )
    batch = pa.record_batch(arrays, pa.schema(fields))
    write("types.arrow", [batch.slice(0, 1), batch.slice(1, 0), batch.slice(1)])
    write("types-zstd.arrows", [batch], compression="zstd")
    write("types-legacy.arrows", [batch], use_legacy_format=True)
    feather.write_feather(pa.table(batch), HERE / "types-lz4.feather", compression="lz4")

    def coded(codes: list[int], entries: str) -> Any:
        return pa.record_batch({"c": pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), list(entries))})

    growing = [coded([1, 0], "ab"), coded([2, 0], "abc")]
    write("deltas.arrow", growing, emit_dictionary_deltas=True)
    write("replaced.arrows", [*growing, coded([0, 1], "xy")], emit_dictionary_deltas=True)

    rows = range(10000)
    long = {
        "n": [None if n % 7 == 0 else n % 100 for n in rows],
        "words": [["w"] * (n % 3) for n in rows],
        "runs": [n // 3000 for n in rows],
    }
    table = pa.table(long)
    write(
        "long.arrow",
        table.set_column(2, "runs", compute.run_end_encode(table["runs"])).to_batches(),
        compression="zstd",
    )

    frame = pl.DataFrame({"id": [1, None], "text": [LONG, "a"], "kind": pl.Series(["x", "y"], dtype=pl.Categorical)})
    frame.write_ipc(HERE / "polars.arrow", compression="lz4")
    feather.write_feather(pa.table({"id": [1]}), HERE / "old.feather", version=1)


main()
