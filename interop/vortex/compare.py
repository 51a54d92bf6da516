"""Compares Arrow tables exactly, across the types that Lakeglass merges."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def engine_type(kind: pa.DataType) -> pa.DataType:
    """One type for all that hold the same values in Lakeglass."""
    if isinstance(kind, pa.BaseExtensionType):
        return kind if kind == pa.uuid() else engine_type(kind.storage_type)
    if pa.types.is_map(kind):
        return pa.map_(engine_type(kind.key_type), engine_type(kind.item_type))
    if pa.types.is_struct(kind):
        return pa.struct({field.name: engine_type(field.type) for field in kind})
    if pa.types.is_nested(kind):
        return pa.list_(engine_type(kind.value_type))
    if pa.types.is_time(kind):
        return pa.time64("ns")
    if pa.types.is_timestamp(kind) and kind.unit == "s":
        return pa.timestamp("ms", kind.tz)
    if pa.types.is_decimal(kind):
        return pa.decimal256(kind.precision, kind.scale)
    merged = {
        pa.float16(): pa.float32(),
        pa.date64(): pa.date32(),
        pa.string_view(): pa.string(),
        pa.binary_view(): pa.binary(),
    }
    return merged.get(kind, kind)


def equal(got: pa.Array, want: pa.Array) -> bool:
    """Tells the two zeros apart, and holds NaNs equal."""
    if not got.is_valid().equals(want.is_valid()):
        return False
    if got.null_count == len(got):
        return True
    got, want = (a.storage if isinstance(a, pa.ExtensionArray) else a for a in (got, want))
    if pa.types.is_struct(got.type):
        return all(map(equal, got.flatten(), want.flatten()))
    if pa.types.is_map(got.type):
        got, want = (a.cast(pa.list_(pa.struct([a.type.key_field, a.type.item_field]))) for a in (got, want))
    if pa.types.is_nested(got.type):
        lengths = [pc.list_value_length(a).cast(pa.int64()) for a in (got, want)]
        return bool(lengths[0].equals(lengths[1])) and equal(got.flatten(), want.flatten())
    got, want = (a.cast(engine_type(a.type)) for a in (got, want))
    if pa.types.is_floating(got.type):
        x, y = (a.fill_null(0).to_numpy() for a in (got, want))
        return bool(((x == y) & (np.signbit(x) == np.signbit(y)) | np.isnan(x) & np.isnan(y)).all())
    return bool(got.equals(want))


def differences(got: pa.Table, want: pa.Table) -> list[str]:
    if got.column_names != want.column_names or len(got) != len(want):
        return [f"{len(got)} rows of {got.column_names}, want {len(want)}"]
    found = []
    for field in want.schema:
        if engine_type(got[field.name].type) != engine_type(field.type):
            found.append(f"{field.name} is {got[field.name].type}, want {field.type}")
        elif len(want) and not equal(got[field.name].combine_chunks(), want[field.name].combine_chunks()):
            found.append(f"{field.name} ({field.type}) has other values")
    return found
