"""Compares Lakeglass with Spark on seeded random queries. docs/contributing.md says what counts as agreement."""

import argparse
import json
import random
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from interop.local import PROJECT
from interop.sql import calls, shapes, tables
from interop.sql.engines import Lakeglass, Spark
from interop.sql.judge import Judge
from interop.sql.outcome import SUMMED


def registered(lakeglass: Lakeglass) -> set[str]:
    listing = lakeglass.query("SHOW FUNCTIONS")[0]
    return {json.loads(row[0] or "") for row in listing.rows} or sys.exit(f"SHOW FUNCTIONS: {listing}")


def report(judge: Judge, wanted: set[str], examples: int) -> bool:
    for (subject, way), reports in sorted(judge.mismatches.items()):
        print(f"\n{subject}: {way}, {len(reports)} times")
        for text in sorted(set(reports), key=lambda text: (text.index("\n"), text))[:examples]:
            print(f"  {text}")
    print("\nDeliberate differences:")
    for reason, count in judge.excused.most_common():
        print(f"{count:8} {reason}")
    print("Compared:")
    for name, count in judge.counts.items():
        print(f"{count:8} {name}")
    covered = set(judge.covered)
    print(f"{len(covered - shapes.FEATURES):8} functions and operators")
    print(f"{len(covered & shapes.FEATURES):8} kinds of join and other features of queries")
    if wanted - covered:
        print("Never compared on values:", ", ".join(sorted(wanted - covered)))
    print(f"{sum(map(len, judge.mismatches.values()))} mismatches")
    return wanted <= covered and not judge.mismatches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--queries", type=int, default=800, help="how many joins, subqueries and the like")
    parser.add_argument("--only", default=".*", metavar="REGEXP", help="names of functions, modes or shapes")
    parser.add_argument("--examples", type=int, default=3, help="how many to show of each sort of mismatch")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the tables and Spark's answers, to reuse")
    arguments = parser.parse_args()

    def chosen(*names: str) -> bool:
        return any(re.fullmatch(arguments.only, name) for name in names)

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        subprocess.run(["go", "build", "-o", scratch, "./interop/sql/driver"], cwd=PROJECT, check=True)
        rng = random.Random(arguments.seed)
        sample = tables.sample(rng)
        spark = Spark({"sample": tables.as_query(sample)} | tables.relations(rng), arguments.keep or scratch, stack)
        lakeglass = Lakeglass(scratch / "driver", spark.paths, stack)
        judge = Judge(spark, lakeglass, sample)
        # SHOW FUNCTIONS leaves out the operators.
        functions = registered(lakeglass) | {template.function for template in calls.templates()}
        print(f"Seed {arguments.seed}; the tables are in {spark.folder}", flush=True)

        wanted = functions | shapes.FEATURES if arguments.only == ".*" else set(filter(chosen, functions))
        for call in calls.calls(arguments.seed):
            if chosen(call.function, call.mode):
                judge.call(call)
        for query in shapes.queries(arguments.seed, arguments.queries):
            if chosen(query.shape, "shapes"):
                judge.query(query.sql, query.shape, query.features, SUMMED, query.ordered)
    sys.exit(0 if report(judge, wanted, arguments.examples) else 1)


if __name__ == "__main__":
    main()
