"""Where Lakeglass differs from Spark on purpose. docs/functions.md and docs/sql.md tell users."""

import re
from typing import NamedTuple


class Difference(NamedTuple):
    """The patterns must all be found: in the statement with its row's values, in Spark's outcome and in ours."""

    reason: str
    sql: str
    spark: str = ""
    ours: str = ""


DIFFERENCES = [
    Difference(
        "a float, timestamp or nested value as a string has the text of docs/values.md, as everywhere else",
        r"(?i)cast\(CAST\(.* AS (FLOAT|DOUBLE|TIMESTAMP|TIMESTAMP_NTZ|\w+<.*>)\) AS STRING\)$",
        "of string$",
        "of string$",
    ),
    Difference("to_json keeps NULL members, as JSON Lines does", r"to_json\(.*struct\(.*NULL", "of string$", ":null"),
    Difference("to_json writes decimals without an exponent", r"to_json\(.*DECIMAL", r"\dE-", "of string$"),
    Difference(
        "decimals are compared exactly, where Spark rounds one to fit both into 38 digits",
        r"^(?=.*DECIMAL\(38,0\))(?=.*DECIMAL\((38,18|9,2)\))SELECT (nullif|.* (==?|!=|<|>|<=|>=|<>|<=>) )",
        r"^\S+ of ",
        r"^\S+ of ",
    ),
    Difference(
        "negation and abs keep all 38 digits, where Spark rounds to 34",
        r"^SELECT (-|negative|abs)\(CAST\(-?9{20}",
        "NUMERIC_VALUE_OUT_OF_RANGE",
        "^-?9{20}",
    ),
    Difference(
        "floor and ceil of a float outside bigint fail, where Spark gives 0 or the nearest bigint",
        r"^SELECT (floor|ceil|ceiling)\(",
        "^(0|9223372036854775807|-9223372036854775808) of bigint",
        "(NaN|Infinity|e\\+).*overflow",
    ),
    Difference(
        "a date past the last one fails, where Spark wraps around",
        r"^SELECT date_?(add|sub)\(.*214748364[78]",
        r'^"[-+]58\d{5}-',
        "overflow",
    ),
    Difference(
        "DIV of decimals fails outside bigint, where Spark wraps around",
        r"DECIMAL.* div | div .*DECIMAL",
        "of bigint$",
        "overflow",
    ),
    Difference(
        "pmod by the least integer does not wrap around",
        r"^SELECT pmod\(.*, (CAST)?\(-(2147483648|9223372036854775808)\b",
        r"^\d+ of",
        r"^-\d+ of",
    ),
    Difference(
        "date_trunc of a timestamp_ntz keeps that type",
        r"^SELECT date_trunc\(.*NTZ\)\)$",
        "of timestamp$",
        "of timestamp_ntz$",
    ),
    Difference(
        "one bad element makes all of a try_cast NULL", r"^SELECT try_cast\(.* AS ARRAY<\w+>\)$", r"^\[.*null", "^NULL"
    ),
    Difference("a bad constant zone fails even if no row needs it", r"NULL", "^NULL of", r"^line \d.*no time zone"),
    Difference("a try_ function gives NULL for a bad zone in a column", r"^SELECT try_", "INVALID_TIMEZONE", "^NULL"),
    Difference(
        "a character is one code point, where Spark counts UTF-16 units",
        r"^SELECT (format_string|printf|mask|regexp_\w+|split)\(.*😀",
        " of ",
        " of ",
    ),
    Difference(
        "IN over a subquery gives NULL in the select list too, as the standard says, where Spark gives false",
        r"^SELECT id, \w+ IN \(SELECT",
        "of int, boolean$",
        "of int, boolean$",
    ),
]


def deliberate(sql: str, spark: str, ours: str) -> str | None:
    for difference in DIFFERENCES:
        if all(re.search(*pair) for pair in zip(difference[1:], [sql, spark, ours], strict=True)):
            return difference.reason
    return None
