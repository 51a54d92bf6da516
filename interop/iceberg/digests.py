"""Record what Spark reads from the tables of the public Iceberg corpus that state no rows, as digests.

Nothing in this file runs or reads Lakeglass.
"""

import argparse
import json
import re
import sys

from pyspark.sql import SparkSession

from interop.iceberg.spark import BUCKET, TESTDATA, keep_in, session
from interop.local import PROJECT
from interop.spark import answer_of

CORPUS = PROJECT.parent / "shared" / "corpus" / "iceberg"
DIGESTS = TESTDATA / "digests.jsonl"

# Its results are stated in SOURCES.tsv. Spark refuses it, since a manifest has the wrong size for a file.
STATED = "duckdb-name_mapping"
# Iceberg's readers fail on the lists that Hive wrote, so Spark reads the table's one file as plain Parquet.
ONE_FILE = {"impala-migrated_complex_test": "000000_0"}


def lines(spark: SparkSession) -> str:
    found = []
    for source in (CORPUS / "SOURCES.tsv").read_text().splitlines()[1:]:
        table, facts = source.partition("\t")[0], dict(re.findall(r"(\w+)=([^;\t]*)", source))
        if (CORPUS / table / "_expected").exists() or table == STATED or ".orc" in facts["files"]:
            continue
        name = facts["location"].rpartition("/")[2]
        if table in ONE_FILE:
            answer = answer_of(spark.read.parquet((CORPUS / table / ONE_FILE[table]).as_uri()))
        else:
            keep_in(spark, CORPUS / table, name)
            answer = answer_of(spark.read.format("iceberg").load(f"{BUCKET}/{name}/{facts['newest']}"))
        found.append({"table": table, "rows": len(answer.rows), "digest": answer.digest()})
    return "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the recorded digests differ; write nothing")
    check = parser.parse_args().check
    with session() as spark:
        found = lines(spark)
    if not check:
        DIGESTS.write_text(found)
    elif found != DIGESTS.read_text():
        sys.exit(f"{DIGESTS.name} differs from what Spark gives:\n{found}")


if __name__ == "__main__":
    main()
