"""Makes the benchmark's input files, and answers queries over them with DuckDB."""

import argparse
import json
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import pyarrow.parquet as pq

LARGE_SCALE = 18
LARGE_MINIMUM_BYTES = 4 * 2**30


def generate(scale: int, scratch: Path) -> Path:
    """Writes TPC-H lineitem as Parquet with Snappy."""
    generator = Path(sysconfig.get_path("scripts")) / "tpchgen-cli"
    options = [f"--scale-factor={scale}", "--tables=lineitem", f"--output-dir={scratch}"]
    subprocess.run([generator, "parquet", *options], check=True)
    return scratch / "lineitem.parquet"


def write_with_pyarrow(scratch: Path) -> Path:
    target = scratch / "pyarrow.parquet"
    pq.write_table(pq.read_table(generate(1, scratch)), target, compression="snappy")
    return target


def write_with_duckdb(scratch: Path) -> Path:
    target = scratch / "duckdb.parquet"
    rows = duckdb.read_parquet(str(generate(1, scratch)))
    rows.write_parquet(str(target), compression="zstd")
    return target


def write_events(scratch: Path) -> Path:
    """With page indexes, which the other files lack and Spark writes by default."""
    target = scratch / "events.parquet"
    with duckdb.connect() as connection:
        events = connection.sql(Path(__file__).with_name("events.sql").read_text()).to_arrow_table()
    pq.write_table(events, target, compression="snappy", row_group_size=250_000, write_page_index=True)
    return target


def write_large(scratch: Path) -> Path:
    target = generate(LARGE_SCALE, scratch)
    footer = pq.read_metadata(target)
    page_bytes = sum(
        footer.row_group(group).column(column).total_compressed_size
        for group in range(footer.num_row_groups)
        for column in range(footer.num_columns)
    )
    if page_bytes <= LARGE_MINIMUM_BYTES:
        sys.exit(f"scale factor {LARGE_SCALE} gave only {page_bytes} bytes of pages")
    return target


WRITERS: dict[str, Callable[[Path], Path]] = {
    "lineitem_snappy.parquet": write_with_pyarrow,
    "lineitem_zstd.parquet": write_with_duckdb,
    "events.parquet": write_events,
    "lineitem_once.parquet": lambda scratch: generate(1, scratch),
    "lineitem_tenfold.parquet": lambda scratch: generate(10, scratch),
    "lineitem_large.parquet": write_large,
}


def make(path: Path) -> None:
    """Writes the file unless it exists. An interrupted run leaves no partial file."""
    if path.exists():
        return
    print(f"Writing {path}", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        WRITERS[path.name](Path(scratch)).replace(path)


def answer(path: Path, sql: str) -> None:
    """Prints the rows as JSON arrays of text. The table is named after the file."""
    with duckdb.connect() as connection:
        connection.read_parquet(str(path), file_row_number=True).create_view(path.stem)
        rows = connection.sql(sql).fetchall()
    json.dump([[None if cell is None else str(cell) for cell in row] for row in rows], sys.stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="a path that ends in " + " or ".join(WRITERS))
    parser.add_argument("sql", nargs="?", help="a query to answer")
    arguments = parser.parse_args()
    if arguments.file.name not in WRITERS:
        parser.error(f"no recipe for {arguments.file.name}")
    make(arguments.file)
    if arguments.sql:
        answer(arguments.file, arguments.sql)


if __name__ == "__main__":
    main()
