"""Fills in the expected rows of the query tests by running them on Spark. Needs pyspark and Java.

Usage: answers.py [FILE.txt]...
Cases marked "own" are left as they are. For an "error" case, Spark must fail too.
"""

import json
import math
import os
import sys
import time
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from py4j.protocol import Py4JJavaError
from pyspark.errors import PySparkException  # type: ignore[import-not-found, unused-ignore]
from pyspark.sql import Row, SparkSession  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).parent
DIVIDER = "\n----\n"
SETTINGS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.master": "local[1]",
    "spark.sql.ansi.doubleQuotedIdentifiers": "true",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.parquet.filterPushdown": "false",  # it would skip NaNs, which statistics leave out
    "spark.sql.parquet.mergeSchema": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.shuffle.partitions": "1",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def as_json(value: object) -> str:
    if isinstance(value, Row):
        value = value.asDict()
    if isinstance(value, dict):
        return "{" + ",".join(f"{as_json(str(key))}:{as_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_json, value)) + "]"
    if isinstance(value, str | date):
        return json.dumps(as_text(value), ensure_ascii=False)
    return "null" if value is None else as_text(value)


def as_text(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case float():
            return repr(value).removesuffix(".0")
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.isoformat(timespec="microseconds").rstrip("0").rstrip(".") + "Z"
        case bytes() | bytearray():
            return value.hex()
        case Row() | dict() | list():
            return as_json(value)
    return "NULL" if value is None else str(value)


def answer(spark: SparkSession, block: str) -> str:
    question, _, known = (block + "\n").partition(DIVIDER)
    question = question.rstrip("\n")
    header, *statement = [line for line in question.split("\n") if not line.startswith("#")]
    words, failure, lines = header.split(), None, []
    if "own" not in words:
        try:
            rows = spark.sql("\n".join(statement)).collect()
            lines = [" ".join(as_text(cell) or "''" for cell in row) for row in rows]
        except (PySparkException, Py4JJavaError) as error:
            failure = error
        if (failure is not None) != ("error" in words):
            print(f"Spark disagrees:\n{question}\n{failure or lines}"[:700], file=sys.stderr)
        elif failure is None:
            known = "".join(line + "\n" for line in (lines if "ordered" in words else sorted(lines)))
    return question + DIVIDER + known


def main() -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    spark = SparkSession.builder.config(map=dict(SETTINGS)).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for table in (HERE / "tables").iterdir():
        spark.read.parquet(str(table)).createTempView(table.stem)
    for path in [Path(name) for name in sys.argv[1:]] or sorted(HERE.glob("*.txt")):
        blocks = path.read_text().rstrip("\n").split("\n\n")
        path.write_text("\n".join(answer(spark, block) for block in blocks))


if __name__ == "__main__":
    main()
