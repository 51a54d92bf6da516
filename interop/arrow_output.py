"""Check that pyarrow and DuckDB read Lakeglass's Arrow output for the Parquet corpus, and find the right values.

Run from the project's root: python -m interop.arrow_output bin/lakeglass
"""

import argparse
import json
import subprocess
import sys
from typing import Any

import duckdb
import pyarrow as pa

from interop.corpus_digests import CORPUS, DIGESTS, Column, digest, from_arrow, from_variant, from_wkb


def spelled(field: Any, values: Any) -> Column:
    extension = getattr(field.type, "extension_name", (field.metadata or {}).get(b"ARROW:extension:name", b"").decode())
    if extension == "geoarrow.wkb":
        return [from_wkb(wkb) for wkb in values.to_pylist()]
    if extension == "arrow.parquet.variant":
        return [parts and from_variant(parts["metadata"] + parts["value"]) for parts in values.to_pylist()]
    return [from_arrow(value) for value in values]


def check(binary: str, entry: dict[str, Any]) -> None:
    command = [binary, "query", "--format", "arrow", "--table", f"t={CORPUS / entry['file']}", "SELECT * FROM t"]
    table = pa.ipc.open_stream(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout).read_all()
    table.validate(full=True)
    found = [[field.name, digest(spelled(field, values))] for field, values in zip(table.schema, table.columns)]
    if found != entry["columns"]:
        raise ValueError(f"pyarrow finds other values in {[c[0] for c in found if c not in entry['columns']]}")
    if len(duckdb.from_arrow(table).select("COLUMNS(*)::VARCHAR").fetchall()) != entry["rows"]:
        raise ValueError("DuckDB finds another number of rows")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the lakeglass program")
    binary = parser.parse_args().binary
    entries = [entry for entry in map(json.loads, DIGESTS.read_text().splitlines()) if "mayRefuse" not in entry]
    faults = []
    for entry in entries:
        try:
            check(binary, entry)
        except (subprocess.CalledProcessError, pa.ArrowException, duckdb.Error, ValueError) as fault:
            faults.append(f"{entry['file']}: {fault}")
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(entries)} files")


if __name__ == "__main__":
    main()
