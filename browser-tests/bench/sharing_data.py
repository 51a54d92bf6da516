"""Writes TPC-H lineitem as the Delta tables that the benchmark shares."""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import duckdb
from deltalake import write_deltalake

FIRST_COMMIT = Path("_delta_log") / f"{0:020}.json"


def write_by_year(source: Path, table: Path) -> None:
    """The rows are in the order of shipping, as in a table that grew day by day."""
    rows = duckdb.read_parquet(str(source)).select("*, year(l_shipdate) AS year").order("l_shipdate, l_orderkey")
    write_deltalake(table, rows.to_arrow_table(), partition_by=["year"])


def write_repeated(original: Path, table: Path, copies: int) -> None:
    """Hard links make a larger table that takes no more space."""
    actions = []
    for action in map(json.loads, (original / FIRST_COMMIT).read_text().splitlines()):
        if "add" not in action:
            actions.append(action)
            continue
        for copy in range(copies):
            path = Path(action["add"]["path"]).with_suffix(f".{copy}.parquet")
            (table / path).parent.mkdir(parents=True, exist_ok=True)
            (table / path).hardlink_to(original / action["add"]["path"])
            actions.append({"add": action["add"] | {"path": path.as_posix()}})
    (table / FIRST_COMMIT).parent.mkdir()
    (table / FIRST_COMMIT).write_text("".join(f"{json.dumps(action)}\n" for action in actions))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="lineitem as one Parquet file")
    parser.add_argument("folder", type=Path, help="where to write the tables lineitem and repeated, unless it exists")
    parser.add_argument("copies", type=int, help="how many times repeated has each file")
    arguments = parser.parse_args()
    if arguments.folder.exists():
        return
    print(f"Writing {arguments.folder}", file=sys.stderr)
    with tempfile.TemporaryDirectory(dir=arguments.folder.parent) as scratch:
        tables = Path(scratch) / "tables"
        write_by_year(arguments.source, tables / "lineitem")
        write_repeated(tables / "lineitem", tables / "repeated", arguments.copies)
        tables.replace(arguments.folder)


if __name__ == "__main__":
    main()
