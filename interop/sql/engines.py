"""Spark and Lakeglass over the same Parquet files."""

import hashlib
import json
import re
import sqlite3
import subprocess
from contextlib import ExitStack
from decimal import Decimal
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyspark.sql import SparkSession

from interop import spelling as spell
from interop.spark import plain_session
from interop.spelling import Cell
from interop.sql.outcome import Outcome, Row
from interop.sql.tables import SAMPLE_ROWS
from interop.variants import from_variant

ORACLE = Path(__file__).with_name("Oracle.java").read_text()
SETTINGS = {
    "spark.sql.alwaysInlineCommonExpr": "true",  # or only a whole plan could evaluate nullif and BETWEEN
    "spark.sql.ansi.enabled": "true",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.datetime.java8API.enabled": "true",
    "spark.sql.sort.enableRadixSort": "false",  # it moves rows around NULL keys, and so changes which is first
    "spark.sql.timeType.enabled": "true",
}
# Several row groups in each table give our pruning something to get wrong.
GROUP_ROWS = 5


class Spark:
    """Writes the tables below a folder and keeps its answers there. The JVM starts with the first answer not kept."""

    def __init__(self, tables: dict[str, str], folder: Path, stack: ExitStack) -> None:
        recipe = json.dumps([tables, SETTINGS, ORACLE, metadata.version("pyspark")])
        self.folder, self.stack = folder / hashlib.sha256(recipe.encode()).hexdigest()[:12], stack
        self.folder.mkdir(parents=True, exist_ok=True)
        self.paths = [self.folder / f"{name}.parquet" for name in tables]
        for path in self.paths:
            if not path.exists():
                pq.write_table(self.session.sql(tables[path.stem]).toArrow(), path, row_group_size=GROUP_ROWS)
        self.kept = sqlite3.connect(self.folder / "answers.db", isolation_level=None, timeout=60)
        stack.callback(self.kept.close)
        self.kept.execute("PRAGMA synchronous = OFF")
        self.kept.execute("CREATE TABLE IF NOT EXISTS answers (question PRIMARY KEY, answer)")

    @cached_property
    def session(self) -> SparkSession:
        return self.stack.enter_context(plain_session(SETTINGS))

    @cached_property
    def oracle(self) -> Any:
        jvm: Any = self.session._jvm
        compiler = jvm.org.codehaus.janino.SimpleCompiler()
        compiler.cook(ORACLE)
        gateway: Any = self.session.sparkContext._gateway
        arguments = gateway.new_array(jvm.Object, 1)
        arguments[0] = self.session._jsparkSession
        oracle = compiler.getClassLoader().loadClass("Oracle").getConstructors()[0].newInstance(arguments)
        for path in self.paths:
            oracle.open(path.stem, str(path))
        return oracle

    def ask(self, method: str, sql: str) -> Any:
        question = f"{method} {sql}"
        if kept := self.kept.execute("SELECT answer FROM answers WHERE question = ?", [question]).fetchone():
            return json.loads(kept[0])
        answer = getattr(self.oracle, method)(sql)
        self.kept.execute("INSERT OR REPLACE INTO answers VALUES (?, ?)", [question, answer])
        return json.loads(answer)

    def query(self, sql: str) -> Outcome:
        answer = self.ask("query", sql)
        return outcome_of(answer, answer.get("rows", []), answer.get("error", ""))

    def each_row(self, sql: str) -> list[Outcome]:
        answer = self.ask("eachRow", sql)
        rows = answer.get("rows") or [answer["error"]] * SAMPLE_ROWS
        return [outcome_of(answer, [], row) if isinstance(row, str) else outcome_of(answer, [row], "") for row in rows]


def outcome_of(answer: Any, rows: list[Any], error: str) -> Outcome:
    kinds = [field["type"] for field in answer["schema"]["fields"]] if "schema" in answer else []
    cells: list[Row] = [[cell.json if (cell := spelled(*pair)) else None for pair in zip(row, kinds)] for row in rows]
    return Outcome(list(map(type_name, kinds)), cells, error, planned="schema" in answer)


