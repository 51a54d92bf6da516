"""Has Lakeglass's commands read from the Delta Sharing project's reference server, with its tables in S3 on loopback."""

import argparse
import json
import os
import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

from deltalake import DeltaTable

from interop.answers import Answer, Row
from interop.command import PATIENCE, Command
from interop.sharing.recorded import CORPUS, copy_spark_tables, corpus_digests, spark_answers, summary_of
from interop.sharing.reference_server import fetch_jars, files_last_signed, reference_server
from interop.sharing.storage import Storage, running_storage
from interop.sharing.written import CHANGE_COLUMNS, ZONES, Orders, time_of, write_partitioned
from interop.tally import Tally, expect, expect_rows, expect_some_rows, expect_unordered, require

# A share's name may have a dot.
PREFIX = "acme.eu.default."
# The server lists 500 tables on a page.
FILLERS = [f"filler_{n}" for n in range(520)]
START_VERSION = 3
SHORT_URL_LIFE = 2

# Of Spark's tables, the server lists the commits of the first two, and only the versions of the rest.
SPARK_WITH_CHANGES = ["model_feed", "model_keyed"]
SPARK_WITH_VERSIONS = ["tracked", "tracked_vectors", "renamed"]
CORPUS_TABLES = [
    "golden-dv-partitioned-with-checkpoint",
    "golden-dv-with-columnmapping",
    "spark-basic-dv-with-checkpoint",
]


class Client(Command):
    """Lakeglass with one profile, and a cache that starts empty."""

    def __init__(self, lakeglass: Path, profile: Path) -> None:
        self.profile, self.token = profile, json.loads(profile.read_text())["bearerToken"]
        super().__init__(lakeglass, mkdtemp(dir=profile.parent), self.token)

    def afresh(self) -> "Client":
        return Client(self.lakeglass, self.profile)

    def source(self, table: str) -> str:
        return f"{self.profile}#{PREFIX}{table}"


def check_catalog(tally: Tally, client: Client, names: list[str], orders: Orders) -> None:
    with tally.check("listings", "two pages of tables"):
        expect_unordered(client.run("tables", str(client.profile)).stdout.decode().splitlines(), names)
    with tally.check("listings", "a profile as a catalog in SQL"):
        got = client.answer("query", f"--profile={client.profile}", f"SELECT * FROM `acme.eu`.default.{orders.name}")
        expect_rows(got, orders.versions[-1])
    with tally.check("refusals", "a missing table"):
        client.expect_refused_query("HTTP 404", "absent", "SELECT * FROM t")
    with tally.check("refusals", "a version to come"):
        client.expect_refused_query(
            f"latest version is {orders.latest}", orders.name, "SELECT * FROM t VERSION AS OF 99"
        )
    with tally.check("refusals", "a time before the table"):
        client.expect_refused_query(
            "cannot be read", orders.name, f"SELECT * FROM t TIMESTAMP AS OF '{time_of(0, -1)}'"
        )
    stranger = client.profile.with_name("stranger.share")
    stranger.write_text(client.profile.read_text().replace(client.token, "not-the-one"))
    with tally.check("refusals", "a wrong token"):
        Client(client.lakeglass, stranger).expect_refused_query("HTTP 401", orders.name, "SELECT * FROM t")
    with tally.check("asynchronous queries", "the latest version"):
        expect_rows(client.query(orders.name, "SELECT * FROM t", "--async-queries"), orders.versions[-1])
    with tally.check("asynchronous queries", "a version, which the server ignores"):
        client.expect_refused_query(
            "asked for version 1", orders.name, "SELECT * FROM t VERSION AS OF 1", "--async-queries"
        )


