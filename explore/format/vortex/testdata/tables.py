"""The fixtures' rows. Each column's shape draws one encoding from the writer, which it is named after."""

import struct
import uuid
from collections.abc import Mapping
from decimal import Decimal, getcontext
from typing import Any

import numpy as np
import pyarrow as pa

# Just short of whole FastLanes blocks, since padding would make packing lose.
ROWS, BLOCK = 3000, 1020
FEW = 40
WORDS = [
    "lake",
    "glass",
    "table",
    "river",
    "stone",
    "cloud",
    "amber",
    "north",
    "quiet",
    "paper",
    "żółć",
    "湖",
    "under",
    "over",
    "seven",
]
POINTS = [{"x": n, "label": WORDS[n % 5] if n % 7 else None} for n in range(300)]
VARIANT = {"ARROW:extension:name": "arrow.parquet.variant", "ARROW:extension:metadata": ""}

getcontext().prec = 100


def twice(columns: Mapping[str, Any]) -> pa.Table:
    """Each column as it is, declared not nullable, and then with NULLs."""
    arrays, fields = [], []
    for name, values in columns.items():
        array = values if isinstance(values, pa.Array) else pa.array(values)
        rows = np.arange(len(array))
        holes = rows // 100 % 5 == 1 if "run" in name or "rle" in name else rows % 11 == 3
        arrays += [array, array.take(pa.array(rows, mask=holes))]
        fields += [pa.field(name, array.type, nullable=False), pa.field(name + "_nulls", array.type)]
    return pa.Table.from_arrays(arrays, schema=pa.schema(fields))


