"""Values as text, from the rules in docs/values.md. Nothing in this file runs or reads Lakeglass."""

import datetime
import json
import math
import re
import uuid
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa


@dataclass
class Cell:
    text: str
    json: str


Column = list[Cell | None]


def bare(text: str) -> Cell:
    return Cell(text, text)


def quoted(text: str) -> Cell:
    return Cell(text, json.dumps(text, ensure_ascii=False))


def as_json(cell: Cell | None) -> str:
    return "null" if cell is None else cell.json


def array(items: Column) -> Cell:
    return bare("[" + ",".join(map(as_json, items)) + "]")


def mapping(members: list[tuple[str, Cell | None]]) -> Cell:
    return bare("{" + ",".join(f"{quoted(name).json}:{as_json(cell)}" for name, cell in members) + "}")


def floating(value: float, single: bool = False) -> Cell:
    if not math.isfinite(value):
        return quoted(json.dumps(value))
    if value == 0 and math.copysign(1, value) < 0:
        return Cell("-0", "-0.0")
    number = np.float32(value) if single else np.float64(value)
    scientific = np.format_float_scientific(number, unique=True, trim="-", exp_digits=1)
    plain = -7 < int(scientific.partition("e")[2]) < 21
    return bare(format(Decimal(scientific), "f") if plain else scientific)


def date(days: int) -> str:
    year, month_and_day = str(np.datetime64(days, "D"))[:-6], str(np.datetime64(days, "D"))[-6:]
    return (f"{int(year):04}" if 0 <= int(year) <= 9999 else f"{int(year):+05}") + month_and_day


def clock(nanos: int) -> str:
    seconds, fraction = divmod(nanos, 10**9)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}" + f".{fraction:09}".rstrip("0").rstrip(".")


def timestamp(nanos: int, utc: bool) -> Cell:
    days, rest = divmod(nanos, 86_400 * 10**9)
    return quoted(f"{date(days)}T{clock(rest)}{'Z' if utc else ''}")


def from_python(value: object) -> Cell | None:
    match value:
        case None:
            return None
        case bool() | int():
            return bare(json.dumps(value))
        case float():
            return floating(value)
        case Decimal():
            return bare(format(value, "f"))
        case str() | uuid.UUID():
            return quoted(str(value))
        case bytes():
            return quoted(value.hex())
        case datetime.datetime(tzinfo=None):
            return timestamp(int(np.datetime64(value, "us").astype(np.int64)) * 1000, utc=False)
        case datetime.date() if not isinstance(value, datetime.datetime):
            return quoted(value.isoformat())
        case list():
            return array([from_python(item) for item in value])
        case dict():  # a variant's object, whose members are in the order of their names
            return mapping([(name, from_python(value[name])) for name in sorted(value)])
    raise TypeError(f"no spelling for {value!r}")


def from_arrow(value: Any) -> Cell | None:
    kind = value.type
    if not value.is_valid:
        return None
    if pa.types.is_floating(kind):
        return floating(float(value.as_py()), single=kind != pa.float64())
    if pa.types.is_timestamp(kind):
        return timestamp(value.value * {"ms": 10**6, "us": 10**3, "ns": 1}[kind.unit], utc=kind.tz is not None)
    if pa.types.is_map(kind):
        return mapping([(key_text(entry[0]), from_arrow(entry[1])) for entry in value.values])
    if pa.types.is_list(kind):
        return array([from_arrow(item) for item in value.values])
    if pa.types.is_struct(kind):
        return mapping([(field.name, from_arrow(value[i])) for i, field in enumerate(kind)])
    return from_python(value.as_py())


def key_text(key: Any) -> str:
    cell = from_arrow(key)
    return "NULL" if cell is None else cell.text


def from_wkb(wkb: bytes | None) -> Cell | None:
    """DuckDB's text, with our floats, and with the brackets that ISO puts around each point of a MULTIPOINT."""
    if wkb is None:
        return None
    [(text,)] = duckdb.execute("SELECT st_astext(st_geomfromwkb(?))", [wkb]).fetchall()
    text = re.sub(r"-?(?:\d[\d.e+-]*|nan|inf)", lambda number: floating(float(number[0])).text, text)
    text = re.sub(
        r"(MULTIPOINT[ ZM]*)\(([^()]*)\)",
        lambda multi: f"{multi[1]}({', '.join(p if p == 'EMPTY' else f'({p})' for p in multi[2].split(', '))})",
        text,
    )
    return quoted(text)
