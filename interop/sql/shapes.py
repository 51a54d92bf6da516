"""Random queries: joins, subqueries, set operations, grouping, windows and generators, also inside one another."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from interop.sql.scope import KINDS, Scope, Value

JOINS = ["INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]
SET_OPERATIONS = [operation + rows for operation in ["UNION", "INTERSECT", "EXCEPT"] for rows in ["", " ALL"]]
INEQUALITIES = ["<", "<=", ">", "<>"]
# A run must find each of these words in a query to which both engines gave the same rows.
WORDS = [
    *(f"{join} JOIN" for join in [*JOINS, "CROSS"]),
    *(f"{operation} (" for operation in SET_OPERATIONS),
    *["USING (", "NATURAL", "LATERAL (", "LATERAL VIEW", "WITH ", "VALUES", "* EXCEPT", "QUALIFY", "ROWS BETWEEN"],
    *["RANGE BETWEEN", "GROUP BY ALL", "ROLLUP", "CUBE", "GROUPING SETS", "FILTER (", "(DISTINCT", "HAVING"],
]
PLACES = ["WHERE", "the select list", "HAVING"]
SUBQUERIES = ["IN", "NOT IN", "EXISTS", "NOT EXISTS", "scalar"]
FEATURES = {
    *WORDS,
    *(f"{join} JOIN on {on}" for join in JOINS for on in ["equality", "null-safe equality", "inequality"]),
    *(f"{correlated}{kind} subquery" for kind in SUBQUERIES for correlated in ["", "correlated "]),
    *(f"subquery in {place}" for place in PLACES),
    "join of three tables",
}


class Query(NamedTuple):
    shape: str
    sql: str
    features: set[str]
    ordered: bool


class Select(NamedTuple):
    """Its columns are named c0, c1 and so on."""

    sql: str
    kinds: list[str]


def select(items: list[Value], rest: str, head: str = "SELECT") -> Select:
    named = ", ".join(f"{item.sql} AS c{i}" for i, item in enumerate(items))
    return Select(f"{head} {named} FROM {rest}", [item.kind for item in items])


def column_names(count: int) -> str:
    return ", ".join(f"c{i}" for i in range(count))


def listed(values: list[Value]) -> str:
    return ", ".join(value.sql for value in values)


class Maker:
    """Makes one query. Its budget is how many of the tables may be queries in turn."""

    def __init__(self, rng: random.Random, budget: int) -> None:
        self.rng, self.budget, self.aliases = rng, budget, 0
        self.features: set[str] = set()

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def alias(self) -> str:
        self.aliases += 1
        return f"a{self.aliases}"

    def table(self) -> tuple[str, Scope]:
        [name], alias = self.rng.choices(["t1", "t2", "t3", "one", "nothing"], [8, 8, 5, 1, 1]), self.alias()
        return f"{name} {alias}", Scope(self.rng, [Value(f"{alias}.{kind}", kind) for kind in KINDS])

    def named(self, source: str, kinds: list[str]) -> tuple[str, Scope]:
        alias = self.alias()
        return f"{source} {alias}", Scope(self.rng, [Value(f"{alias}.c{i}", kind) for i, kind in enumerate(kinds)])

    def source(self) -> tuple[str, Scope]:
        if not self.budget or self.chance(0.3):
            return self.table()
        self.budget -= 1
        inner = self.rng.choice(SHAPES)(self)
        return self.named(f"({inner.sql})", inner.kinds)

    def over(self, source: str, scope: Scope) -> Select:
        head = "SELECT DISTINCT" if self.chance(0.1) else "SELECT"
        return select([scope.value() for _ in range(self.rng.randint(1, 4))], source + scope.where(), head)

    def plain(self) -> Select:
        sql, kinds = self.over(*self.source())
        limit = f" ORDER BY ALL LIMIT {self.rng.randrange(8)} OFFSET {self.rng.randrange(3)}"
        return Select(sql + limit * self.chance(0.5), kinds)

    def values(self) -> Select:
        source, scope = self.source()
        kinds = [column.kind for column in scope.some(2)]
        rows = ", ".join(f"({', '.join(map(scope.constant, kinds))})" for _ in range(self.rng.randint(1, 4)))
        table, added = self.named(f"(VALUES {rows})", kinds)
        names = column_names(len(kinds))
        return self.over(*self.joined(source, scope, f"{table}({names})", added))

    def joined(self, source: str, left: Scope, table: str, right: Scope) -> tuple[str, Scope]:
        if self.chance(0.08):
            return f"{source} CROSS JOIN {table}", left + right
        join = self.rng.choice(JOINS)
        [(name, operators)] = self.rng.choices(
            [("equality", ["="]), ("null-safe equality", ["<=>"]), ("inequality", INEQUALITIES)], [5, 2, 2]
        )
        self.features.add(f"{join} JOIN on {name}")
        on = left.link(right, operators)
        more = [left.link(right, ["=", "<=>", *INEQUALITIES]), left.test(), right.test(), (left + right).condition()]
        on += f" {self.rng.choice(['AND', 'AND', 'AND', 'OR'])} {self.rng.choice(more)}" * self.chance(0.5)
        return f"{source} {join} JOIN {table} ON {on}", left if " " in join else left + right

    def join(self) -> Select:
        return self.over(*self.joined(*self.source(), *self.source()))

    def joins(self) -> Select:
        self.features.add("join of three tables")
        source, scope = self.source()
        if self.chance(0.25):
            links = []
            for table, added in [self.source() for _ in range(self.rng.randint(2, 3))]:
                links.append(scope.link(added, ["=", "=", "=", "<=>", "<"]))
                source, scope = f"{source}, {table}", scope + added
            return select(scope.some(4), f"{source} WHERE {' AND '.join(links)}")
        if self.chance(0.25):
            inner, added = self.joined(*self.source(), *self.source())
            return self.over(*self.joined(source, scope, f"({inner})", added))
        for _ in range(self.rng.randint(2, 3)):
            source, scope = self.joined(source, scope, *self.source())
        return self.over(source, scope)

    def using(self) -> Select:
        """The star's columns show which were merged, and in which order."""
        kinds = self.rng.sample(KINDS, 4)
        keys, only_left, only_right = kinds[: self.rng.randint(1, 2)], kinds[2], kinds[3]
        left, right = (
            f"(SELECT {', '.join([own, *keys])} FROM {self.table()[0]}) {self.alias()}"
            for own in (only_left, only_right)
        )
        natural = self.chance(0.4)
        join = self.rng.choice(JOINS[:4] if natural else JOINS)
        source = (
            f"{left} NATURAL {join} JOIN {right}"
            if natural
            else f"{left} {join} JOIN {right} USING ({', '.join(keys)})"
        )
        kinds = [*keys, only_left, *[only_right] * (" " not in join)]
        where = Scope(self.rng, [Value(kind, kind) for kind in kinds]).where()
        names = column_names(len(kinds))
        return Select(f"SELECT * FROM (SELECT * FROM {source}{where}) {self.alias()}({names})", kinds)

    def correlation(self, inner: Scope, outer: Scope) -> str:
        more = [inner.test(), inner.link(outer, ["=", *INEQUALITIES])]
        link = inner.link(outer, ["=", "=", "=", "=", "<=>", *INEQUALITIES[:2]])
        return f" WHERE {link}" + f" AND {self.rng.choice(more)}" * self.chance(0.4)

    def subquery_value(self, outer: Scope) -> Value:
        table, inner = self.source()
        kind, correlated = self.rng.choice([*SUBQUERIES, "scalar"]), self.chance(0.65)
        self.features.add(f"{'correlated ' * correlated}{kind} subquery")
        source = table + (self.correlation(inner, outer) if correlated else inner.where(0.6))
        having = f" HAVING count(*) {self.rng.choice(['> 1', '< 2'])}" * self.chance(0.15)
        if "EXISTS" in kind:
            rest = f"1 FROM {source} GROUP BY {inner.column().sql}{having}" if having else f"* FROM {source}"
            return Value(f"{kind} (SELECT {rest})", "b")
        if "IN" in kind:
            left, right = map(list, zip(*[outer.pair(inner) for _ in range(1 + self.chance(0.2))]))
            return Value(f"({listed(left)}) {kind} (SELECT {listed(right)} FROM {source})", "b")
        if self.chance(0.2):
            # Spark applies the limit to the wrong rows unless the correlation equates two columns.
            value, key = inner.column(), inner.column()
            where = f" WHERE {key.sql} = {outer.column(key.kind).sql}" * correlated
            return Value(f"(SELECT {value.sql} AS v FROM {table}{where} ORDER BY v DESC LIMIT 1)", value.kind)
        call = inner.aggregate()
        item = f"coalesce({call.sql}, {inner.constant(call.kind)})" if self.chance(0.2) else call.sql
        return Value(f"(SELECT {item} FROM {source}{having})", call.kind)

    def subquery_test(self, outer: Scope) -> str:
        sql, kind = self.subquery_value(outer)
        if sql.startswith("(SELECT"):
            sql = f"{outer.column(kind).sql} {self.rng.choice(['=', '<=>', *INEQUALITIES])} {sql}"
        return self.rng.choice([sql, sql, sql, f"{sql} AND {outer.test()}", f"({sql} OR {outer.test()})"])

    def subquery(self) -> Select:
        source, scope = self.source()
        [place] = self.rng.choices(PLACES, [3, 2, 1])
        self.features.add(f"subquery in {place}")
        keys = scope.some(3)
        if place == "WHERE":
            return select(keys, f"{source} WHERE {self.subquery_test(scope)}")
        if place == "HAVING":
            having = self.subquery_test(Scope(self.rng, keys))
            return select([*keys, scope.aggregate()], f"{source} GROUP BY {listed(keys)} HAVING {having}")
        value = self.subquery_value(scope)
        if not value.sql.startswith(("(SELECT", "EXISTS", "NOT EXISTS")):
            # Here Spark's IN and NOT IN give false for NULL. When each of them is true still settles all three values.
            value = Value(f"coalesce({value.sql}, false)", "b")
        return select([*keys, value], source + scope.where())

    def lone_row(self) -> Select:
        """Both engines must fail if the subquery has several rows."""
        (source, outer), (table, inner) = self.table(), self.table()
        value = inner.column()
        where = f"{inner.column('k').sql} = {self.rng.choice([outer.column('k').sql, '3', '0', '7'])}"
        return select([*outer.some(2), Value(f"(SELECT {value.sql} FROM {table} WHERE {where})", value.kind)], source)

    def lateral(self) -> Select:
        (source, outer), (table, inner) = self.source(), self.source()
        items = [inner.aggregate()] if self.chance(0.4) else [*inner.some(2), (inner + outer).value()]
        sql, kinds = select(items, table + self.correlation(inner, outer))
        table, added = self.named(f"LATERAL ({sql})", kinds)
        on = self.rng.choice(["true", (outer + added).test()])
        joins = [f", {table}", f" INNER JOIN {table} ON {on}", f" LEFT JOIN {table} ON {on}"]
        return self.over(source + self.rng.choice(joins), outer + added)

    def cte(self) -> Select:
        name, inner = f"w{self.alias()}", self.rng.choice([Maker.plain, Maker.grouped, Maker.join])(self)
        sql, kinds = self.over(*self.joined(*self.named(name, inner.kinds), *self.named(name, inner.kinds)))
        return Select(f"WITH {name} AS ({inner.sql}) {sql}", kinds)

    def set_operation(self) -> Select:
        source, scope = self.source()
        sql, kinds = select(scope.some(2), source + scope.where())
        sql = f"({sql})"
        for _ in range(1 + self.chance(0.3)):
            source, scope = self.source()
            items = [scope.value(kind, *["k"] * (kind in "nx")) for kind in kinds]
            sql += f" {self.rng.choice(SET_OPERATIONS)} ({select(items, source + scope.where()).sql})"
        return Select(sql, kinds)

    def grouped(self) -> Select:
        source, scope = self.source()
        keys, calls = scope.some(2), [scope.rich_aggregate() for _ in range(self.rng.randint(1, 3))]
        keys, by = self.rng.choice([(keys, " GROUP BY ALL"), (keys, f" GROUP BY {listed(keys)}"), ([], "")])
        having = f" HAVING count(*) > {self.rng.randrange(3)}" * self.chance(0.3)
        return select(keys + calls, source + scope.where() + by + having)

    def grouping_sets(self) -> Select:
        source, scope = self.source()
        keys = scope.some(3)
        subsets = [keys, *(self.rng.sample(keys, self.rng.randrange(len(keys))) for _ in range(2))]
        sets = ", ".join(f"({listed(subset)})" for subset in subsets)
        by = self.rng.choice([f"ROLLUP ({listed(keys)})", f"CUBE ({listed(keys)})", f"GROUPING SETS ({sets})"])
        marks = [Value(f"CAST(grouping({keys[0].sql}) AS INT)", "k"), Value("grouping_id()", "n")]
        having = f" HAVING {Scope(self.rng, keys).test()}" * self.chance(0.2)
        items = [*keys, self.rng.choice(marks), scope.rich_aggregate()]
        return select(items, f"{source}{scope.where()} GROUP BY {by}{having}")

    def window(self) -> Select:
        """A function that counts rows sorts by all of the columns, so that ties are rows that nothing tells apart."""
        source, scope = self.source()
        scope = Scope(self.rng, scope.some(4))
        part = f"PARTITION BY {listed(scope.some(2))} " * self.chance(0.7)
        keys = [key.sql + self.rng.choice(["", " DESC", " NULLS LAST", " DESC NULLS FIRST"]) for key in scope.columns]
        whole, first = (f"{part}ORDER BY {', '.join(order)}" for order in (keys, keys[:1]))
        bounds = [
            "UNBOUNDED PRECEDING",
            "2 PRECEDING",
            "1 PRECEDING",
            "CURRENT ROW",
            "1 FOLLOWING",
            "UNBOUNDED FOLLOWING",
        ]
        start = self.rng.randrange(5)
        frame = f"BETWEEN {bounds[start]} AND {bounds[self.rng.randint(max(1, start), 5)]}"
        peers = frame if scope.columns[0].kind in "kxd" else "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING"
        call, value = scope.aggregate(), scope.column()
        windows = [
            Value(f"row_number() OVER ({whole})", "k"),
            Value(f"{self.rng.choice(['rank', 'dense_rank'])}() OVER ({first})", "k"),
            Value(f"{self.rng.choice(['lag', 'lead'])}({value.sql}) OVER ({whole})", value.kind),
            Value(f"{call.sql} OVER ({self.rng.choice([part, first])})", call.kind),
            Value(f"{call.sql} OVER ({whole} ROWS {frame})", call.kind),
            Value(f"{call.sql} OVER ({first} RANGE {peers})", call.kind),
        ]
        qualify = f" QUALIFY {self.rng.choice(windows[:2]).sql} {self.rng.choice(['= 1', '<= 2', '> 1'])}"
        items = scope.columns + self.rng.sample(windows, self.rng.randint(1, 2))
        return select(items, source + scope.where() + qualify * self.chance(0.3))

    def nested(self) -> Select:
        source, scope = self.table()
        t, e, outer = source.split()[1], self.alias(), self.chance(0.4)
        members = {f"{t}.r.a": "k", f"{t}.r.b": "s", f"{t}.m['a']": "k", f"try_element_at({t}.rs, 1).b": "s"}
        scope = Scope(self.rng, scope.some(2) + [Value(*member) for member in members.items()])
        call, kinds = self.rng.choice(
            [
                (f"explode({t}.xs)", "n"),
                (f"posexplode({t}.xs)", "kn"),
                (f"explode({t}.m)", "sn"),
                (f"explode({t}.rs.b)", "s"),
            ]
        )
        names = column_names(len(kinds))
        added = Scope(self.rng, [Value(f"{e}.c{i}", kind) for i, kind in enumerate(kinds)])
        match self.rng.randrange(3):
            case 0:
                return self.over(f"{source} LATERAL VIEW {'OUTER ' * outer}{call} {e} AS {names}", scope + added)
            case 1:
                return self.over(f"{source}, LATERAL {call} {e}({names})", scope + added)
        return self.over(*self.joined(source, scope, *self.source()))

    def star(self) -> Select:
        """Carries nested values through a join. No other shape can take them."""
        source, scope = self.table()
        left_out = listed(scope.some(6))
        source, scope = self.joined(source, scope, *self.table())
        return Select(f"SELECT * EXCEPT ({left_out}) FROM {source}{scope.where()}", [])


Shape = Callable[[Maker], Select]
SHAPES: list[Shape] = [
    *[Maker.join, Maker.subquery] * 4,
    *[Maker.joins, Maker.window, Maker.set_operation] * 2,
    *[
        Maker.plain,
        Maker.values,
        Maker.using,
        Maker.lateral,
        Maker.cte,
        Maker.grouped,
        Maker.grouping_sets,
        Maker.nested,
    ],
]
OUTERMOST: list[Shape] = [*SHAPES, *SHAPES, Maker.star, Maker.lone_row]


def queries(seed: int, count: int) -> Iterator[Query]:
    for number in range(count):
        shape, rng = OUTERMOST[number % len(OUTERMOST)], random.Random(f"{seed} {number}")
        maker = Maker(rng, budget=rng.choice([0, 0, 0, 1, 1, 2]))
        sql, kinds = shape(maker)
        ordered = bool(kinds) and "LIMIT" not in sql and maker.chance(0.2)
        if ordered:
            sql += " ORDER BY " + ", ".join(f"{i + 1}{rng.choice(['', ' DESC'])}" for i in range(len(kinds)))
        yield Query(shape.__name__, sql, maker.features | {word for word in WORDS if word in sql}, ordered)
