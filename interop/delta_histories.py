"""Has deltalake and Spark write seeded random Delta histories, and checks our versions and changes against them."""

import argparse
import itertools
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from interop.delta_writers import Deltalake, Spark
from interop.histories import History, Layout, Writer
from interop.history_checks import Checker, report
from interop.spark import CHANGE_COLUMNS, LINEAGE, REFUSALS, answer_of, changes_query, session, without_restored

# deltalake writes neither deletion vectors nor row ids.
DELTALAKE_LAYOUTS = [Layout(*flags) for flags in itertools.product([False, True], repeat=3)]
SPARK_LAYOUTS = [
    Layout(tracked=True, vectors=True, unique=True),
    Layout(vectors=True, feed=True, partitioned=True),
    Layout(tracked=True, feed=True, partitioned=True),
    Layout(vectors=True, feed=True, unique=True),
    Layout(vectors=True),
    Layout(tracked=True, vectors=True, feed=True),
    Layout(unique=True, partitioned=True),
    Layout(feed=True),
]


class DeltaChecker(Checker):
    def check_with_writer(self, ranges: list[tuple[int, int]]) -> None:
        if isinstance(self.writer, Spark) and self.writer.layout.tracked:
            for a, b in ranges[:3]:
                self.check_with_spark(self.writer, a, b)

    def check_with_spark(self, writer: Spark, a: int, b: int) -> None:
        columns = self.columns(b, "row_id") + CHANGE_COLUMNS
        for mode in ("dropCarryovers", "netChanges"):
            try:
                relation = changes_query(writer.name, a + 1, b, mode, updates=True)
                want = answer_of(writer.spark.sql(f"SELECT *, {LINEAGE} FROM {relation}"))
            except REFUSALS as error:
                # A RESTORE can take a column away, and Spark reads no range across that.
                if "SCHEMA_CHANGE" not in str(error):
                    raise
                self.counts["ranges that Spark's CHANGES refuses"] += 1
                continue
            if mode == "netChanges":
                want = without_restored(want)
            got = self.changes(a, b, mode, "row_id")
            self.expect("changes equal to Spark's CHANGES", got.only(columns).rows, want.only(columns).rows)


def passes(lakeglass: Path, writer: Writer, seed: int, counts: Counter[str]) -> bool:
    history = History(writer, seed, extra_steps=2 if isinstance(writer, Spark) else 6)
    return DeltaChecker(lakeglass, history, counts).passes(seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--deltalake", type=int, default=40, metavar="N", help="how many histories deltalake writes")
    parser.add_argument("--spark", type=int, default=4, metavar="N", help="how many histories Spark writes")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the tables there")
    arguments = parser.parse_args()
    lakeglass, counts, passed = arguments.lakeglass.resolve(), Counter[str](), True
    with TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        for seed in range(arguments.seed, arguments.seed + arguments.deltalake):
            layout = DELTALAKE_LAYOUTS[seed % len(DELTALAKE_LAYOUTS)]
            passed &= passes(lakeglass, Deltalake(folder / f"deltalake_{seed}", layout), seed, counts)
        if arguments.spark:
            with session() as spark:
                for seed in range(arguments.seed, arguments.seed + arguments.spark):
                    layout = SPARK_LAYOUTS[seed % len(SPARK_LAYOUTS)]
                    passed &= passes(lakeglass, Spark(spark, folder / f"spark_{seed}", layout), seed, counts)
    report(counts)
    sys.exit(not passed)


if __name__ == "__main__":
    main()
