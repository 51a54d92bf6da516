"""Writes the first rows of a Parquet file as CSV of about a given size, with DuckDB."""

import argparse
from pathlib import Path

import duckdb

LINEITEM_ROW_BYTES = 127


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("megabytes", type=int)
    arguments = parser.parse_args()
    if arguments.target.exists():
        return
    # An interrupted run leaves nothing under the target's name.
    partial = arguments.target.with_suffix(".partial")
    rows = arguments.megabytes * 10**6 // LINEITEM_ROW_BYTES
    duckdb.read_parquet(str(arguments.source)).limit(rows).write_csv(str(partial))
    partial.replace(arguments.target)


if __name__ == "__main__":
    main()
