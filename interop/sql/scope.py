"""Random expressions over the columns in sight. None can fail, since engines may evaluate rows in any order."""

import random
from typing import NamedTuple

from interop.sql.tables import RELATION

# A kind is named after the tables' column of that type.
KINDS = list(RELATION)
NUMERIC = ["k", "n", "x", "d"]


class Value(NamedTuple):
    sql: str
    kind: str


class Scope:
    def __init__(self, rng: random.Random, columns: list[Value]) -> None:
        self.rng, self.columns = rng, columns

    def __add__(self, other: "Scope") -> "Scope":
        return Scope(self.rng, self.columns + other.columns)

    def constant(self, kind: str) -> str:
        return self.rng.choice(RELATION[kind].literals())

    def column(self, *kinds: str) -> Value:
        """A constant stands in if there is no column of these kinds."""
        fitting = [column for column in self.columns if not kinds or column.kind in kinds]
        return self.rng.choice(fitting) if fitting else Value(self.constant(kinds[0]), kinds[0])

    def some(self, most: int) -> list[Value]:
        return self.rng.sample(self.columns, self.rng.randint(1, min(most, len(self.columns))))

    def value(self, *kinds: str) -> Value:
        sql, kind = self.column(*kinds)
        if self.rng.random() < 0.75:
            return Value(sql, kind)
        # Those that make something of NULL must not move across an outer join.
        forms = [
            f"coalesce({sql}, {self.constant(kind)})",
            f"CASE WHEN {self.test()} THEN {sql} ELSE {self.column(kind).sql} END",
            {"k": f"({sql} + 1)", "n": f"({sql} % 2)", "s": f"upper({sql})", "b": f"({self.test()})"}.get(kind, sql),
        ]
        return Value(self.rng.choice(forms), kind)

    def test(self) -> str:
        sql, kind = self.column()
        operator = self.rng.choice(["=", "<>", "<", "<=", ">", ">=", "<=>"])
        return self.rng.choice(
            [
                f"{sql} {operator} {self.constant(kind)}",
                f"{sql} {operator} {self.column(kind).sql}",
                f"{sql} IS NULL",
                f"{sql} IS NOT NULL",
                f"{sql} {self.rng.choice(['IN', 'NOT IN'])} ({self.constant(kind)}, {self.constant(kind)})",
            ]
        )

    def condition(self) -> str:
        a, b = self.test(), self.test()
        return self.rng.choice([a, a, f"({a} OR {b})", f"({a} OR {b})", f"{a} AND {b}", f"NOT ({a} AND {b})"])

    def where(self, chance: float = 0.3) -> str:
        return f" WHERE {self.condition()}" if self.rng.random() < chance else ""

    def pair(self, other: "Scope") -> tuple[Value, Value]:
        """A value from here and one from there that can be compared, at times numbers of two types."""
        shared = [kind for kind in KINDS if all(kind in {c.kind for c in side.columns} for side in (self, other))]
        left = self.value(*shared)
        mixed = left.kind in NUMERIC and self.rng.random() < 0.2
        return left, other.value(*NUMERIC) if mixed else other.value(left.kind)

    def link(self, other: "Scope", operators: list[str]) -> str:
        left, right = self.pair(other)
        return f"{left.sql} {self.rng.choice(operators)} {right.sql}"

    def aggregate(self) -> Value:
        sql, kind = self.column()
        small = self.column("k").sql
        return self.rng.choice(
            [
                Value("count(*)", "n"),
                Value(f"count({sql})", "n"),
                Value(f"min({sql})", kind),
                Value(f"max({sql})", kind),
                Value(f"sum({small})", "n"),
                Value(f"avg({small})", "x"),
                Value(f"sum({self.column('x').sql})", "x"),
            ]
        )

    def rich_aggregate(self) -> Value:
        call = self.aggregate()
        if self.rng.random() < 0.3:
            call = call._replace(sql=call.sql.replace("(", "(DISTINCT ", "*" not in call.sql))
        if self.rng.random() < 0.3:
            call = call._replace(sql=f"{call.sql} FILTER (WHERE {self.test()})")
        return call
