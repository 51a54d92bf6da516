"""A real Spark Connect server with Delta Lake on loopback, and its seeded tables.

`python -m interop.connect.cluster` keeps one running, to try `--spark` by hand.
"""

import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pyspark.sql import SparkSession

from interop import spark
from interop.local import free_port

ORDERS = 20_000

TRACKED = "TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.enableRowTracking = true)"

SEED = [
    "CREATE SCHEMA shop",
    "CREATE SCHEMA lab",
    # Versions 0 to 3. Few distinct statuses and amounts, so that every sort has ties.
    f"""CREATE TABLE shop.orders USING delta {TRACKED} AS
        SELECT id, CAST(id % 50 AS int) AS customer_id, element_at(array('new', 'paid', 'sent'), CAST(id % 3 AS int) + 1) AS status,
          CAST(id * 37 % 1000 / 4 AS decimal(10, 2)) AS amount, timestamp_seconds(1767225600 + id * 600) AS placed,
          IF(id % 7 = 0, NULL, concat('note ', id % 11)) AS note
        FROM range(0, {ORDERS - 100}, 1, 4)""",
    f"""INSERT INTO shop.orders
        SELECT id, 50, 'new', 999.99, TIMESTAMP '2026-06-01 12:00:00', 'it\\'s "late"' FROM range({ORDERS - 100}, {ORDERS}, 1, 1)""",
    "UPDATE shop.orders SET status = 'refunded' WHERE id < 5",
    "DELETE FROM shop.orders WHERE id BETWEEN 10 AND 12",
    """CREATE TABLE shop.customers USING delta AS
        SELECT CAST(id AS int) AS id, concat('Customer ', id) AS name, IF(id % 2 = 0, 'north', 'south') AS region FROM range(0, 51, 1, 1)""",
    f"""CREATE TABLE shop.stock USING delta {TRACKED} AS
        SELECT * FROM VALUES (1, 'anchor', 10), (2, 'buoy', 20), (3, 'cleat', 30) AS t(id, item, quantity)""",
    """CREATE TABLE lab.kinds USING delta TBLPROPERTIES (delta.columnMapping.mode = 'name') AS
        SELECT * FROM VALUES
          (1, true, 127Y, 9223372036854775807L, 0.1F, double('NaN'), 12345678901234567890.123456789BD, 'Zürich 🌊', X'00ff', DATE '0001-01-01',
            TIMESTAMP '2026-03-29 01:30:00.000001', TIMESTAMP_NTZ '2026-03-29 02:30:00', array(1, NULL), map('a', 1), named_struct('x', 1, 'y', 'z'), 'a'),
          (2, false, -128Y, -9223372036854775808L, float('-Infinity'), 1e-300D, -0.000000001BD, '', X'', DATE '9999-12-31',
            TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP_NTZ '1900-01-01 00:00:00', array(), map(), named_struct('x', NULL, 'y', ''), 'b'),
          (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
        AS t(id, flag, tiny, big, single, wide, exact, text, bytes, day, instant, clock, list, pairs, record, `odd ``name``. "quoted"`)""",
    "CREATE TABLE lab.plain USING parquet AS SELECT id, id * id AS square FROM range(0, 100, 1, 1)",
    # It would take an hour, and hardly any processor time.
    "CREATE VIEW lab.slow AS SELECT id, java_method('java.lang.Thread', 'sleep', 100L) AS slept FROM range(0, 36000, 1, 1)",
]


@dataclass(frozen=True)
class Cluster:
    session: SparkSession
    port: int
    token: str
    jobs: str
    """The address at which Spark's own monitoring API lists its jobs."""
    warehouse: Path

    @property
    def url(self) -> str:
        return f"sc://127.0.0.1:{self.port}/;token={self.token}"

    def folder(self, table: str) -> Path:
        schema, name = table.split(".")
        return self.warehouse / f"{schema}.db" / name


@contextmanager
def running_cluster() -> Iterator[Cluster]:
    # The monitoring API listens on every interface unless this is set.
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    port, token = free_port(), secrets.token_hex(16)
    settings = {
        "spark.connect.authenticate.token": token,
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": str(port),
        "spark.plugins": "org.apache.spark.sql.connect.SparkConnectPlugin",
        "spark.master": "local[2]",
        "spark.ui.enabled": "true",
        "spark.ui.port": str(free_port()),
        # A client that did not set its own dialect would get other answers.
        "spark.sql.ansi.enabled": "false",
        "spark.sql.session.timeZone": "Asia/Kolkata",
    }
    with spark.session(settings) as server:
        session = server.newSession()
        session.conf.set("spark.sql.ansi.enabled", "true")
        session.conf.set("spark.sql.ansi.doubleQuotedIdentifiers", "true")
        session.conf.set("spark.sql.session.timeZone", "UTC")
        for statement in SEED:
            session.sql(statement)
        context = server.sparkContext
        jobs = f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/jobs"
        warehouse = Path(str(server.conf.get("spark.sql.warehouse.dir")).removeprefix("file:"))
        yield Cluster(session, port, token, jobs, warehouse)


if __name__ == "__main__":
    with running_cluster() as cluster:
        print(f"--spark '{cluster.url}'\nTables: {cluster.warehouse}\nJobs: {cluster.jobs}", flush=True)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: None)
        signal.pause()
