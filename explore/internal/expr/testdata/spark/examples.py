"""Fills in the examples in this folder by running them on Spark. Needs pyspark and Java.

Usage: examples.py [FILE.txt]...
A line is an expression, to which this adds `=> value :: type`. For `expression !! message`, Spark must fail too.
"""

import json
import math
import os
import re
import struct
import sys
import time
from datetime import date, datetime, timedelta
from datetime import time as clock
from decimal import Decimal
from pathlib import Path
from typing import Any

from py4j.protocol import Py4JJavaError  # type: ignore[import-not-found, unused-ignore]
from pyspark.errors import PySparkException  # type: ignore[import-not-found, unused-ignore]
from pyspark.sql import SparkSession  # type: ignore[import-not-found, unused-ignore]

HERE = Path(__file__).parent
SETTINGS = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.master": "local[1]",
    "spark.sql.ansi.enabled": "true",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timeType.enabled": "true",
    "spark.sql.variable.substitute": "false",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}


def float_text(value: float, single: bool) -> str:
    if not math.isfinite(value):
        return json.dumps(value)
    texts = (f"{value:.{digits}e}" for digits in range(9))
    exact = struct.pack("f", value) if single else b""
    shortest = Decimal(next(t for t in texts if struct.pack("f", float(t)) == exact) if single else repr(value))
    return f"{shortest.normalize():f}" if value == 0 or 1e-6 <= abs(value) < 1e21 else f"{shortest.normalize():e}"


def duration_text(value: timedelta) -> str:
    sign, size = "-" * (value < timedelta()), abs(value)
    seconds = Decimal(size.seconds % 60) + Decimal(size.microseconds) / 10**6
    parts = [(size.seconds // 3600, "H"), (size.seconds // 60 % 60, "M"), (seconds, "S")]
    rest = "".join(f"{sign}{amount}{unit}" for amount, unit in parts if amount)
    return "P" + (f"{sign}{size.days}D" if size.days else "") + ("T" + rest if rest else "" if size.days else "T0S")


def as_json(value: Any, kind: Any) -> str:
    if value is None:
        return "null"
    text = as_text(value, kind)
    quoted = isinstance(value, str | bytes | date | clock | timedelta) or text in ("NaN", "Infinity", "-Infinity")
    return json.dumps(text, ensure_ascii=False) if quoted else text


def as_text(value: Any, kind: Any) -> str:
    """Spells a value as docs/values.md does."""
    match kind.typeName(), value:
        case _, None:
            return "NULL"
        case "struct", _:
            members = zip(kind.fields, value, strict=True)
            return "{" + ",".join(f'"{field.name}":{as_json(item, field.dataType)}' for field, item in members) + "}"
        case "map", _:
            pairs = (f'"{as_text(key, kind.keyType)}":{as_json(item, kind.valueType)}' for key, item in value.items())
            return "{" + ",".join(pairs) + "}"
        case "array", _:
            return "[" + ",".join(as_json(item, kind.elementType) for item in value) + "]"
        case "variant", _:
            return str(value.toJson())
        case name, float():
            return float_text(value, name == "float")
        case name, datetime() | clock():
            return value.isoformat(timespec="microseconds").rstrip("0").rstrip(".") + (
                "Z" if name == "timestamp" else ""
            )
        case _, timedelta():
            return duration_text(value)
        case _, Decimal():
            return f"{value:f}"
        case _, bytes():
            return value.hex()
    return str(value).lower() if isinstance(value, bool) else str(value)


def answer(spark: SparkSession, line: str) -> str:
    if not line or line.startswith("#"):
        return line
    expression, fails, _ = line.partition(" !! ")
    expression = expression.rsplit(" => ", 1)[0]
    try:
        frame = spark.sql("SELECT " + expression)
        kind = frame.schema[0].dataType
        name = re.sub(r"interval[a-z ]*", "interval", kind.simpleString().replace("time(6)", "time"))
        # Python's order for a map is not Spark's.
        if kind.typeName() == "map":
            value: Any = dict(spark.sql(f"SELECT map_entries({expression})").collect()[0][0] or [])
            value = None if frame.collect()[0][0] is None else value
        else:
            value = frame.collect()[0][0]
        result = f"{as_text(value, kind)} :: {name}"
    except (PySparkException, Py4JJavaError) as error:
        if not fails:
            print(f"Spark fails on {expression}: {str(error).splitlines()[0]:.200}", file=sys.stderr)
        return line
    if fails:
        print(f"Spark answers {expression} with {result}", file=sys.stderr)
    return line if fails else f"{expression} => {result}"


def start() -> SparkSession:
    os.environ["TZ"] = "UTC"
    time.tzset()
    spark = SparkSession.builder.config(map=dict(SETTINGS)).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    return spark


def main() -> None:
    spark = start()
    for path in [Path(name) for name in sys.argv[1:]] or sorted(HERE.glob("*.txt")):
        path.write_text("".join(answer(spark, line) + "\n" for line in path.read_text().splitlines()))


if __name__ == "__main__":
    main()
