"""Write the Delta table `faulty` with deltalake, and violations.txt with the rows that DuckDB finds at fault in it."""

import json
import shutil
from pathlib import Path

import duckdb
import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

HERE = Path(__file__).parent
TABLE = HERE / "faulty"
CONSTRAINTS = {"positive": "qty > 0", "known": "lower(status) IN (\"new\", 'paid') OR qty = 3"}


def rows(ids: range) -> pa.Table:
    return pa.table(
        {
            "id": [None if n % 17 == 0 else n % 37 for n in ids],
            "qty": [None if n % 19 == 0 else n % 13 for n in ids],
            "status": [None if n == 8 else "lost" if n % 21 == 3 else "Paid" for n in ids],
            "order id": [None if n % 4 == 0 else n * 28 for n in ids],
            "ship": [None if n % 9 == 0 else {"city": None if n % 6 == 0 else "Oslo"} for n in ids],
            "day": [n % 2 for n in ids],
        }
    )


def write() -> None:
    shutil.rmtree(TABLE, ignore_errors=True)
    for ids in range(1, 25), range(25, 50):
        write_deltalake(TABLE, rows(ids), mode="append", partition_by=["day"])
    DeltaTable(TABLE).delete("qty = 12 AND day = 0")
    # deltalake checks a new constraint, so this commit stands for a writer that does not.
    log = TABLE / "_delta_log"
    actions = map(json.loads, (log / f"{0:020}.json").read_text().splitlines())
    metadata = next(action["metaData"] for action in actions if "metaData" in action)
    schema = json.loads(metadata["schemaString"])
    fields = {field["name"]: field for field in schema["fields"]}
    fields["status"]["nullable"] = fields["ship"]["type"]["fields"][0]["nullable"] = False
    fields["day"]["metadata"]["delta.invariants"] = json.dumps({"expression": {"expression": "day * qty < 12"}})
    metadata["schemaString"] = json.dumps(schema)
    metadata["configuration"] = {f"delta.constraints.{name}": text for name, text in CONSTRAINTS.items()}
    protocol = {"minReaderVersion": 1, "minWriterVersion": 3}
    (log / f"{3:020}.json").write_text(f"{json.dumps({'metaData': metadata})}\n{json.dumps({'protocol': protocol})}\n")


def found(name: str, kind: str, problem: str, columns: list[str], rest: str) -> list[str]:
    values = ", ".join(f"'{column}', \"{column}\"" for column in columns)
    query = f"SELECT {problem}, filename, file_row_number, json_object({values}) FROM t {rest}"
    return [
        f"{name} {kind} {said} testdata/catalog/{Path(file).relative_to(HERE)} {row} {cells}"
        for said, file, row, cells in duckdb.execute(query).fetchall()
    ]


def check(name: str, text: str, columns: list[str]) -> list[str]:
    condition = text.replace('"', "'")
    problem = f"'the condition is ' || coalesce(({condition})::text, 'NULL')"
    return found(f"{name} CHECK ({text})".strip(), "CHECK", problem, columns, f"WHERE ({condition}) IS NOT TRUE")


def not_null(column: str, also: str = "true") -> list[str]:
    rest = f"WHERE {column} IS NULL AND {also}"
    return found(f"{column} NOT NULL", "NOT NULL", "'the value is NULL'", column.split(".")[:1], rest)


def repeats(kind: str, key: list[str]) -> list[str]:
    name, count = f"{kind} ({', '.join(key)})", f"count(*) OVER (PARTITION BY {', '.join(key)})"
    known = " AND ".join(f"{column} IS NOT NULL" for column in key)
    lines = found(name, kind, f"{count} || ' rows have this key'", key, f"WHERE {known} QUALIFY {count} > 1")
    if kind == "PRIMARY KEY":
        lines += found(name, kind, "'the key has a NULL'", key, f"WHERE NOT ({known})")
    return lines


def orphans(column: str, references: str, keys: str) -> list[str]:
    rest = f'WHERE "{column}" NOT IN ({keys})'
    name = f"FOREIGN KEY ({column}) REFERENCES {references}"
    return found(name, "FOREIGN KEY", "'no referenced row has this key'", [column], rest)


def case(arguments: str, lines: list[str]) -> str:
    return "\n".join(["query", f"CALL validate_constraints({arguments})", "----", *sorted(lines)])


def read(version: int, name: str = "t") -> None:
    files = DeltaTable(TABLE, version=version).file_uris()
    duckdb.read_parquet(files, filename=True, file_row_number=True, hive_partitioning=True).create_view(name)


def main() -> None:
    write()
    read(2)
    stated = (
        not_null("status")
        + not_null("ship.city", "ship IS NOT NULL")
        + check("positive", CONSTRAINTS["positive"], ["qty"])
        + check("known", CONSTRAINTS["known"], ["qty", "status"])
        + check("day", "day * qty < 12", ["qty", "day"])
    )
    orders = f"SELECT id FROM '{HERE.parent / 'queries/tables/orders.parquet'}'"
    given = "'faulty', table_constraints => false, "
    read(0, "earliest")
    cases = [
        case("'faulty'", stated),
        case("'lakeglass.default.Faulty', 'ID', not_null => 'status'", stated + repeats("PRIMARY KEY", ["id"])),
        case(given + "primary_key => 'qty, day'", repeats("PRIMARY KEY", ["qty", "day"])),
        case(given + "unique => 'id', not_null => 'qty'", repeats("UNIQUE", ["id"]) + not_null("qty")),
        case(given + "check => 'id <> 5'", check("", "id <> 5", ["id"])),
        case(
            given + "foreign_key => 'order id', references => 'orders(id)'",
            orphans("order id", "orders(id)", orders),
        ),
        case(
            given + "foreign_key => 'id', references => 'faulty VERSION AS OF 0'",
            orphans("id", "faulty VERSION AS OF 0", "SELECT id FROM earliest WHERE id IS NOT NULL"),
        ),
    ]
    read(1)
    cases.append(case("'faulty VERSION AS OF 1', check => 'qty < 12'", check("", "qty < 12", ["qty"])))
    (HERE / "violations.txt").write_text("\n\n".join(cases) + "\n")


if __name__ == "__main__":
    main()
