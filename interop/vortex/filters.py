"""Random filters, each as SQL, as the rows that it keeps, and as an expression of vortex-data."""

import math
import operator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import vortex

from interop.vortex.compare import engine_type
from interop.vortex.tables import PLAIN, Random, pick

OPERATORS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Filter(NamedTuple):
    sql: str
    keeps: Any  # a bool for each row
    expression: vortex.expr.Expr


def literal(value: pa.Scalar) -> str:
    kind = value.type
    if pa.types.is_floating(kind):
        number = float(value.as_py())
        text = repr(number) if math.isfinite(number) else str(number).replace("inf", "Infinity").replace("nan", "NaN")
        return f"CAST('{text}' AS {'DOUBLE' if kind.bit_width == 64 else 'FLOAT'})"
    if kind == pa.binary():
        return f"X'{value.as_py().hex()}'"
    if kind == pa.string():
        return "'" + str(value.as_py()).replace("\\", "\\\\").replace("'", "\\'") + "'"
    if pa.types.is_decimal(kind):
        return f"{value.as_py():f}"
    text = str(value.cast(pa.string()).as_py())
    if pa.types.is_timestamp(kind):
        return f"{'TIMESTAMP' if kind.tz else 'TIMESTAMP_NTZ'} '{text}'"
    if pa.types.is_temporal(kind):
        return f"{'DATE' if pa.types.is_date(kind) else 'TIME'} '{text}'"
    return text


def ranks(values: pa.Array) -> Any:
    """Numbers that compare as SQL compares the values: the zeros are equal, and NaN is largest."""
    if pa.types.is_floating(values.type):
        return np.unique(values.cast(pa.float64()).fill_null(0).to_numpy(), return_inverse=True)[1]
    return pc.rank(values, tiebreaker="dense").to_numpy()


def simple(rng: Random, table: pa.Table, name: str) -> Filter:
    values, column = table[name].combine_chunks(), vortex.expr.column(name)
    valid = values.is_valid().to_numpy(zero_copy_only=False)
    if values.type not in PLAIN or not valid.any() or rng.random() < 0.15:
        is_null = Filter(f"{name} IS NULL", ~valid, vortex.expr.is_null(column))
        return pick(rng, [is_null, Filter(f"{name} IS NOT NULL", valid, vortex.expr.is_not_null(column))])

    # The extremes are where statistics go wrong.
    order, rows = ranks(values), np.flatnonzero(valid)
    row = int(pick(rng, [rng.choice(rows), rng.choice(rows), rows[order[rows].argmin()], rows[order[rows].argmax()]]))
    if values.type == pa.string() and rng.random() < 0.3:
        prefix = values[row].as_py()[: rng.integers(1, 70)]
        pattern = prefix.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_") + "%"
        keeps = pc.starts_with(values, prefix).fill_null(False).to_numpy(zero_copy_only=False)
        return Filter(f"{name} LIKE {literal(pa.scalar(pattern))}", keeps, vortex.expr.like(column, pattern))
    sign = pick(rng, ["=", *OPERATORS])
    scalar = vortex.array(values.slice(row, 1).cast(engine_type(values.type))).scalar_at(0)
    expression = OPERATORS[sign](column, vortex.expr.literal(scalar.dtype, scalar))
    return Filter(f"{name} {sign} {literal(values[row])}", valid & OPERATORS[sign](order, order[row]), expression)


def random_filter(rng: Random, table: pa.Table) -> Filter:
    names = table.column_names
    first = simple(rng, table, pick(rng, names))
    if rng.random() < 0.6:
        return first
    second = simple(rng, table, pick(rng, names))
    word, both = pick(rng, [("AND", operator.and_), ("AND", operator.and_), ("OR", operator.or_)])
    return Filter(
        f"{first.sql} {word} {second.sql}", both(first.keeps, second.keeps), both(first.expression, second.expression)
    )
