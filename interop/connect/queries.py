"""One text gives one answer: from a table's files, through `--spark`, and from Spark without Lakeglass."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from interop.answers import Answer
from interop.command import Command
from interop.connect.cluster import Cluster
from interop.local import free_port
from interop.spark import answer_of
from interop.tally import Tally, expect, require

TABLES = {"orders": "shop.orders", "customers": "shop.customers", "kinds": "lab.kinds", "plain": "lab.plain"}

# Each has a total order.
QUERIES = [
    "SELECT * FROM {orders} ORDER BY id",
    "SELECT * FROM {kinds} ORDER BY id",
    "SELECT * FROM {plain} WHERE square BETWEEN 10 AND 200 ORDER BY id DESC",
    "SELECT * FROM {orders} ORDER BY note, amount DESC, id LIMIT 50 OFFSET 2830",
    "SELECT count(*) AS n, sum(amount) AS total FROM {orders} VERSION AS OF 0",
    "SELECT id, status FROM {orders} VERSION AS OF 2 WHERE id < 14 ORDER BY id",
    r"""SELECT id FROM {orders} WHERE note = 'it\'s "late"' OR note ILIKE '%E 1_' AND id < 99 ORDER BY id""",
    """SELECT "status", count(*) AS "row count", avg(amount) AS mean, count(DISTINCT note) AS notes
       FROM {orders} GROUP BY 1 HAVING count(*) > 1 ORDER BY 1""",
    """SELECT CAST(placed AS date) AS day, max(hour(placed)) AS last FROM {orders}
       WHERE placed >= '2026-03-28 23:00:00' AND placed < '2026-03-30' GROUP BY 1 ORDER BY 1""",
    """SELECT c.region, o.status, sum(o.amount) AS total FROM {orders} o JOIN {customers} c ON c.id = o.customer_id
       GROUP BY 1, 2 ORDER BY 1, 2""",
    """WITH ranked AS (SELECT id, customer_id, rank() OVER (PARTITION BY customer_id ORDER BY amount DESC, id) AS place FROM {orders})
       SELECT * FROM ranked WHERE place <= 2 ORDER BY customer_id, place""",
    "SELECT name FROM {customers} c WHERE NOT EXISTS (SELECT 1 FROM {orders} o WHERE o.customer_id = c.id AND o.status = 'paid') ORDER BY 1",
    """SELECT id, record.y, list[0] AS head, "odd `name`. ""quoted""\" FROM {kinds} WHERE wide = 'NaN' OR text IS NULL ORDER BY id""",
]

# Spark has other columns for these, so only the files are compared with.
OUR_QUERIES = [
    "SELECT version, operation FROM (DESCRIBE HISTORY {orders}) ORDER BY version",
    """SELECT id, status, _change_type, _commit_version FROM {orders} CHANGES FROM VERSION 2 TO VERSION 3
       WITH (computeUpdates = 'true') ORDER BY id, _change_type""",
]

# Each would have an answer outside ANSI mode.
FAILURES = {
    "SELECT big + 1 FROM {kinds}": "overflow",
    "SELECT CAST(status AS int) FROM {orders}": "cast",
    "SELECT id / 0 FROM {plain}": "zero",
}


class Places:
    def __init__(self, command: Command, cluster: Cluster) -> None:
        self.command, self.cluster = command, cluster

    def arguments(self, statement: str, on_spark: set[str]) -> list[str]:
        names = {name: f"spark.spark_catalog.{table}" if name in on_spark else name for name, table in TABLES.items()}
        local = [name for name in TABLES if name not in on_spark and f"{{{name}}}" in statement]
        flags = [f"--table={name}={self.cluster.folder(TABLES[name])}" for name in local]
        return ["query", *flags, *([f"--spark={self.cluster.url}"] if on_spark else []), statement.format(**names)]

    def answer(self, statement: str, on_spark: set[str], ran_on: str) -> Answer:
        answer = self.command.answer(*self.arguments(statement, on_spark))
        expect(self.command.stats.get("ranOn", "local"), ran_on)
        return answer

    def refusal(self, *arguments: str) -> str:
        said = self.command.run(*arguments, f"--state-dir={self.command.state}", status=1).stderr.decode()
        require(len(said) < 600 and not re.search(r"org\.apache|\.scala|\.java", said), f"a long message: {said}")
        return said


def check_answers(tally: Tally, places: Places) -> None:
    for statement in QUERIES:
        with tally.check("answers equal locally, with --spark and in Spark itself", statement):
            want = answer_of(places.cluster.session.sql(statement.format(**TABLES)))
            require(bool(want.rows), "Spark has no rows for it")
            expect(places.answer(statement, set(), "local"), want)
            expect(places.answer(statement, set(TABLES), "spark"), want)
            if "{customers}" in statement:
                expect(places.answer(statement, {"orders"}, "both"), want)
    for statement in OUR_QUERIES:
        with tally.check("history and changes equal locally and with --spark", statement):
            want = places.answer(statement, set(), "local")
            require(bool(want.rows), "the files have no rows for it")
            expect(places.command.answer(*places.arguments(statement, set(TABLES))), want)


def check_failures(tally: Tally, places: Places) -> None:
    for statement, cause in FAILURES.items():
        with tally.check("errors alike locally and with --spark", statement):
            for on_spark in (set(), set(TABLES)):
                said = places.refusal(*places.arguments(statement, on_spark))
                require(cause in said.lower(), f"{said!r} does not say {cause!r}")
    cluster, count = places.cluster, "SELECT count(*) FROM spark.spark_catalog.shop.stock"
    for subject, url, statement, cause in [
        ("a write", cluster.url, "DELETE FROM spark.spark_catalog.shop.stock", "--spark-allow-writes"),
        ("a wrong token", f"sc://127.0.0.1:{cluster.port}/;token=wrong", count, "token"),
        ("no cluster", f"sc://127.0.0.1:{free_port()}/;token={cluster.token}", count, "reach"),
    ]:
        with tally.check("short refusals", subject):
            said = places.refusal("query", f"--spark={url}", statement)
            require(cause in said, f"{said!r} does not say {cause!r}")
            expect(cluster.session.table("shop.stock").count(), 3)


def check_commands(lakeglass: Path, cluster: Cluster) -> bool:
    tally = Tally()
    with TemporaryDirectory() as state:
        places = Places(Command(lakeglass, state, cluster.token), cluster)
        check_answers(tally, places)
        check_failures(tally, places)
    return tally.report()