def check_snapshots(tally: Tally, client: Client, orders: Orders) -> None:
    name = orders.name
    with tally.check("snapshots", name):
        expect_rows(client.query(name, "SELECT * FROM t"), orders.versions[-1])
    for version, want in enumerate(orders.versions):
        with tally.check("versions", f"{name}, {version}"):
            expect_rows(client.query(name, f"SELECT * FROM t VERSION AS OF {version}"), want)
    for version, minutes in [(0, 0), (2, 0), (2, 59), (orders.COMPACTION, 1), (orders.latest, 0), (orders.latest, 600)]:
        with tally.check("timestamps", f"{name}, {time_of(version, minutes)}"):
            got = client.query(name, f"SELECT * FROM t TIMESTAMP AS OF '{time_of(version, minutes)}'")
            expect_rows(got, orders.versions[version])


def check_hints(tally: Tally, client: Client, orders: Orders, partitioned: Answer) -> None:
    for condition, ids in [
        ("true", "01234"),
        ("label = 'a b=c%20/é+#?'", "1"),
        ("label = 'null'", "2"),
        ("label IS NULL", "4"),
        ("label <> 'plain'", "123"),
        ("label > 'b'", "02"),
        ("number > 9", "24"),
        ("NOT number >= 10", "01"),
        ("number IN (9, 10)", "12"),
        ("number < 0 OR id = 3", "03"),
        ("day BETWEEN DATE '1969-12-31' AND DATE '2024-02-29'", "01"),
        ("flag", "03"),
        ("flag = false AND day IS NOT NULL", "4"),
        ("price > 0.05", "23"),
        ("moment >= TIMESTAMP '2024-01-03 03:04:05.002034'", "23"),
        ("id > 2", "34"),
    ]:
        with tally.check("partition values and predicate hints", condition):
            want = Answer(partitioned.columns, [partitioned.rows[int(n)] for n in ids])
            expect_rows(client.query("partitioned", f"SELECT * FROM t WHERE {condition}"), want)
    with tally.check("partition values and predicate hints", "the server leaves files out"):
        client.query("partitioned", "SELECT * FROM t WHERE number > 9")
        require(files_last_signed(client.profile) < len(partitioned.rows), "it listed every file")
    for limit in (1, 9, 1000):
        with tally.check("limits", str(limit)):
            expect_some_rows(client.query(orders.name, f"SELECT * FROM t LIMIT {limit}"), limit, orders.versions[-1])
    for column, value in [("zone", ZONES[2]), ("status", "paid"), ("status", "merged")]:
        with tally.check("limits", f"with {column} = {value}"):
            got = client.query(orders.name, f"SELECT * FROM t WHERE {column} = '{value}' LIMIT 2")
            expect_some_rows(got, 2, orders.where(column, value))


def commit_changes(orders: Orders, first: int, last: int, paired: bool) -> Answer:
    columns = orders.versions[last].columns
    rows = [
        (*row, str(v), time_of(v)) for v in range(first, last + 1) for row in orders.difference(v, v, columns, paired)
    ]
    return Answer(columns + CHANGE_COLUMNS, rows)


def check_changes(tally: Tally, client: Client, orders: Orders) -> None:
    name = orders.name
    for first, last in [(0, orders.latest), (2, 4), (orders.COMPACTION, orders.COMPACTION), (7, 8)]:
        label, columns = f"{name}, {first} to {last}", orders.versions[last].columns
        with tally.check("raw changes", label):
            expect_rows(client.changes(name, first, last, "--mode=none"), orders.raw_changes(first, last))
        with tally.check("changes without carry-overs", f"{label}, with a key"):
            expect_rows(client.changes(name, first, last, "--key=id"), commit_changes(orders, first, last, paired=True))
        with tally.check("changes without carry-overs", label):
            expect_rows(client.changes(name, first, last), commit_changes(orders, first, last, paired=orders.feed))
        with tally.check("net changes", f"{label}, with a key"):
            got = client.changes(name, first, last, "--mode=netChanges", "--key=id").only([*columns, "_change_type"])
            expect_unordered(got.rows, orders.difference(first, last, columns, paired=True))
        with tally.check("net changes", label):
            got = client.changes(name, first, last, "--mode=netChanges").only([*columns, "_change_type"])
            sides: dict[str | None, str] = {"update_preimage": "delete", "update_postimage": "insert"}
            unpaired = [(*row[:-1], sides.get(row[-1], row[-1])) for row in got.rows]
            expect_unordered(unpaired, orders.difference(first, last, columns, paired=False))
    with tally.check("raw changes", f"{name}, between times"):
        expect_rows(client.changes(name, time_of(1, 30), time_of(4, 30), "--mode=none"), orders.raw_changes(2, 4))


