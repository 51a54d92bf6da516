"""Has Lakeglass read random tables that vortex-data wrote, and vortex-data read Lakeglass's exports of them."""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import vortex

from interop.vortex import tables
from interop.vortex.compare import differences
from interop.vortex.filters import Filter, random_filter, ranks, simple

# Rows, and columns or None for every type. Blocks have 1024 rows and zones 8192.
SIZES = [
    (0, None),
    (1, None),
    (70, None),
    (1024, None),
    (3000, None),
    (8193, None),
    (70_000, None),
    (300_000, 12),
    (1_000_000, 6),
]
FILTERS = 12
WRITERS = {"default": vortex.io.VortexWriteOptions.default, "compact": vortex.io.VortexWriteOptions.compact}

# What was checked, and how it differed.
Outcome = tuple[str, str, list[str]]


class RefusedError(Exception):
    pass


def run(lakeglass: Path, source: Path, sql: str, *flags: str) -> bytes:
    done = subprocess.run([lakeglass, "query", f"--table=t={source}", *flags, sql], capture_output=True, check=False)
    if done.returncode:
        raise RefusedError(done.stderr.decode().strip())
    return done.stdout


def export_of(lakeglass: Path, source: Path) -> Path:
    export = source.with_suffix(".export.vortex")
    run(lakeglass, source, "SELECT * FROM t", "--format=vortex", f"--output={export}")
    return export


def questions(rng: tables.Random, table: pa.Table, filters: list[Filter]) -> Iterator[tuple[str, str, pa.Table]]:
    """Each kind of query, its SQL and its answer."""
    yield "whole", "SELECT * FROM t", table
    start = int(rng.integers(len(table) + 1))
    yield "jump", f"SELECT * FROM t LIMIT 50 OFFSET {start}", table.slice(start, 50)
    for sql, keeps, _ in filters:
        names = list({"row_number": None, **{tables.pick(rng, table.column_names): None for _ in range(4)}})
        yield "filter", f"SELECT {', '.join(names)} FROM t WHERE {sql}", table.select(names).filter(keeps)

    answers = {"count(*)": pa.array([len(table)])}
    for name, values in zip(table.column_names, table.columns, strict=True):
        answers[f"count({name})"] = pa.array([len(table) - values.null_count])
    yield "counts", f"SELECT {', '.join(f'{call} AS `{call}`' for call in answers)} FROM t", pa.table(answers)

    # One at a time, since a bound that the footer lacks would have all the others scanned too.
    for name in rng.permutation([field.name for field in table.schema if field.type in tables.PLAIN])[:6]:
        if len(values := table[name].drop_null().combine_chunks()):
            order = ranks(values)
            bounds = {"low": values.take([order.argmin()]), "high": values.take([order.argmax()])}
            if not pa.types.is_floating(values.type) or all(bound[0].as_py() != 0 for bound in bounds.values()):
                yield "bounds", f"SELECT min({name}) AS low, max({name}) AS high FROM t", pa.table(bounds)


def check_reading(lakeglass: Path, source: Path, asked: list[tuple[str, str, pa.Table]]) -> Iterator[Outcome]:
    for kind, sql, want in asked:
        for flags in ([], ["--no-pushdown"]):
            try:
                found = differences(
                    pa.ipc.open_stream(run(lakeglass, source, sql, "--format=arrow", *flags)).read_all(), want
                )
            except RefusedError as error:
                found = [str(error)]
            yield f"we read: {kind}", f"{source.name} {' '.join(flags)} {sql[:400]}", found


def check_export(export: Path, table: pa.Table, filters: list[Filter]) -> Iterator[Outcome]:
    """Vortex orders NaN and the zeros in its own way, so a filter is judged by what it keeps of the table in memory."""
    file = vortex.open(str(export))
    whole = file.to_arrow().read_all()
    yield "they read: whole", export.name, differences(whole, table)
    in_memory = vortex.array(whole)
    for sql, _, expression in filters:
        keeps = in_memory.apply(expression).to_arrow_array()
        got = file.to_arrow(["row_number"], expr=expression).read_all()
        yield (
            "they read: filter",
            f"{export.name} {sql[:400]}",
            differences(got, table.select(["row_number"]).filter(keeps)),
        )


def check_table(lakeglass: Path, stem: Path, rng: tables.Random, table: pa.Table) -> Iterator[Outcome]:
    filters = [random_filter(rng, table) for _ in range(FILTERS if len(table) else 0)]
    asked = list(questions(rng, table, filters))
    for name, options in WRITERS.items():
        source = stem.with_suffix(f".{name}.vortex")
        options().write(table, str(source))
        yield from check_reading(lakeglass, source, asked)
    export = export_of(lakeglass, source)
    yield from check_export(export, table, filters)
    yield from check_reading(lakeglass, export, asked)


def check_all(lakeglass: Path, folder: Path, seed: int, most_rows: int) -> Iterator[Outcome]:
    table, source = tables.beyond_the_calendar(), folder / "calendar.parquet"
    pq.write_table(table, source)
    filters = [
        simple(np.random.default_rng(turn), table[:-2], name) for turn in range(4) for name in ("day", "instant")
    ]
    yield from check_export(export_of(lakeglass, source), table, filters)
    for rows, columns in SIZES:
        if rows <= most_rows:
            rng = np.random.default_rng([seed, rows])
            yield from check_table(lakeglass, folder / f"seed{seed}-{rows}", rng, tables.table(rng, rows, columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--most-rows", type=int, default=SIZES[-1][0], help="leaves out larger tables")
    parser.add_argument("--keep", type=Path, help="a folder for the files")
    arguments = parser.parse_args()
    checked, failed = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for kind, what, found in check_all(arguments.lakeglass.resolve(), folder, arguments.seed, arguments.most_rows):
            checked[kind] += 1
            if found:
                failed[kind] += 1
                print(what, *found, sep="\n    ", flush=True)
    for kind, count in checked.items():
        print(f"{kind}: {count - failed[kind]} of {count} equal")
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
