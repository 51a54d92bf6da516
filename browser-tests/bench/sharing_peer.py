"""Has the official Delta Sharing client read the date and price of the items shipped between two days of a year."""

import argparse
import hashlib
import json
import sys
import time
from datetime import date

import delta_sharing


def comparison(op: str, column: str, kind: str, value: object) -> object:
    literal = {"op": "literal", "value": str(value), "valueType": kind}
    return {"op": op, "children": [{"op": "column", "name": column, "valueType": kind}, literal]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", help="PROFILE#share.schema.table")
    parser.add_argument("format", choices=["parquet", "delta"], help="the response format")
    parser.add_argument("first", type=date.fromisoformat)
    parser.add_argument("last", type=date.fromisoformat)
    arguments = parser.parse_args()
    conditions = [
        comparison("equal", "year", "long", arguments.first.year),
        comparison("greaterThanOrEqual", "l_shipdate", "date", arguments.first),
        comparison("lessThanOrEqual", "l_shipdate", "date", arguments.last),
    ]
    hints = json.dumps({"op": "and", "children": conditions})
    start = time.perf_counter()
    # The client takes no list of columns, and leaves the filtering to its caller.
    frame = delta_sharing.load_as_pandas(
        arguments.table, jsonPredicateHints=hints, use_delta_format=arguments.format == "delta"
    )
    found = frame.loc[frame["l_shipdate"].between(arguments.first, arguments.last), ["l_shipdate", "l_extendedprice"]]
    milliseconds = (time.perf_counter() - start) * 1000
    lines = sorted(f"{day},{price}" for day, price in found.itertuples(index=False))
    digest = hashlib.sha256("\n".join(lines).encode()).hexdigest()
    json.dump({"milliseconds": milliseconds, "rows": [[str(len(lines)), digest]]}, sys.stdout)


if __name__ == "__main__":
    main()