def check_history(tally: Tally, client: Client, table: str, orders: Orders, first: int = 0) -> None:
    want: list[Row] = []
    for version in range(first, orders.latest + 1):
        before, after = orders.files(version - 1).keys(), orders.files(version).keys()
        facts: Row = (time_of(version), str(len(after - before)), str(len(before - after)))
        if version == orders.COMPACTION:
            # The server lists none of its files, and only those would carry its time.
            facts = (None, "0", "0")
        want.append((str(version), *facts, str(len(orders.versions[version].rows))))
    with tally.check("histories", table):
        got = client.answer("history", client.source(table))
        expect(got.only(["version", "timestamp", "filesAdded", "filesRemoved", "numRows"]).rows, want[::-1])


def check_restrictions(tally: Tally, client: Client, orders: Orders) -> None:
    """Both tables are orders under another name."""
    for table in ("latest_only", "recent"):
        with tally.check("snapshots", table):
            expect_rows(client.query(table, "SELECT * FROM t"), orders.versions[-1])
    for arguments in [
        ["query", f"--table=t={client.source('latest_only')}", "SELECT * FROM t VERSION AS OF 2"],
        ["query", f"--table=t={client.source('latest_only')}", f"SELECT * FROM t TIMESTAMP AS OF '{time_of(2)}'"],
        ["history", client.source("latest_only")],
        ["changes", client.source("latest_only"), "--from=2"],
    ]:
        with tally.check("refusals", f"without shared history: {arguments[0]} {arguments[-1]}"):
            client.expect_refusal("history is not shared", *arguments)
    with tally.check("versions", "the first that is shared"):
        got = client.query("recent", f"SELECT * FROM t VERSION AS OF {START_VERSION}")
        expect_rows(got, orders.versions[START_VERSION])
    with tally.check("raw changes", "from the first version that is shared"):
        got = client.changes("recent", START_VERSION, orders.latest, "--mode=none")
        expect_rows(got, orders.raw_changes(START_VERSION, orders.latest))
    with tally.check("refusals", "a version before the first that is shared"):
        statement = f"SELECT * FROM t VERSION AS OF {START_VERSION - 1}"
        client.expect_refused_query(f"since version {START_VERSION}", "recent", statement)
    with tally.check("refusals", "changes before the first version that is shared"):
        client.expect_refusal(f"version {START_VERSION}", "changes", client.source("recent"), "--from=1")
    check_history(tally, client, "recent", orders, START_VERSION)


def check_recorded(tally: Tally, client: Client) -> None:
    """The server shares neither row ids, paths nor a commit's description."""
    for table in SPARK_WITH_CHANGES + SPARK_WITH_VERSIONS:
        for statement, answer in spark_answers(table).items():
            plain = re.sub(r"^SELECT \*, .* FROM t", "SELECT * FROM t", statement)
            if re.search("DESCRIBE|_metadata", plain) or "CHANGES" in plain and table in SPARK_WITH_VERSIONS:
                continue
            # The server has a commit's time in whole seconds.
            hidden = ("row_id", "row_commit_version", "file", "row_index", "_commit_timestamp")
            columns = [name for name in answer.columns if name not in hidden]
            with tally.check("answers equal to Spark's", f"{table}: {plain}"):
                expect_rows(client.query(table, plain).only(columns), answer.only(columns))
    with tally.check("refusals", "the changes of a table with deletion vectors, which the server cannot list"):
        client.expect_refusal("too new", "changes", client.source("tracked_vectors"), "--from=2")
    for digest in corpus_digests():
        if digest.table in CORPUS_TABLES and digest.changes_from is None:
            clause = "" if digest.version is None else f" VERSION AS OF {digest.version}"
            with tally.check("corpus versions equal to Spark's", str(digest)):
                expect(summary_of(client.query(digest.table, f"SELECT * FROM t{clause}")), digest.summary)


