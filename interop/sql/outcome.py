"""What an engine made of a statement, and whether two engines agree."""

import json
import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

# Each cell is the JSON of docs/values.md, or None for NULL.
Row = list[str | None]


class Outcome(NamedTuple):
    types: list[str]
    rows: list[Row]
    error: str = ""
    # Whether the engine accepted the statement, so that an error came from its values.
    planned: bool = True

    def __str__(self) -> str:
        return self.error or f"{shown(self.rows)} of {', '.join(self.types)}"


class Leeway(NamedTuple):
    """How far two floats may be apart. Floats of 32 bits always get a millionth."""

    relative: float
    absolute: float
    # Which of 0.0 and -0.0 stands for a group, or is the least, is an accident of order.
    signed_zeros: bool
    # For estimates: integers and decimals get the leeway too.
    all_numbers: bool = False


# Libraries round the last digit or two of a logarithm or a sine differently.
SCALAR = Leeway(1e-13, 0, signed_zeros=True)
# Spark rounds sums at every step, and we round once.
SUMMED = Leeway(1e-9, 1e-9, signed_zeros=False)

# Each kind of run-time error, as Spark's message and ours show it. The first that matches counts.
ERROR_KINDS = {
    "division by zero": (r"_BY_ZERO|/ by zero", r"by zero"),
    "many rows": (r"SCALAR_SUBQUERY_TOO_MANY_ROWS", r"more than one row"),
    "index": (
        r"INVALID_ARRAY_INDEX|INVALID_INDEX_OF_ZERO|VALUE.START",
        r"index is outside|count from 1|must count one of",
    ),
    "time zone": (r"INVALID_TIMEZONE", r"no time zone"),
    "day of the week": (r"ILLEGAL_DAY_OF_WEEK", r"no such day of the week"),
    "map key": (r"DUPLICATED_MAP_KEY|NULL_MAP_KEY", r"map's keys"),
    # One kind, since Spark calls '300' as a tinyint malformed, and NaN as an int an overflow.
    "no such value of the type": (
        r"(?i)OVERFLOW|OUT_OF_|CANNOT_PARSE|MALFORMED|_INVALID_INPUT|DateTime|INVALID_(VARIANT_C|FORMAT|FRAC|URL|UTF8)",
        r"overflow|out of range|not a valid|not valid|does not match|does not fit|there is no such",
    ),
}
NOT_ABOUT_VALUES = re.compile(r"(?i)internal.error|not supported|unsupported|deadline exceeded|the driver ended")


def error_kind(outcome: Outcome, side: int) -> str | None:
    """None for a refusal or a fault. An engine that folds constants may meet a known kind while it plans."""
    if NOT_ABOUT_VALUES.search(outcome.error):
        return None
    kinds = (kind for kind, patterns in ERROR_KINDS.items() if re.search(patterns[side], outcome.error))
    return next(kinds, "bad argument" if outcome.planned else None)


def disagreement(spark: Outcome, ours: Outcome, leeway: Leeway, ordered: bool = False) -> str | None:
    """Names the way in which two outcomes differ."""
    if spark.error and not error_kind(spark, 0):
        return "Spark refuses"
    if ours.error and not error_kind(ours, 1):
        return "we refuse"
    if spark.error and ours.error:
        return None if error_kind(spark, 0) == error_kind(ours, 1) else "other error"
    if spark.error or ours.error:
        return "only Spark fails" if spark.error else "only we fail"
    if spark.types != ours.types:
        return "other type"
    return "other value" if any(unmatched(spark, ours, leeway, ordered)) else None


def unmatched(spark: Outcome, ours: Outcome, leeway: Leeway, ordered: bool) -> tuple[list[Row], list[Row]]:
    """The rows that only Spark has, and those that only we have."""

    def same_row(a: Row, b: Row) -> bool:
        return a == b or all(same_cell(x, y, kind, leeway) for x, y, kind in zip(a, b, spark.types, strict=True))

    if ordered:
        alike = next((i for i, pair in enumerate(zip(spark.rows, ours.rows)) if not same_row(*pair)), None)
        start = min(len(spark.rows), len(ours.rows)) if alike is None else alike
        return spark.rows[start:], ours.rows[start:]
    missing, spare = [], sorted(ours.rows, key=str)
    for row in sorted(spark.rows, key=str):
        match = next((i for i, other in enumerate(spare) if same_row(row, other)), None)
        if match is None:
            missing.append(row)
        else:
            del spare[match]
    return missing, spare


def same_cell(a: str | None, b: str | None, kind: str, leeway: Leeway) -> bool:
    if a == b or a is None or b is None:
        return a == b
    if "float" in kind:
        leeway = leeway._replace(relative=max(leeway.relative, 1e-6))
    inexact = leeway.all_numbers or "float" in kind or "double" in kind

    def same(x: Any, y: Any) -> bool:
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            return type(x) is type(y) and len(x) == len(y) and all(map(same, x, y))
        if isinstance(x, Decimal) and isinstance(y, Decimal):
            if x == y == 0 and leeway.signed_zeros:
                return x.is_signed() == y.is_signed()
            return math.isclose(x, y, rel_tol=leeway.relative, abs_tol=leeway.absolute) if inexact else str(x) == str(y)
        if isinstance(x, str) and isinstance(y, str) and "interval" in kind:
            return x == y or span(x) is not None and span(x) == span(y)
        return type(x) is type(y) and bool(x == y)

    return same(parsed(a), parsed(b))


def parsed(cell: str) -> Any:
    return json.loads(cell, parse_float=Decimal, parse_int=Decimal, object_pairs_hook=tuple)


DURATION = re.compile(r"P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?")


def span(text: str) -> tuple[Decimal, Decimal] | None:
    """An interval's months and seconds. Spark's day-time intervals do not tell a day from 24 hours."""
    if not (match := DURATION.fullmatch(text)):
        return None
    years, months, days, hours, minutes, seconds = (Decimal(part or 0) for part in match.groups())
    return years * 12 + months, ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def shown(rows: list[Row], most: int = 4) -> str:
    texts = [" ".join((cell or "NULL")[:120] for cell in row) for row in rows[:most]]
    return ("; ".join(texts) or "no rows") + (f"; and {len(rows) - most} more" if len(rows) > most else "")