def type_name(kind: Any) -> str:
    """We have one type of interval, and one of time."""
    match kind:
        case {"type": "array"}:
            return f"array<{type_name(kind['elementType'])}>"
        case {"type": "map"}:
            return f"map<{type_name(kind['keyType'])},{type_name(kind['valueType'])}>"
        case {"type": "struct"}:
            return "struct<" + ",".join(f"{field['name']}:{type_name(field['type'])}" for field in kind["fields"]) + ">"
    names = {"byte": "tinyint", "short": "smallint", "integer": "int", "long": "bigint"}
    return names.get(kind) or re.sub(r"^(interval|time)\b.*", r"\1", kind)


def spelled(value: Any, kind: Any) -> Cell | None:
    """Turns what Oracle.java gives into the text of docs/values.md."""
    if value is None:
        return None
    match kind:
        case {"type": "array"}:
            return spell.array([spelled(item, kind["elementType"]) for item in value])
        case {"type": "map"}:
            keys = [cell.text if (cell := spelled(key, kind["keyType"])) else "NULL" for key in value[0]]
            return spell.mapping([(key, spelled(item, kind["valueType"])) for key, item in zip(keys, value[1])])
        case {"type": "struct"}:
            return spell.mapping([(f["name"], spelled(item, f["type"])) for f, item in zip(kind["fields"], value)])
        case "float" | "double":
            return spell.floating(float.fromhex(value), single=kind == "float")
        case "string":
            return spell.quoted(bytes.fromhex(value).decode(errors="backslashreplace"))
        case "variant":
            return from_variant(bytes.fromhex(value))
        case "date":
            return spell.quoted(spell.date(value))
        case "timestamp" | "timestamp_ntz":
            return spell.timestamp(value * 1000, utc=kind == "timestamp")
        case "interval":
            return spell.quoted(f"P{value[0]}M{value[1]}DT{Decimal(value[2]).scaleb(-6):f}S")
    if kind.startswith("interval"):
        return spelled([value, 0, 0] if re.search("year|month", kind) else [0, 0, value], "interval")
    if kind.startswith("time"):
        return spell.quoted(spell.clock(value))
    return spell.bare(value) if kind.startswith("decimal") else spell.from_python(value)


class Lakeglass:
    def __init__(self, driver: Path, tables: list[Path], stack: ExitStack) -> None:
        self.command, self.stack = [driver, *tables], stack
        self.start()

    def start(self) -> None:
        process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")
        self.stack.enter_context(process)
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout

    def query(self, sql: str) -> list[Outcome]:
        """The outcomes with shortcuts on and off."""
        print(json.dumps(sql), file=self.input, flush=True)
        if line := self.output.readline():
            return [
                Outcome(
                    [re.sub("[` ]", "", kind) for kind in o["types"] or []], o["rows"] or [], o["error"], o["planned"]
                )
                for o in json.loads(line)
            ]
        self.start()
        return [Outcome([], [], "the driver ended")] * 2

    def each_row(self, sql: str, ids: list[int]) -> dict[int, list[Outcome]]:
        """The outcomes for some rows of a table, which are split up until each error has a row to itself."""
        whole = self.query(f"{sql} WHERE id IN ({', '.join(map(str, ids))})" if len(ids) < SAMPLE_ROWS else sql)
        if len(ids) == 1 or not any(outcome.planned for outcome in whole):
            return dict.fromkeys(ids, whole)
        if not any(outcome.error or len(outcome.rows) != len(ids) for outcome in whole):
            return {row: [o._replace(rows=[o.rows[place]]) for o in whole] for place, row in enumerate(ids)}
        halves = self.each_row(sql, ids[::2]) | self.each_row(sql, ids[1::2])
        # Rows must not fail only in company.
        return halves if any(o.error for both in halves.values() for o in both) else dict.fromkeys(ids, whole)
