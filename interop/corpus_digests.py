"""Record what other readers find in the public Parquet corpus, as digests for explore/corpus_test.go.

Values are spelled here from the rules in docs/values.md. Nothing in this file runs or reads Lakeglass.
"""

import argparse
import csv
import datetime
import hashlib
import itertools
import json
import math
import re
import struct
import sys
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

PROJECT = Path(__file__).resolve().parent.parent
CORPUS = PROJECT.parent / "shared" / "corpus" / "parquet"
DIGESTS = PROJECT / "explore" / "testdata" / "corpus-digests.jsonl"

UNREADABLE = {
    "uniform_encryption.parquet.encrypted": "encrypted",
    "datapage_v1-corrupt-checksum.parquet": "its source gives two pages a wrong checksum",
    "rle-dict-uncompressed-corrupt-checksum.parquet": "its source gives the dictionary pages a wrong checksum",
    "large_string_map.brotli.parquet": "each key is 1 GiB",
}

# The inputs that parquet-testing's data/int96_from_spark.md lists, in UTC. The first has no zone,
# and was written eight hours west of Greenwich. Both pyarrow and DuckDB fail on the last.
INT96_FROM_SPARK = [
    "2024-01-01T20:34:56.123456Z",
    "2024-01-01T01:00:00Z",
    "9999-12-31T03:00:00Z",
    "2024-12-30T23:00:00Z",
    None,
    "+290000-12-30T23:00:00Z",
]


@dataclass
class Cell:
    text: str
    json: str


Column = list[Cell | None]
Table = dict[str, Column]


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


def unsigned(data: bytes, at: int, width: int, count: int) -> list[int]:
    return [int.from_bytes(data[at + i * width : at + (i + 1) * width], "little") for i in range(count)]


def from_variant(data: bytes) -> Cell:
    """Decode metadata followed by a value, by VariantEncoding.md."""
    width = (data[0] >> 6) + 1
    [count] = unsigned(data, 1, width, 1)
    offsets = unsigned(data, 1 + width, width, count + 1)
    rest = data[1 + width * (count + 2) :]
    names = [rest[start:end].decode() for start, end in itertools.pairwise(offsets)]
    return bare(as_json(variant_value(rest[offsets[-1] :], names)))


def variant_value(data: bytes, names: list[str]) -> Cell | None:
    header, basic = divmod(data[0], 4)
    if basic == 0:
        return variant_primitive(header, data[1:])
    if basic == 1:
        return quoted(data[1 : 1 + header].decode())
    is_object = basic == 2
    count_width = 4 if header & (16 if is_object else 4) else 1
    id_width, offset_width = (header >> 2 & 3) + 1 if is_object else 0, (header & 3) + 1
    [count] = unsigned(data, 1, count_width, 1)
    offsets_at = 1 + count_width + count * id_width
    values = data[offsets_at + (count + 1) * offset_width :]
    items = [variant_value(values[offset:], names) for offset in unsigned(data, offsets_at, offset_width, count)]
    if not is_object:
        return array(items)
    return mapping([(names[i], item) for i, item in zip(unsigned(data, 1 + count_width, id_width, count), items)])


def variant_primitive(kind: int, data: bytes) -> Cell | None:
    def signed(size: int, at: int = 0) -> int:
        return int.from_bytes(data[at : at + size], "little", signed=True)

    match kind:
        case 0 | 1 | 2:
            return from_python([None, True, False][kind])
        case 3 | 4 | 5 | 6:
            return from_python(signed(1 << (kind - 3)))
        case 7 | 14:
            return floating(struct.unpack_from("<d" if kind == 7 else "<f", data)[0], single=kind == 14)
        case 8 | 9 | 10:
            return from_python(Decimal(f"{signed(4 << (kind - 8), at=1)}e-{data[0]}"))
        case 11:
            return quoted(date(signed(4)))
        case 12 | 13 | 18 | 19:
            return timestamp(signed(8) * (1000 if kind < 18 else 1), utc=kind in (12, 18))
        case 15:
            return from_python(data[4 : 4 + signed(4)])
        case 16:
            return quoted(data[4 : 4 + signed(4)].decode())
        case 17:
            return quoted(clock(signed(8) * 1000))
        case 20:
            return from_python(uuid.UUID(bytes=data[:16]))
    raise ValueError(f"unknown variant type {kind}")


def geometry_columns(file: Any) -> set[str]:
    geo = json.loads((file.metadata.metadata or {}).get(b"geo", '{"columns": {}}'))
    named = {name for name, column in geo["columns"].items() if column["encoding"] == "WKB"}
    return named | {leaf.path for leaf in file.schema if str(leaf.logical_type).startswith(("Geometry", "Geography"))}


def read_with_pyarrow(path: Path) -> tuple[str, Table]:
    file = pq.ParquetFile(path, page_checksum_verification=True, arrow_extensions_enabled=True)
    int96 = {leaf.path for leaf in file.schema if leaf.physical_type == "INT96"}
    geometries = geometry_columns(file)
    stored = file.read()
    table: Table = {}
    for name, values in zip(stored.column_names, stored.columns):
        if name in geometries:
            table[name] = [from_wkb(wkb) for wkb in values.to_pylist()]
        else:
            # INT96 is an instant, but pyarrow gives it no zone.
            typed = values.cast(pa.timestamp("ns", "UTC")) if name in int96 else values
            table[name] = [from_arrow(value) for value in typed]
    return "pyarrow, and DuckDB for WKT" if geometries else "pyarrow", table


