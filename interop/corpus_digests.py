"""Record what other readers find in the public Parquet corpus, as digests for explore/corpus_test.go.

Nothing in this file runs or reads Lakeglass.
"""

import argparse
import csv
import hashlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from interop.local import PROJECT
from interop.spelling import Column, bare, from_arrow, from_python, from_wkb, quoted
from interop.variants import from_variant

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


Table = dict[str, Column]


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
