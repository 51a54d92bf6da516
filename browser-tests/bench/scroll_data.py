"""Writes the scroll part's files. In both, the first cell of row r, from 0, holds 3r + 7."""

import sys
from pathlib import Path

import duckdb

TALL = """
SELECT 3 * range + 7 AS id, (range * 7919 % 1009)::INT AS units, range % 997 / 8 AS price,
    DATE '2020-01-01' + (range // 50000)::INT AS day, range % 3 = 0 AS paid,
    ['Oslo', 'Lima', 'Quito', 'Hanoi', NULL][range % 5 + 1] AS city,
    'a note that is long enough to be cut, number ' || range % 200 AS note
FROM range(100000000)
"""

KINDS = ["((range + {0}) % 251)::INT", "(range + {0}) % 97 / 4", "'word ' || (range + {0}) % 13"]
OTHERS = ", ".join(f"{KINDS[n % len(KINDS)].format(n)} AS c{n}" for n in range(1, 3000))
WIDE = f"SELECT 3 * range + 7 AS id, {OTHERS} FROM range(20000)"


def main() -> None:
    path = Path(sys.argv[1])
    if path.exists():
        return
    print(f"Writing {path}", file=sys.stderr)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    query = {"tall": TALL, "wide": WIDE}[path.stem]
    rows = duckdb.sql(query)
    assert rows is not None
    rows.write_parquet(str(partial), compression="zstd")
    partial.replace(path)


if __name__ == "__main__":
    main()