def runs(rng: np.random.Generator, values: Any, longest: int) -> Any:
    return np.repeat(values, rng.integers(longest // 2, longest + 1, len(values)))[:ROWS]


def sprinkle(rng: np.random.Generator, common: Any, rare: Any, share: float) -> Any:
    return np.where(rng.random(ROWS) < share, rare, common)


def mostly_null(values: Any) -> pa.Array:
    return pa.array(values, mask=np.arange(ROWS) % 97 != 5)


def phrases(rng: np.random.Generator, count: int, words: int) -> list[str]:
    return [" ".join(rng.choice(WORDS, rng.integers(1, words + 1))) for _ in range(count)]


def plain(rng: np.random.Generator) -> pa.Table:
    columns: dict[str, Any] = {"bool": rng.random(FEW) < 0.5}
    for kind in ("uint8", "uint16", "uint32", "uint64", "int8", "int16", "int32", "int64"):
        limits = np.iinfo(kind)
        columns[kind] = rng.integers(limits.min, limits.max, FEW, np.dtype(kind))
        columns[kind][:2] = limits.min, limits.max
    for kind in ("float16", "float32", "float64"):
        columns[kind] = np.concatenate([[np.nan, -0.0, np.inf, 0, -np.inf, 6e-8], rng.normal(size=FEW - 6)]).astype(
            kind
        )
    columns["utf8"] = ["", "twelve bytes", "thirteen byte", *phrases(rng, FEW - 3, 4)]
    columns["binary"] = [rng.bytes(size) for size in range(FEW)]
    return twice(columns).append_column("null", pa.nulls(FEW))


def integers(rng: np.random.Generator) -> pa.Table:
    table = twice(
        {
            "constant": np.full(ROWS, -7),
            "sequence": np.arange(ROWS) * -3 + 1000,
            "sequence_u64": np.arange(ROWS, dtype=np.uint64) + np.uint64(2**63),
            "bitpacked_u8": rng.integers(0, 8, ROWS, np.uint8),
            "bitpacked_i16": rng.integers(0, 32, ROWS, np.int16),
            "bitpacked_u32": rng.integers(0, 512, ROWS, np.uint32),
            "bitpacked_patched": sprinkle(rng, rng.integers(0, 128, ROWS), rng.integers(0, 2**50, ROWS), 0.02),
            "for": rng.integers(0, 64, ROWS) + 10**15,
            "for_i8": rng.integers(-100, -92, ROWS, np.int8),
            "zigzag": sprinkle(rng, rng.integers(-60, 60, ROWS), rng.integers(-(2**30), 2**30, ROWS), 0.02),
            "sparse": sprinkle(rng, 42, rng.integers(-(2**40), 2**40, ROWS), 0.02),
            "runend": runs(rng, rng.integers(-(2**40), 2**40, 90), 120),
            "rle": runs(rng, rng.integers(0, 2**20, ROWS, np.int32), 6),
            "dict": rng.choice(rng.integers(-(2**62), 2**62, 7), ROWS),
            "bool_runs": runs(rng, np.arange(90) % 2 == 0, 120),
            "bool_constant": np.full(ROWS, True),
        }
    )
    table = table.append_column("mostly_null", mostly_null(rng.integers(0, 2**40, ROWS)))
    return table.append_column("all_null", pa.nulls(ROWS, pa.int32()))


def floats(rng: np.random.Generator) -> pa.Table:
    odd = rng.choice([np.nan, -0.0, np.inf, np.pi, 1e300], ROWS)
    table = twice(
        {
            "constant": np.full(ROWS, -0.0),
            "alp": rng.integers(-500, 500, ROWS) / 100,
            "alp_f32": (rng.integers(0, 1000, ROWS) / 10).astype(np.float32),
            "alp_patched": sprinkle(rng, rng.integers(0, 1000, ROWS) / 100, odd, 0.02),
            "runend": runs(rng, rng.normal(size=90), 120),
            "rle": runs(rng, rng.normal(size=ROWS), 12),
            "dict": rng.choice([np.nan, -0.0, 0.0, np.pi, -np.e], ROWS),
            "dict_f16": rng.choice(np.array([0.1, -2.5, 65504], np.float16), ROWS),
        }
    )
    return table.append_column("mostly_null", mostly_null(rng.normal(size=ROWS)))


def reals(rng: np.random.Generator) -> pa.Table:
    values = 1 + rng.random(BLOCK)
    patched = np.where(rng.random(BLOCK) < 0.02, values * 10.0 ** rng.integers(-30, 30, BLOCK), values)
    return twice({"alprd": patched, "alprd_f32": (rng.normal(size=BLOCK) / 3e20).astype(np.float32)})


def strings(rng: np.random.Generator) -> pa.Table:
    table = twice(
        {
            "constant": ["the same on every row"] * ROWS,
            "dict": rng.choice(["", *WORDS[:6], "more than twelve bytes"], ROWS),
            "runs": runs(rng, phrases(rng, 90, 3), 120),
        }
    )
    return table.append_column("mostly_null", mostly_null(phrases(rng, ROWS, 3)))


def text(rng: np.random.Generator) -> pa.Table:
    rows = 300
    urls = [f"https://example.com/{rng.choice(WORDS)}/catalogue/items?page={n}&order=ascending" for n in range(rows)]
    short = [
        f"{phrase}{chr(rng.integers(33, 900))}" if n % 50 else "" for n, phrase in enumerate(phrases(rng, rows, 2))
    ]
    codes = [bytes([255, n]) * 7 for n in rng.integers(0, 4, rows)]
    return twice(
        {
            "dict_binary": codes,
            "urls": urls,
            "short": short,
            "bytes": [b"\xff\0" + struct.pack(">H", n) * 2 for n in range(rows)],
        }
    )


def tokens(rng: np.random.Generator) -> pa.Table:
    pieces = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyzé%_"), 14)) for _ in range(24)]
    return twice({"onpair": ["".join(rng.choice(pieces, rng.integers(3, 7))) if n % 90 else "" for n in range(BLOCK)]})


def times(rng: np.random.Generator) -> pa.Table:
    days, seconds = rng.integers(-30000, 30000, FEW), rng.integers(0, 86400, FEW)
    columns = {"date": pa.array(days.astype(np.int32), pa.date32()), "date_ms": pa.array(days * 86400000, pa.date64())}
    for unit, ticks in {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}.items():
        time = seconds * ticks + rng.integers(0, ticks, FEW)
        narrow = ticks < 10**6
        columns[f"time_{unit}"] = (
            pa.array(time.astype(np.int32), pa.time32(unit)) if narrow else pa.array(time, pa.time64(unit))
        )
        columns[f"timestamp_{unit}"] = pa.array(days * 86400 * ticks + time, pa.timestamp(unit))
    return twice(columns)


def instants(rng: np.random.Generator) -> pa.Table:
    zones = {"s": "UTC", "ms": "Asia/Kolkata", "us": "Asia/Tokyo", "ns": "UTC"}
    return twice(
        {unit: pa.array(rng.integers(-(2**32), 2**32, FEW), pa.timestamp(unit, zones[unit])) for unit in zones}
    )


def datetimeparts(rng: np.random.Generator) -> pa.Table:
    seconds = rng.integers(-60, 60, BLOCK) * 86400 + rng.integers(0, 16, BLOCK)
    return twice(
        {
            "ms": pa.array(seconds * 1000, pa.timestamp("ms")),
            "us": pa.array((seconds + 20000 * 86400) * 10**6 + rng.integers(0, 4, BLOCK), pa.timestamp("us")),
            "ns": pa.array(seconds * 10**9 + rng.integers(0, 4, BLOCK), pa.timestamp("ns")),
        }
    )


def decimal_columns(rng: np.random.Generator, kinds: list[pa.DataType]) -> pa.Table:
    """Every type at its limits, then the last with values that fit a byte, and with one value."""
    columns = {}
    for kind in kinds:
        limit = 10**kind.precision - 1
        unscaled = [limit, -limit, 0] + [int.from_bytes(rng.bytes(32)) % (2 * limit) - limit for _ in range(FEW - 3)]
        columns[f"d{kind.precision}"] = pa.array([Decimal(n).scaleb(-kind.scale) for n in unscaled], kind)
    columns["small"] = pa.array([Decimal(int(n)).scaleb(-kind.scale) for n in rng.integers(-99, 99, FEW)], kind)
    columns["constant"] = pa.array([Decimal("-1e25")] * FEW, kind)
    return twice(columns)


def decimals(rng: np.random.Generator) -> pa.Table:
    shapes = [(2, 1), (4, 4), (5, -2), (9, 2), (18, 0), (19, 3), (38, 10)]
    return decimal_columns(rng, [pa.decimal128(*shape) for shape in shapes])


def wide_decimals(rng: np.random.Generator) -> pa.Table:
    return decimal_columns(rng, [pa.decimal256(39, 0), pa.decimal256(76, 20)])


def some(rng: np.random.Generator, values: list[Any]) -> list[Any]:
    """Up to three of the values, or NULLs."""
    return [[*values, None][n] for n in rng.integers(0, len(values) + 1, rng.integers(0, 4))]


def lists(rng: np.random.Generator) -> pa.Table:
    rows = range(len(POINTS))
    return twice(
        {
            "list": [some(rng, [1, 2, 300]) for _ in rows],
            "list_of_text": [some(rng, WORDS) for _ in rows],
            "list_of_lists": [some(rng, [[], [1.5, None], [2.5]]) for _ in rows],
            "list_of_structs": [some(rng, POINTS[:9]) for _ in rows],
            "empty_lists": pa.array([[] for _ in rows], pa.list_(pa.int32())),
        }
    )


def structs(rng: np.random.Generator) -> pa.Table:
    deep = [{"point": point if n % 4 else None, "tags": some(rng, WORDS)} for n, point in enumerate(POINTS)]
    return twice({"struct": POINTS, "deep": deep})


def struct_without_validity(_: np.random.Generator) -> pa.Table:
    """Early releases give a nullable struct's layout no validity child."""
    return pa.table({"struct": POINTS})


def list_kinds(rng: np.random.Generator) -> pa.Table:
    offsets, sizes = rng.integers(0, 20, 300, np.int32), rng.integers(0, 4, 300, np.int32)
    return twice(
        {
            "fixed": pa.FixedSizeListArray.from_arrays(pa.array(rng.integers(0, 99, 900, np.int16)), 3),
            "fixed_of_text": pa.FixedSizeListArray.from_arrays(pa.array([*WORDS[:5], None] * 100), 2),
            "listview": pa.ListViewArray.from_arrays(offsets, sizes, pa.array([None, *range(23)])),
        }
    )


def maps(rng: np.random.Generator) -> pa.Table:
    entries = [[(WORDS[key], value) for key, value in enumerate(some(rng, [1, 2, 3]))] for _ in range(300)]
    nested = [[(n, some(rng, WORDS))] for n in range(300)]
    return twice(
        {
            "map": pa.array(entries, pa.map_(pa.string(), pa.int32())),
            "map_of_lists": pa.array(nested, pa.map_(pa.int64(), pa.list_(pa.string()), keys_sorted=True)),
        }
    )


def extensions(rng: np.random.Generator) -> pa.Table:
    ids = [uuid.UUID(bytes=rng.bytes(16)).bytes for _ in range(FEW)]
    return twice({"uuid": pa.array(ids, pa.uuid()), "json": pa.array([f'{{"n":{n}}}' for n in range(FEW)], pa.json_())})


def variants(_: np.random.Generator) -> pa.Table:
    keys = b"\x11\x02\x00\x01\x02ab"  # the dictionary of "a" and "b"
    only_b = b"\x02\x01\x01\x00\x01\x04"  # {"b": true}
    kinds = [b"\x00", b"\x0c\x07", b"\x09hi", b"\x1c" + struct.pack("<d", 1.5), only_b, b"\x03\x01\x00\x02\x0c\x01"]
    head = [pa.field("metadata", pa.binary(), nullable=False), pa.field("value", pa.binary())]
    number = pa.struct([("value", pa.binary()), ("typed_value", pa.int64())])

    def column(typed: pa.DataType | None, rows: list[tuple[bytes | None, Any]]) -> pa.Array:
        fields = head if typed is None else [*head, pa.field("typed_value", typed)]
        values = [{"metadata": keys, "value": value, "typed_value": shredded} for value, shredded in rows]
        return pa.array(values * (60 // len(rows)), pa.struct(fields))

    table = twice(
        {
            "whole": column(None, [(kind, None) for kind in kinds]),
            "shredded": column(pa.int64(), [(None, 5), (kinds[2], None), (None, -(2**40))]),
            "shredded_object": column(
                pa.struct([pa.field("a", number, nullable=False)]),
                [
                    (None, {"a": {"typed_value": 1}}),
                    (only_b, {"a": {"typed_value": 2}}),
                    (None, {"a": {"value": kinds[2]}}),
                    (only_b, {"a": {}}),
                    (kinds[1], None),
                ],
            ),
            "shredded_list": column(
                pa.list_(pa.field("element", number, nullable=False)),
                [(None, [{"typed_value": 1}, {"value": kinds[2]}]), (None, []), (kinds[3], None)],
            ),
        }
    )
    return pa.Table.from_arrays(table.columns, schema=pa.schema([f.with_metadata(VARIANT) for f in table.schema]))


def statistics(_: np.random.Generator) -> pa.Table:
    """Values that bounds get wrong."""
    return twice(
        {
            "nan": [1.0, np.nan, -2.0, 5.0, 3.0],
            "all_nan": [np.nan] * 5,
            "negative_zero_max": [-1.0, -0.0, -2.0, -3.0, -0.0],
            "zero_min": [0.0, 1.0, 2.0, 3.0, 0.0],
            "long": ["a" * 70 + "1", "a" * 70 + "2", "m", "n", "z" * 70],
            "long_unicode": ["a" + "湖" * 30, "b", "c", "d", "\U0010ffff" * 20],
            "long_binary": [bytes(70), b"a", b"b", b"c", b"\xff" * 70],
            "sum_overflows": [2**63 - 1, 2**63 - 2, 1, 2, 3],
        }
    )


def ordered(_: np.random.Generator) -> pa.Table:
    """Several segments a column, in ascending order."""
    row = np.arange(400_000)
    return pa.table(
        {
            "id": row,
            "at": pa.array(1_700_000_000_000_000 + row // 5000 * 3_600_000_000, pa.timestamp("us")),
            "step": row // 1000 * 1_000_003,
            "price": np.where((row >= 250_000) & (row < 250_010), np.nan, row // 2000 / 4),
            "name": pa.array(np.char.mod("group %03d", row // 4000)),
            "late": pa.array(row // 3000, mask=row < 100_000),
        }
    )


def dictionaries(rng: np.random.Generator) -> pa.Table:
    """A start that asks for a dictionary, then more values than one holds."""
    codes = np.concatenate([np.arange(4), rng.integers(0, 4, 8188), np.arange(4, 70_000)])
    names = [f"{n:05} " + "long " * 200 for n in np.maximum(codes // 25, codes % 4 * (codes < 4))]
    return twice({"number": codes * 1_000_000_007, "name": names})


def root_number(rng: np.random.Generator) -> pa.Table:
    return pa.table({"value": pa.array(rng.integers(0, 99, 300), mask=np.arange(300) % 7 == 0)})


def root_list(rng: np.random.Generator) -> pa.Table:
    return pa.table({"value": [some(rng, WORDS) for _ in range(FEW)]})


def empty(_: np.random.Generator) -> pa.Table:
    return pa.schema({"id": pa.int64(), "name": pa.string(), "tags": pa.list_(pa.string())}).empty_table()