def read_with_duckdb(path: Path) -> tuple[str, Table]:
    stored = duckdb.read_parquet(str(path)).to_arrow_table()
    return "DuckDB", {name: [from_arrow(value) for value in stored[name]] for name in stored.column_names}


def read_variants_with_duckdb(path: Path) -> tuple[str, Table]:
    relation = duckdb.read_parquet(str(path))
    table: Table = {}
    for name, kind, values in zip(relation.columns, relation.types, zip(*relation.fetchall())):
        cells = [from_python(value) for value in values]
        table[name] = [cell and bare(cell.json) for cell in cells] if str(kind) == "VARIANT" else cells
    return "DuckDB", table


def read_stated_csv(path: Path) -> tuple[str, Table]:
    """The names come from the footer, because the CSV's header does not match it."""
    stated = path.with_name(path.stem + "_expect.csv")
    with stated.open(newline="") as lines:
        columns = zip(*list(csv.reader(lines))[1:])
    names = pq.read_schema(path).names
    return stated.name, {
        name: [bare(text) if text else None for text in column] for name, column in zip(names, columns, strict=True)
    }


def read_stated_int96(_: Path) -> tuple[str, Table]:
    return "int96_from_spark.md", {"a": [quoted(text) if text else None for text in INT96_FROM_SPARK]}


def variant_case(path: Path) -> dict[str, Any]:
    """The entry in cases.json of a file in shredded_variant; empty for any other file."""
    if path.parent.name != "shredded_variant":
        return {}
    cases: list[dict[str, Any]] = json.loads(path.with_name("cases.json").read_text())
    return next(case for case in cases if case.get("parquet_file") == path.name)


def read_stated_variants(path: Path) -> tuple[str, Table]:
    case = variant_case(path)
    files = case.get("variant_files") or [case["variant_file"]]
    return "cases.json, and pyarrow for id", {
        "id": [from_arrow(value) for value in pq.ParquetFile(path).read(["id"])["id"]],
        "var": [from_variant(path.with_name(name).read_bytes()) if name else None for name in files],
    }


def reader_for(path: Path) -> Callable[[Path], tuple[str, Table]]:
    if path.parent.name == "shredded_variant":
        return read_stated_variants
    if path.with_name(path.stem + "_expect.csv").exists():
        return read_stated_csv
    if path.name == "int96_from_spark.parquet":
        return read_stated_int96
    if path.name.startswith("shredded-"):  # pyarrow returns the stored columns
        return read_variants_with_duckdb
    if path.name == "incorrect_map_schema.parquet":  # pyarrow refuses its optional keys
        return read_with_duckdb
    if any(str(leaf.logical_type) == "Enum" for leaf in pq.ParquetFile(path).schema):
        return read_with_duckdb  # LogicalTypes.md says to read ENUM as a string, and pyarrow gives bytes
    return read_with_pyarrow


def digest(column: Column) -> str:
    """Hash each row as "-" if it is NULL, and otherwise as its length in bytes, a colon and its text."""
    hashed = hashlib.sha256()
    for cell in column:
        hashed.update(b"-" if cell is None else b"%d:%b" % (len(cell.text.encode()), cell.text.encode()))
    return hashed.hexdigest()[:12]


def entry_for(path: Path) -> dict[str, object]:
    entry: dict[str, object] = {"file": path.relative_to(CORPUS).as_posix()}
    case = variant_case(path)
    if reason := UNREADABLE.get(path.name) or case.get("error_message") and "cases.json expects an error":
        return entry | {"mayRefuse": reason}
    if "INVALID" in path.name:
        entry["mayRefuse"] = "cases.json marks it invalid, and allows an error or the stated value"
    reader, table = reader_for(path)(path)
    [rows] = {len(column) for column in table.values()}
    return entry | {"reader": reader, "rows": rows, "columns": [[name, digest(table[name])] for name in table]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the recorded digests differ; write nothing")
    parser.add_argument("--show", type=Path, metavar="FILE", help="print the rows expected of one file")
    arguments = parser.parse_args()
    if arguments.show:
        _, table = reader_for(arguments.show)(arguments.show)
        for row in zip(*table.values()):
            print(json.dumps({name: cell and cell.text for name, cell in zip(table, row)}, ensure_ascii=False))
        return
    paths = sorted([*CORPUS.rglob("*.parquet"), *CORPUS.rglob("*.parquet.encrypted")])
    if not paths:
        sys.exit(f"no Parquet files in {CORPUS}")
    lines = [json.dumps(entry_for(path), separators=(",", ":")) for path in paths]
    if not arguments.check:
        DIGESTS.write_text("\n".join(lines) + "\n")
    elif changed := {json.loads(line)["file"] for line in set(lines) ^ set(DIGESTS.read_text().splitlines())}:
        sys.exit(f"{DIGESTS.name} differs from what the readers give for: {', '.join(sorted(changed))}")
    print(f"{len(lines)} files")


if __name__ == "__main__":
    main()
