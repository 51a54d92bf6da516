"""Writes the TPC-H tables and DuckDB's answers to queries.sql into .cache/tpch/SCALE."""

import argparse
import json
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import duckdb

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent.parent / ".cache" / "tpch"
# The smallest round scale at which every query finds rows. Its row groups are small, so that there are some to skip.
SMALL = "0.02"


def generate(scale: str) -> Path:
    """An interrupted run leaves no partial folder."""
    folder = CACHE / ("small" if scale == SMALL else scale)
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        generator = Path(sysconfig.get_path("scripts")) / "tpchgen-cli"
        options = [f"--scale-factor={scale}", *(["--row-group-bytes=1MB"] if scale == SMALL else [])]
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run([generator, "parquet", "--quiet", f"--output-dir={scratch}/tables", *options], check=True)
            Path(scratch, "tables").replace(folder)
    return folder


def connect(folder: Path) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect()
    for path in folder.glob("*.parquet"):
        connection.read_parquet(str(path)).create_view(path.stem)
    return connection


def answer(connection: duckdb.DuckDBPyConnection, sql: str) -> dict[str, object]:
    relation = connection.sql(sql)
    rounded = [str(kind) == "DOUBLE" for kind in relation.types]
    rows = relation.fetchall()
    if not rows or any(cell is None for row in rows for cell in row):
        sys.exit(f"this scale is too small for {sql}")
    return {"SQL": sql, "Rounded": rounded, "Rows": [list(map(str, row)) for row in rows]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scale", nargs="?", default=SMALL, help="the scale factor; by default that of the tests")
    parser.add_argument("--time", metavar="SQL", help="only print the milliseconds that DuckDB takes for a query")
    arguments = parser.parse_args()
    folder = generate(arguments.scale)
    with connect(folder) as connection:
        if arguments.time:
            start = time.perf_counter()
            connection.sql(arguments.time).fetchall()
            print((time.perf_counter() - start) * 1000)
            return
        _, *queries = (HERE / "queries.sql").read_text().strip().split("\n\n")
        answers = [answer(connection, query.partition("\n")[2]) for query in queries]
    (folder / "answers.json").write_text(json.dumps(answers))


if __name__ == "__main__":
    main()
