"""The tables of a run, as queries from which Spark writes them."""

import random
from pathlib import Path
from typing import NamedTuple

SAMPLE_ROWS = 48
COLUMNS_PER_POOL = 3


class Pool(NamedTuple):
    type: str
    values: list[str]

    def literals(self) -> list[str]:
        return [self.literal(value) for value in [*self.values, "NULL"]]

    def literal(self, value: str) -> str:
        bare = self.type in ("STRING", "BOOLEAN", "BINARY", "INT") and value != "NULL"
        return f"({value})" if bare and value[0] == "-" else value if bare else f"CAST({value} AS {self.type})"


def blocks(name: str) -> list[list[str]]:
    """The paragraphs of a text file beside this one, less its comments."""
    paragraphs = Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n\n")
    return [lines for text in paragraphs if (lines := [line for line in text.splitlines() if line[0] != "#"])]


POOLS = {
    head.split()[0]: Pool(head.partition(" ")[2], " ; ".join(lines).split(" ; "))
    for head, *lines in blocks("values.txt")
}

# The columns of the tables that are joined have few values, so that keys meet and repeat.
RELATION = {
    "k": Pool("INT", ["0", "1", "1", "2", "2", "3", "-1"]),
    "n": Pool("BIGINT", ["0", "1", "2", "3", "9223372036854775807", "-9223372036854775808"]),
    "x": Pool("DOUBLE", ["0", "'-0.0'", "1", "2", "2.5", "'NaN'", "'Infinity'", "'-Infinity'"]),
    "d": Pool("DECIMAL(20,2)", ["0", "1", "2", "2.5", "-0.01", "999999999999999999.99"]),
    "s": Pool("STRING", ["''", "'a'", "'a'", "'A'", "'b'", "'é'", "'東京'"]),
    "day": Pool("DATE", ["'2024-02-28'", "'2024-02-29'", "'2024-03-01'", "'1969-12-31'", "'9000-12-31'"]),
    "b": POOLS["boolean"],
}
NESTED = {"xs": POOLS["ints"], "m": POOLS["map"], "r": POOLS["struct"], "rs": POOLS["structs"]}
RELATION_ROWS = {"t1": 14, "t2": 11, "t3": 6, "one": 1, "nothing": 0}

# Each column's values as SQL.
Columns = dict[str, list[str]]


def drawn(rng: random.Random, pool: Pool, count: int) -> list[str]:
    """Every value occurs, if there is room."""
    literals = pool.literals()
    return rng.sample(literals + rng.choices(literals, k=max(0, count - len(literals))), count)


def sample(rng: random.Random) -> Columns:
    """The column g makes groups of many sizes."""
    groups = [
        f"CAST({group} AS INT)" for group in [*rng.choices(["NULL", 1, 1, 1, 2, 3, 4], k=SAMPLE_ROWS - 3), 5, 5, 6]
    ]
    return {"id": list(map(str, range(SAMPLE_ROWS))), "g": groups} | {
        f"{name}_{i}": drawn(rng, pool, SAMPLE_ROWS) for name, pool in POOLS.items() for i in range(COLUMNS_PER_POOL)
    }


def relation(rng: random.Random, count: int) -> Columns:
    return {"id": list(map(str, range(count)))} | {
        name: drawn(rng, pool, count) for name, pool in (RELATION | NESTED).items()
    }


def as_query(columns: Columns) -> str:
    rows = ", ".join(f"({', '.join(row)})" for row in zip(*columns.values()))
    return f"SELECT * FROM VALUES {rows} AS t({', '.join(columns)})"


def relations(rng: random.Random) -> dict[str, str]:
    return {name: f"{as_query(relation(rng, count or 1))} LIMIT {count}" for name, count in RELATION_ROWS.items()}
