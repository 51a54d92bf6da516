"""Random tables. A column is a pool of values, an order in which rows draw from it, and a pattern of NULLs."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Random = np.random.Generator
T = TypeVar("T")

UNITS = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
WORDS = ["", "a", "lake", "glass", "50%", "_", "it's", "\\", "żółć", "湖", "😀", "\U0010ffff", "https://example.com/a/"]
VARIANT = pa.struct([pa.field("metadata", pa.binary(), nullable=False), pa.field("value", pa.binary(), nullable=False)])
VARIANT_FIELD = {"ARROW:extension:name": "arrow.parquet.variant", "ARROW:extension:metadata": ""}

PLAIN = [
    pa.bool_(),
    *(pa.type_for_alias(f"{sign}int{bits}") for sign in ("", "u") for bits in (8, 16, 32, 64)),
    *(pa.float16(), pa.float32(), pa.float64(), pa.string(), pa.binary()),
    *(pa.decimal128(*shape) for shape in [(2, 1), (9, 2), (18, 0), (28, 4), (38, 10)]),
    *(pa.decimal256(76, 20), pa.date32(), pa.date64()),
    *(pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns")),
    *(pa.timestamp(unit, zone) for unit in UNITS for zone in (None, "UTC")),
]
COMMON = [pa.int32(), pa.int64(), pa.float32(), pa.float64(), pa.string(), pa.string()]


def pick(rng: Random, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def nested_types(rng: Random, depth: int = 1) -> list[pa.DataType]:
    def inner() -> pa.DataType:
        return pick(rng, nested_types(rng, depth - 1) if depth and rng.random() < 0.3 else PLAIN + COMMON)

    key = pick(rng, [pa.string(), pa.int32()])
    return [pa.list_(inner()), pa.list_(inner(), 3), pa.struct({"a": inner(), "b": inner()}), pa.map_(key, inner())]


def integers(rng: Random, count: int, low: int, high: int) -> Any:
    """Between two inclusive limits, as int64 or uint64."""
    kind = np.uint64 if high >= 2**63 else np.int64
    anywhere = rng.integers(low, high, count, kind, endpoint=True)
    span = min(2 ** int(rng.integers(1, 62)), (high - low) // 2)
    start = pick(rng, [low, high - span, max(low, 0), max(low, -span // 2), min(int(anywhere[0]), high - span)])
    near = rng.integers(start, min(start + span, high), count, kind, endpoint=True)
    step = pick(rng, [1, 7, 1000])
    match pick(rng, ["anywhere", "near", "near", "outliers", "limits", "steps", "multiples"]):
        case "anywhere":
            return anywhere
        case "outliers":
            return np.where(rng.random(count) < 0.02, anywhere, near)
        case "limits":
            return np.where(rng.random(count) < 0.1, rng.choice(np.array([low, high], kind), count), near)
        case "steps" if start + count * step <= high:
            return np.arange(count, dtype=kind) * kind(step) + kind(start)
        case "multiples" if step < high:
            return np.maximum(near - near % kind(step), kind(low))
    return near


def floats(rng: Random, count: int, kind: Any) -> Any:
    odd = rng.choice([np.nan, np.inf, -np.inf, 0.0, -0.0, np.pi, 5e-324, 1e-40, 1e30], count)
    values: Any = pick(
        rng,
        [
            rng.normal(size=count) * 10.0 ** rng.integers(-9, 9),
            rng.integers(-(10**5), 10**5, count) / 10 ** rng.integers(0, 6),
            rng.integers(0, 50, count) / 100,
            rng.normal(size=count).astype(np.float32),
        ],
    )
    with np.errstate(over="ignore"):
        return np.where(rng.random(count) < pick(rng, [0, 0, 0.01, 0.6]), odd, values).astype(kind)


def decimals(rng: Random, count: int, kind: pa.DataType) -> pa.Array:
    limit = 10 ** min(kind.precision, 18) - 1
    low = integers(rng, count, -limit, limit)
    words = np.stack([low] + [low >> 63] * (kind.byte_width // 8 - 1), axis=1)
    top = (kind.precision * 332 // 100 - 1) // 64  # the highest word that the precision reaches
    if top and rng.random() < 0.5:
        words[:, :top] = rng.integers(-(2**63), 2**63, (count, top))
        most = 10**kind.precision // 2 ** (64 * top) - 2
        words[:, top] = rng.integers(-most, most, count)
        words[:, top + 1 :] = words[:, top : top + 1] >> 63
    return pa.Array.from_buffers(kind, count, [None, pa.py_buffer(words)])


def strings(rng: Random, count: int) -> pa.Array:
    parts = [pa.array(WORDS).take(rng.integers(0, len(WORDS), count)) for _ in range(pick(rng, [1, 3, 8]))]
    if rng.random() < 0.7:
        parts.insert(pick(rng, [0, len(parts)]), pa.array(integers(rng, count, 0, 10**12)).cast(pa.string()))
    prefix = pick(rng, ["", "", "", "long " * 13, "湖" * 22, "\U0010ffff" * 17])
    return pc.binary_join_element_wise(prefix, *parts, pick(rng, ["", " "]) if not prefix else "")


def temporal(rng: Random, count: int, kind: pa.DataType) -> pa.Array:
    first, last = -719_162, 2_932_890  # the years 1 to 9999, in days
    if pa.types.is_date(kind):
        return pa.array(integers(rng, count, first, last).astype(np.int32)).cast(pa.date32()).cast(kind)
    day = 86_400 * UNITS[kind.unit]
    if pa.types.is_time(kind):
        return pa.array(integers(rng, count, 0, day - 1).astype(f"int{kind.bit_width}")).cast(kind)
    ticks = integers(rng, count, max(first * day, -(2**62)), min(last * day, 2**62))
    return pa.array(ticks - ticks % pick(rng, [1, UNITS[kind.unit], day])).cast(kind)


def pool(rng: Random, count: int, kind: pa.DataType) -> pa.Array:
    if kind == VARIANT:
        texts = [text.encode()[:63] for text in WORDS]
        values = [b"\0", b"\x04", b"\x0c\x07", *(bytes([len(text) << 2 | 1]) + text for text in texts)]
        rows = pa.array([{"metadata": b"\x01\0\0", "value": value} for value in values], kind)
        return rows.take(rng.integers(0, len(rows), count))
    if kind == pa.uuid():
        return pa.Array.from_buffers(kind, count, [None, pa.py_buffer(rng.bytes(16 * count))])
    if pa.types.is_struct(kind):
        return pa.StructArray.from_arrays([column(rng, count, field.type) for field in kind], fields=list(kind))
    if pa.types.is_fixed_size_list(kind):
        return pa.FixedSizeListArray.from_arrays(column(rng, count * kind.list_size, kind.value_type), type=kind)
    if pa.types.is_nested(kind):
        sizes = rng.integers(0, pick(rng, [1, 2, 5]), count)
        offsets = np.concatenate([[0], sizes.cumsum()]).astype(np.int32)
        if pa.types.is_list(kind):
            return pa.ListArray.from_arrays(offsets, column(rng, int(offsets[-1]), kind.value_type))
        keys = pa.array(np.arange(offsets[-1]) % 50).cast(kind.key_type)
        return pa.MapArray.from_arrays(offsets, keys, column(rng, len(keys), kind.item_type))
    if pa.types.is_integer(kind):
        limits = np.iinfo(str(kind))
        return pa.array(integers(rng, count, limits.min, limits.max)).cast(kind)
    if pa.types.is_floating(kind):
        return pa.array(floats(rng, count, f"float{kind.bit_width}"))
    if pa.types.is_decimal(kind):
        return decimals(rng, count, kind)
    if pa.types.is_temporal(kind):
        return temporal(rng, count, kind)
    if kind == pa.bool_():
        return pa.array(rng.random(count) < pick(rng, [0.5, 0.01, 0.99]))
    if kind == pa.binary():
        return pc.binary_join_element_wise(
            pick(rng, [b"", b"\xff" * 65]), strings(rng, count).cast(kind), b"\xff\0", b""
        )
    return pa.nulls(count) if kind == pa.null() else strings(rng, count)


def runs(rng: Random, rows: int, limit: int) -> Any:
    """Numbers below a limit, in runs."""
    starts = rng.random(rows) < 1 / pick(rng, [5, 60, 5000])
    return rng.integers(0, limit, rows + 1)[starts.cumsum()]


def column(rng: Random, rows: int, kind: pa.DataType) -> pa.Array:
    count = max(min(pick(rng, [1, 3, 200, rows // 5, rows, rows, rows]), rows), 1)
    values, row = pool(rng, count, kind), np.arange(rows)
    if kind in PLAIN and kind != pa.float16() and rng.random() < 0.35:
        values = values.sort()
    anywhere = rng.integers(0, count, rows)
    in_order = row * count // max(rows, 1)
    mostly_one = np.where(rng.random(rows) < 0.02, anywhere, 0)
    changing = np.where(row < rows // 3, anywhere % 2, anywhere)
    indexes = pick(rng, [anywhere, anywhere, in_order, in_order, runs(rng, rows, count), mostly_one, changing])
    some = rng.random(rows) < pick(rng, [0.001, 0.1, 0.1, 0.5, 0.98, 1])
    return values.take(
        pa.array(indexes, mask=pick(rng, [None, None, None, some, some, runs(rng, rows, 3) == 0, row < rows // 2]))
    )


def table(rng: Random, rows: int, columns: int | None) -> pa.Table:
    """A column of row numbers, and then some others, or else one of every type."""
    kinds = [*PLAIN, *COMMON, *nested_types(rng), pa.null(), pa.uuid(), VARIANT]
    fields, arrays = [pa.field("row_number", pa.int64())], [pa.array(np.arange(rows))]
    for index in range(columns or len(kinds)):
        kind = pick(rng, pick(rng, [kinds, COMMON])) if columns else kinds[index]
        arrays.append(column(rng, rows, kind))
        nullable = arrays[-1].null_count > 0 or kind == pa.null() or rng.random() < 0.5
        fields.append(pa.field(f"c{index}", kind, nullable, VARIANT_FIELD if kind == VARIANT else None))
    return pa.table(arrays, schema=pa.schema(fields))


def beyond_the_calendar() -> pa.Table:
    """Dates that vortex-data reads but cannot take as statistics, and so does not write. Only one zone has them."""
    days = np.arange(20_000, dtype=np.int32)
    days[-2:] = 2_932_896, -5_000_000  # the first is 9999-12-31
    instants = pa.array(days.astype(np.int64) * 86_400_000_000 + 86_399_999_999, pa.timestamp("us", "UTC"))
    return pa.table({"row_number": np.arange(len(days)), "day": pa.array(days, pa.date32()), "instant": instants})
