"""Has vortex-data write a Parquet file's rows with its defaults, and times its scan of them."""

import argparse
import json
import sys
import time
from pathlib import Path

import pyarrow.parquet as pq
import vortex


def make(source: Path, target: Path) -> None:
    """Writes the file unless it exists. An interrupted run leaves no partial file."""
    if target.exists():
        return
    print(f"Writing {target}", file=sys.stderr)
    partial = target.with_suffix(".partial")
    vortex.io.write(pq.read_table(source), str(partial))
    partial.replace(target)


def scan(path: Path) -> float:
    """Opens the file and decodes every column to Arrow batches, which are not kept."""
    start = time.perf_counter()
    file = vortex.open(str(path))
    rows = sum(batch.num_rows for batch in file.to_arrow())
    elapsed = time.perf_counter() - start
    assert rows == len(file)
    return 1000 * elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("target", type=Path)
    parser.add_argument("--scan", action="store_true", help="print the time of a full scan, after one that warms up")
    arguments = parser.parse_args()
    make(arguments.source, arguments.target)
    if arguments.scan:
        scan(arguments.target)
        json.dump({"milliseconds": scan(arguments.target)}, sys.stdout)


if __name__ == "__main__":
    main()