def check_downloads(tally: Tally, client: Client, storage: Storage, orders: Orders) -> None:
    def downloaded_by(statement: str, want: Answer) -> int:
        before = storage.downloaded
        expect_unordered(client.query(orders.name, statement).rows, want.rows)
        expect(client.stats["bytesDownloaded"], storage.downloaded - before)
        return storage.downloaded - before

    with tally.check("downloads", "none for COUNT(*)"):
        expect(downloaded_by("SELECT count(*) FROM t", Answer([], [(str(len(orders.versions[-1].rows)),)])), 0)
    with tally.check("downloads", "none for a repeated query"):
        require(downloaded_by("SELECT * FROM t", orders.versions[-1]) > 0, "the first query downloaded nothing")
        expect(downloaded_by("SELECT * FROM t", orders.versions[-1]), 0)
    with tally.check("downloads", "only the new file after a commit"):
        orders.append([100])
        storage.upload(orders.path)
        [added] = orders.files(orders.latest).keys() - orders.files(orders.latest - 1)
        [file] = orders.path.glob(f"*/{Path(added).name}")
        expect(downloaded_by("SELECT * FROM t", orders.versions[-1]), file.stat().st_size)
    with tally.check("downloads", "without the bearer token"):
        expect(storage.authorized_downloads, 0)


def check_following(tally: Tally, client: Client, storage: Storage, orders: Orders) -> None:
    """Each commit is made only once the one before it has been printed."""
    first, batches = orders.latest + 1, [[200], [201, 202], [203]]
    orders.append(batches[0])
    storage.upload(orders.path)
    flags = [f"--from={first}", f"--to={first + 2}", "--follow", "--format=jsonl", f"--state-dir={client.state}"]
    command = [str(client.lakeglass), "changes", client.source(orders.name), "--key=id", *flags]
    with tally.check("following", orders.name), subprocess.Popen(command, stdout=subprocess.PIPE) as follower:
        deadline = threading.Timer(PATIENCE, follower.kill)
        deadline.start()
        try:
            assert follower.stdout
            for version, ids in enumerate(batches, first):
                if version > first:
                    orders.append(ids)
                    storage.upload(orders.path)
                printed = [json.loads(follower.stdout.readline()) for _ in ids]
                got = [(row["id"], row["_change_type"], row["_commit_version"]) for row in printed]
                expect_unordered(got, [(n, "insert", version) for n in ids])
            expect((follower.stdout.read(), follower.wait()), (b"", 0))
        finally:
            deadline.cancel()
            follower.kill()


def check_expiry(tally: Tally, client: Client, storage: Storage, orders: Orders) -> None:
    @contextmanager
    def expiring(subject: str, commit: Callable[[], None]) -> Iterator[None]:
        """Downloads are held up until their URLs have expired and the table has moved on."""

        def outlast_urls() -> None:
            commit()
            storage.upload(orders.path)
            time.sleep(SHORT_URL_LIFE + 1)

        storage.interlude, expired = outlast_urls, storage.expired
        with tally.check("URLs that expire during a scan", subject):
            yield
            require(storage.expired > expired, "no URL expired")

    def expect_renewal(table: str, statement: str, want: Answer, commit: Callable[[], None]) -> None:
        with expiring(f"{table}: {statement}", commit):
            expect_rows(client.afresh().query(table, statement), want)

    feed = "SELECT * FROM t CHANGES FROM VERSION 1 TO VERSION 4 WITH (deduplicationMode = 'none')"
    expect_renewal(orders.name, "SELECT * FROM t", orders.versions[-1], lambda: orders.delete("id = 0"))
    expect_renewal(orders.name, "SELECT * FROM t VERSION AS OF 1", orders.versions[1], lambda: orders.delete("id = 8"))
    expect_renewal(orders.name, feed, orders.raw_changes(1, 4), lambda: orders.delete("id = 10"))
    expect_renewal("latest_only", "SELECT * FROM t", orders.versions[-1], lambda: orders.append([300]))
    # The server answers a refresh token with its latest version, so without history a removed file is out of reach.
    with expiring("latest_only, when a file is removed", lambda: orders.delete("id = 11")):
        client.afresh().expect_refused_query("moved on", "latest_only", "SELECT sum(id) FROM t")


