"""Record what the tables of the public Delta corpus hold, as digests for explore/table/delta/corpus_test.go.

Spark reads the versions and the raw change feed, and pyarrow reads the rows that a table's source states.
Nothing in this file runs or reads Lakeglass.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

from interop.answers import Answer, Row
from interop.corpus_digests import read_with_pyarrow
from interop.local import PROJECT
from interop.spark import REFUSALS, answer_of, at, commits, raw_feed, session

CORPUS = PROJECT.parent / "shared" / "corpus" / "delta"
DIGESTS = PROJECT / "explore" / "table" / "delta" / "testdata" / "digests.jsonl"

# Spark takes about a second for a version, so of a longer log it reads every third.
SHORT_LOG = 12

Entry = dict[str, object]


def stated_rows(table: Path) -> Answer | None:
    files = [read_with_pyarrow(file)[1] for file in sorted(table.glob("_expected/*.parquet"))]
    rows: list[Row] = [tuple(cell and cell.text for cell in row) for file in files for row in zip(*file.values())]
    return Answer(list(files[0]), rows) if files else None


def error_class(error: Exception) -> str:
    """The message itself names paths, which differ between machines."""
    found = re.search(r"\[([A-Z][A-Z_.]+)\]|(\w+Exception):", str(error))
    return found[1] or found[2] if found else type(error).__name__


def ask(read: Callable[[], DataFrame]) -> Entry:
    try:
        frame = read()
        answer = answer_of(frame)
    except REFUSALS as error:
        return {"refused": error_class(error)}
    types = Answer([field.dataType.simpleString() for field in frame.schema], [])
    return {"rows": len(answer.rows), "digest": answer.digest(), "types": types.digest()}


def entries_for(spark: SparkSession, table: Path) -> Iterator[Entry]:
    if stated := stated_rows(table):
        yield {"stated": True, "rows": len(stated.rows), "digest": stated.digest()}
    yield ask(lambda: spark.sql(f"SELECT * FROM {at(table)}"))
    versions = list(commits(table))
    for version in versions[: -1 : 1 if len(versions) <= SHORT_LOG else 3]:
        yield {"version": version} | ask(partial(spark.sql, f"SELECT * FROM {at(table)} VERSION AS OF {version}"))
    if len(versions) > 1:
        feed = ask(lambda: raw_feed(spark, table, versions[0], versions[-1]).drop("_commit_timestamp"))
        yield {"changesFrom": versions[0]} | feed


def lines_for(spark: SparkSession, name: str) -> list[str]:
    return [json.dumps({"table": name} | entry, separators=(",", ":")) for entry in entries_for(spark, CORPUS / name)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help="a folder of the corpus; by default, all")
    parser.add_argument("--check", action="store_true", help="fail if the recorded digests differ; write nothing")
    arguments = parser.parse_args()
    names = arguments.tables or sorted(log.parent.name for log in CORPUS.glob("*/_delta_log"))
    if not names:
        sys.exit(f"no Delta tables in {CORPUS}")
    recorded: dict[str, list[str]] = {}
    for line in DIGESTS.read_text().splitlines():
        recorded.setdefault(json.loads(line)["table"], []).append(line)
    with session() as spark:
        found = {name: lines_for(spark, name) for name in names}
    if not arguments.check:
        DIGESTS.write_text("".join(f"{line}\n" for _, lines in sorted((recorded | found).items()) for line in lines))
    elif changed := [name for name in names if found[name] != recorded.get(name)]:
        sys.exit(f"{DIGESTS.name} differs from what the readers give for: {', '.join(changed)}")
    print(f"{len(names)} tables")


if __name__ == "__main__":
    main()
