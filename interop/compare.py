"""Checks the compare procedures against DuckDB, on seeded random pairs of tables with duplicate and NULL keys."""

import random
import sys
import tempfile
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from interop.procedures import ask, checked, report, same

PAIRS = 40
VALUES: dict[str, tuple[list[Any], list[pa.DataType]]] = {
    "region": (["", "north", "North", "é"], [pa.string()]),
    "count": ([0, 1, -5, 2**31 - 1], [pa.int32(), pa.int64()]),
    "ratio": ([0.0, -0.0, 0.5, float("nan"), float("inf")], [pa.float64()]),
    "price": ([Decimal("1.50"), Decimal("1.51"), Decimal(0)], [pa.decimal128(9, 2), pa.decimal128(30, 6)]),
    "tags": ([[], [1], [1, None], [None]], [pa.list_(pa.int32())]),
    "ship": ([{"to": "a"}, {"to": None}], [pa.struct([("to", pa.string())])]),
}


def write_pair(chance: random.Random, paths: tuple[Path, Path]) -> None:
    def value(name: str) -> Any:
        return chance.choice([None, *VALUES[name][0]])

    size = chance.choice([0, 3, 60, 400])
    old = [
        {"id": None if chance.random() < 0.02 else chance.randrange(3 * size), **{name: value(name) for name in VALUES}}
        for _ in range(size)
    ]
    old += chance.sample(old, size // 20)
    new = [
        row | {name: value(name) for name in VALUES if chance.random() < 0.1} for row in old if chance.random() < 0.9
    ]
    new += chance.sample(new, len(new) // 20) + [
        {"id": -i, **{name: value(name) for name in VALUES}} for i in range(chance.randrange(4))
    ]
    chance.shuffle(new)
    for rows, path in zip((old, new), paths, strict=True):
        schema = pa.schema(
            [
                ("id", pa.int64()),
                *((name, chance.choice(types)) for name, (_, types) in VALUES.items()),
                (path.stem, pa.int8()),
            ]
        )
        pq.write_table(pa.Table.from_pylist(rows, schema), path, row_group_size=100)


def expected(paths: tuple[Path, Path], key: list[str]) -> list[tuple[Any, ...]]:
    """Each difference as its kind, id, changed columns and whether its key is repeated."""
    names = ["id", *VALUES]
    keys, db = key or names, duckdb.connect()
    for side, path in zip("on", paths, strict=True):
        db.sql(f"CREATE TABLE {side} AS SELECT {', '.join(names)} FROM '{path}'")

    def match(a: str, b: str) -> str:
        return " AND ".join(f"{a}.{name} IS NOT DISTINCT FROM {b}.{name}" for name in keys)

    db.sql(
        "CREATE TABLE twice AS "
        + " UNION ".join(
            f"(SELECT {', '.join(keys)} FROM {side} GROUP BY ALL HAVING count(*) > {int(bool(key))})" for side in "on"
        )
    )
    for side in "on":
        db.sql(f"CREATE TABLE {side}1 AS SELECT * FROM {side} ANTI JOIN twice ON {match(side, 'twice')}")
        db.sql(f"CREATE TABLE {side}2 AS SELECT * FROM {side} SEMI JOIN twice ON {match(side, 'twice')}")
    changed = (
        "concat_ws(',', "
        + ", ".join(f"CASE WHEN o1.{name} IS DISTINCT FROM n1.{name} THEN '{name}' END" for name in names)
        + ")"
    )
    parts = [f"SELECT 'changed', n1.id, {changed}, false FROM o1 JOIN n1 ON {match('o1', 'n1')} WHERE {changed} <> ''"]
    for kind, a, b in (("added", "n", "o"), ("removed", "o", "n")):
        parts.append(f"SELECT '{kind}', id, '', false FROM {a}1 ANTI JOIN {b}1 ON {match(a + '1', b + '1')}")
        parts.append(f"SELECT '{kind}', id, '', {bool(key)} FROM (FROM {a}2 EXCEPT ALL FROM {b}2)")
    return db.sql(" UNION ALL ".join(parts)).fetchall()


def check(lakeglass: str, seed: int, paths: tuple[Path, Path]) -> None:
    chance = random.Random(seed)
    write_pair(chance, paths)
    key = chance.choice([["id"], ["id"], ["id", "region"], ["ratio", "id", "tags"], []])
    arguments = "'a', 'b'" + (f", key => '{', '.join(key)}'" if key else "")
    rows = ask(lakeglass, f"CALL compare_rows({arguments})", a=paths[0], b=paths[1])
    id_of = {"added": "new_id", "removed": "old_id"}
    ours = [
        (
            row["_change"],
            row["id" if key else id_of[row["_change"]]],
            ",".join(row["_changed_columns"] or []),
            row["_duplicate_key"],
        )
        for row in rows
    ]
    theirs = expected(paths, key)
    same("rows", seed, Counter(ours), Counter(theirs))
    checked["differences"] += len(theirs)
    [summary] = ask(lakeglass, f"CALL compare_summary({arguments})", a=paths[0], b=paths[1])
    kinds = Counter(row[0] for row in theirs)
    sizes = [pq.read_metadata(path).num_rows for path in paths]
    counts = [
        kinds["added"],
        kinds["removed"],
        kinds["changed"],
        sizes[0] - kinds["removed"] - kinds["changed"],
        *sizes,
    ]
    same(
        "counts",
        seed,
        [summary[name] for name in ("added", "removed", "changed", "unchanged", "old_rows", "new_rows")],
        counts,
    )
    same(
        "columns",
        seed,
        dict(summary["changed_by_column"]),
        dict(Counter(name for row in theirs for name in row[2].split(",") if name)),
    )


def main(lakeglass: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(PAIRS):
            check(lakeglass, seed, (Path(folder, "old.parquet"), Path(folder, "new.parquet")))
    return report()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