def shares_of(storage: Storage, paths: list[Path], restricted: Path) -> list[Any]:
    """The server keeps one startVersion for a location, so recent is a copy."""

    def table(name: str, location: str, **settings: object) -> dict[str, object]:
        return {"name": name, "id": name, "location": location, "historyShared": True} | settings

    tables = [table(path.name, storage.upload(path)) for path in paths]
    location = storage.upload(restricted)
    tables += [table("latest_only", location, historyShared=False)]
    tables += [table("recent", storage.upload(restricted, "recent"), startVersion=START_VERSION)]
    return [
        {"name": "acme.eu", "schemas": [{"name": "default", "tables": tables}]},
        {"name": "many", "schemas": [{"name": "fillers", "tables": [table(name, location) for name in FILLERS]}]},
    ]


def check_all(tally: Tally, lakeglass: Path, jars: Path, folder: Path, storage: Storage) -> None:
    with_feed, without_feed = histories = [Orders(folder / "with_feed", True), Orders(folder / "without_feed", False)]
    partitioned = write_partitioned(folder / "partitioned")
    copy_spark_tables(folder)
    # Without a checkpoint, the server waits seconds for one on every request.
    for name in ["partitioned", *SPARK_WITH_CHANGES]:
        DeltaTable(folder / name).create_checkpoint()
    names = ["with_feed", "without_feed", "partitioned", *SPARK_WITH_CHANGES, *SPARK_WITH_VERSIONS]
    shares = shares_of(
        storage, [folder / name for name in names] + [CORPUS / name for name in CORPUS_TABLES], with_feed.path
    )
    listed = [PREFIX + name for name in [*names, *CORPUS_TABLES, "latest_only", "recent"]]
    with reference_server(jars, folder / "server", storage, shares, url_life=3600) as profile:
        client = Client(lakeglass, profile)
        check_catalog(tally, client, listed + [f"many.fillers.{name}" for name in FILLERS], with_feed)
        for orders in histories:
            check_snapshots(tally, client, orders)
            check_changes(tally, client, orders)
            check_history(tally, client, orders.name, orders)
        check_hints(tally, client, with_feed, partitioned)
        check_restrictions(tally, client, with_feed)
        check_recorded(tally, client)
        check_downloads(tally, client.afresh(), storage, without_feed)
        for orders in histories:
            check_following(tally, client, storage, orders)
    with reference_server(jars, folder / "hasty server", storage, shares, SHORT_URL_LIFE) as profile:
        check_expiry(tally, Client(lakeglass, profile), storage, with_feed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    lakeglass, tally = parser.parse_args().lakeglass.resolve(), Tally()
    given = os.environ.get("LAKEGLASS_SHARING_SERVER")
    jars = Path(given).resolve() if given else fetch_jars()
    if jars is None:
        print("SKIPPED: Maven did not give the reference server. Set LAKEGLASS_SHARING_SERVER to a folder of its jars.")
        sys.exit("CI" in os.environ)
    servers = [jar.stem for jar in jars.glob("*delta-sharing-server*.jar")]
    if not servers:
        sys.exit(f"{jars} has no jar of delta-sharing-server")
    print(f"Lakeglass reads from {servers[0]}", flush=True)
    with TemporaryDirectory() as folder, running_storage() as storage:
        check_all(tally, lakeglass, jars, Path(folder), storage)
    sys.exit(not tally.report())


if __name__ == "__main__":
    main()
