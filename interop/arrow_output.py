"""Check that pyarrow and DuckDB read the Parquet corpus as Lakeglass exports it, and find the right values.

Run from the project's root: python -m interop.arrow_output bin/lakeglass
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from interop.corpus_digests import CORPUS, DIGESTS, digest
from interop.spelling import Column, from_arrow, from_wkb
from interop.variants import from_variant


def spelled(field: Any, values: Any) -> Column:
    extension = getattr(field.type, "extension_name", (field.metadata or {}).get(b"ARROW:extension:name", b"").decode())
    if extension == "geoarrow.wkb":
        return [from_wkb(wkb) for wkb in values.to_pylist()]
    if extension == "arrow.parquet.variant":
        return [parts and from_variant(parts["metadata"] + parts["value"]) for parts in values.to_pylist()]
    return [from_arrow(value) for value in values]


def export(binary: str, source: Path, output: Path) -> Path:
    subprocess.run([binary, "query", f"--table=t={source}", f"--output={output}", "SELECT * FROM t"], check=True)
    return output


def check(binary: str, entry: dict[str, Any], scratch: Path) -> None:
    source = CORPUS / entry["file"]
    table = pa.ipc.open_stream(export(binary, source, scratch / "t.arrows").read_bytes()).read_all()
    check_values(table, entry)
    check_count(duckdb.from_arrow(table), entry)

    copy = export(binary, source, scratch / "t.parquet")
    # The Arrow schema says which columns are variants and geometries.
    check_values(pq.ParquetFile(copy).read(), entry, table.schema)
    check_count(duckdb.read_parquet(str(copy)), entry)


def check_values(table: pa.Table, entry: dict[str, Any], schema: pa.Schema | None = None) -> None:
    table.validate(full=True)
    columns = zip(table.column_names, schema or table.schema, table.columns)
    found = [[name, digest(spelled(field, values))] for name, field, values in columns]
    if found != entry["columns"]:
        raise ValueError(f"pyarrow finds other values in {[c[0] for c in found if c not in entry['columns']]}")


def check_count(rows: duckdb.DuckDBPyRelation, entry: dict[str, Any]) -> None:
    if len(rows.select("COLUMNS(*)::VARCHAR").fetchall()) != entry["rows"]:
        raise ValueError("DuckDB finds another number of rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the lakeglass program")
    binary = parser.parse_args().binary
    entries = [entry for entry in map(json.loads, DIGESTS.read_text().splitlines()) if "mayRefuse" not in entry]
    faults = []
    for entry in entries:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                check(binary, entry, Path(scratch))
        except (subprocess.CalledProcessError, pa.ArrowException, duckdb.Error, ValueError) as fault:
            faults.append(f"{entry['file']}: {fault}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(entries)} files")


if __name__ == "__main__":
    main()
