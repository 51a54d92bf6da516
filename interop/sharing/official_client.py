"""Has the official Python client, delta-sharing, read from `lakeglass serve --provide` in both response formats."""

import argparse
import io
import json
import re
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from datetime import datetime
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import delta_sharing
import pyarrow as pa
from delta_sharing.protocol import DeltaSharingProfile
from delta_sharing.rest_client import DataSharingRestClient
from deltalake import DeltaTable, Schema

from interop.answers import Answer
from interop.sharing.recorded import CORPUS, Digest, copy_spark_tables, corpus_digests, spark_answers, summary_of
from interop.sharing.written import CHANGE_COLUMNS, Orders, time_of, write_partitioned
from interop.tally import Mismatch, Tally, expect, expect_rows, expect_some_rows, expect_unordered, require

INSTANT = pa.timestamp("us", "UTC")

# The reader features that the client offers, and those that concern only the log.
CLIENT_FEATURES = {"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint", "vacuumProtocolCheck"}

# Spark's answers that are not compared, and why.
LEFT_OUT = {
    "golden-125-iterator-bug at version 0": "in the Delta format, the client fails if every file is empty",
    "kernel-cdf-table-with-dv at version 5": "Spark misreads the padding of an inline deletion vector",
    "kernel-cdf-table-with-dv from version 0 on": "Spark misreads the padding of an inline deletion vector",
    "kernel-void-column": "the client does not know the type void",
    "rs-table_with_edge_timestamps": "the client holds INT96 as nanoseconds, in which the year 9999 overflows",
}


@contextmanager
def provider(lakeglass: Path, tables: dict[str, Path], folder: Path) -> Iterator[Path]:
    """Yields the recipient's profile."""
    profile = folder / "provider.share"
    flags = ["--no-open", "--addr=127.0.0.1:0", f"--state-dir={folder / 'state'}", f"--write-profile={profile}"]
    flags += ["--log-level=error", *(f"--provide={name}={path}" for name, path in tables.items())]
    with subprocess.Popen([lakeglass, "serve", *flags], stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and server.stdout.readline()):
                sys.exit("lakeglass serve ended before it printed its address")
            yield profile
        finally:
            server.terminate()


def shared_name(table: str) -> str:
    return table.replace(".", "_")


class Recipient:
    """The official client, held to one response format."""

    def __init__(self, profile: Path, response_format: str) -> None:
        self.profile, self.format, self.delta = profile, response_format, response_format == "delta"

    def url(self, table: str) -> str:
        return f"{self.profile}#local.default.{shared_name(table)}"

    def rest(self) -> Any:
        return DataSharingRestClient(DeltaSharingProfile.read_from_file(self.profile), num_retries=0)

    def schema(self, table: str, **point: Any) -> pa.Schema:
        rest = self.rest()
        rest.set_delta_format_header()
        listing = rest.list_files_in_table(delta_sharing.Table(shared_name(table), "local", "default"), **point)
        stated = json.loads(listing.lines[1])["metaData"]["deltaMetadata"]["schemaString"]
        return pa.schema(Schema.from_json(stated).to_arrow())

    def read(self, table: str, limit: int | None = None, hint: object = None, **point: Any) -> Answer:
        hints = None if hint is None else json.dumps(hint)
        frame = delta_sharing.load_as_pandas(
            self.url(table), limit, jsonPredicateHints=hints, use_delta_format=self.delta, **point
        )
        return spelled(frame, self.schema(table, **point))

    def changes(self, table: str, **bounds: Any) -> Answer:
        with redirect_stdout(io.StringIO()):
            frame = delta_sharing.load_table_changes_as_pandas(self.url(table), use_delta_format=self.delta, **bounds)
        schema = self.schema(table, version=bounds.get("ending_version"), timestamp=bounds.get("ending_timestamp"))
        if not self.delta:
            frame["_commit_timestamp"] = frame["_commit_timestamp"].astype("datetime64[ms]")
        added = {"_change_type": pa.string(), "_commit_version": pa.int64(), "_commit_timestamp": INSTANT}
        return spelled(frame, pa.schema([*schema, *pa.schema(added)]))


def spelled(frame: Any, schema: pa.Schema) -> Answer:
    """Gives back the types that pandas loses: an integer with a NULL beside it has become a float, for one."""
    expect(list(frame.columns), schema.names)
    columns = [pa.array(frame[field.name].astype(object), field.type, from_pandas=True) for field in schema]
    return Answer.of(pa.table(columns, schema.names))


def comparison(op: str, column: str, kind: str, value: str) -> object:
    sides = [{"op": "column", "name": column, "valueType": kind}, {"op": "literal", "value": value, "valueType": kind}]
    return {"op": op, "children": sides}


@contextmanager
def refused(status: int, words: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        expect(getattr(error, "response").status_code, status)  # noqa: B009
        require(words in str(error), f"{error} does not say {words!r}")
    else:
        raise Mismatch("the provider did not refuse")


def check_catalog(tally: Tally, recipient: Recipient, names: list[str], orders: Orders) -> None:
    client = delta_sharing.SharingClient(recipient.profile)
    tables = [delta_sharing.Table(name, "local", "default") for name in names]
    with tally.check("listings", "shares, schemas and tables"):
        [share] = client.list_shares()
        [schema] = client.list_schemas(share)
        expect((share.name, schema.name), ("local", "default"))
        expect_unordered(client.list_tables(schema), tables)
        expect_unordered(client.list_all_tables(), tables)
    with tally.check("listings", "pages of seven"):
        pages: list[Any] = []
        while not pages or pages[-1].next_page_token:
            token = pages[-1].next_page_token if pages else None
            pages.append(
                recipient.rest().list_all_tables(delta_sharing.Share("local"), max_results=7, page_token=token)
            )
        expect_unordered((table for page in pages for table in page.tables), tables)
        expect(max(len(page.tables) for page in pages), 7)
    for minutes, version in [(-1, 3), (0, 3), (1, 4)]:
        with tally.check("timestamps", f"the first version since {time_of(3, minutes)}"):
            expect(delta_sharing.get_table_version(recipient.url(orders.name), time_of(3, minutes)), version)
    with tally.check("refusals", "a missing table"), refused(404, "absent"):
        recipient.read("absent")
    with tally.check("refusals", "a version to come"), refused(400, str(orders.latest + 1)):
        recipient.read(orders.name, version=orders.latest + 1)
    with tally.check("refusals", "a time before the table"), refused(400, "2025-0"):
        recipient.read(orders.name, timestamp=time_of(0, -1))
    with tally.check("refusals", "deletion vectors in the Parquet format"), refused(400, "deletionvectors"):
        recipient.read("tracked_vectors")
    stranger = recipient.profile.with_name("stranger.share")
    stranger.write_text(json.dumps(json.loads(recipient.profile.read_text()) | {"bearerToken": "wrong"}))
    with tally.check("refusals", "a wrong token"), refused(401, "token"):
        delta_sharing.SharingClient(stranger).list_shares()


def check_snapshots(tally: Tally, recipient: Recipient, orders: Orders) -> None:
    name, label = orders.name, f"{orders.name} as {recipient.format}"
    with tally.check("metadata", label):
        stated, local = delta_sharing.get_table_metadata(recipient.url(name), recipient.delta), DeltaTable(orders.path)
        expect((stated.id, stated.partition_columns), (local.metadata().id, ["zone"]))
        expect(Schema.from_json(stated.schema_string), local.schema())
        expect(delta_sharing.get_table_version(recipient.url(name)), orders.latest)
    with tally.check("snapshots", label):
        expect_rows(recipient.read(name), orders.versions[-1])
    for version, want in enumerate(orders.versions):
        with tally.check("versions", f"{label}, {version}"):
            expect_rows(recipient.read(name, version=version), want)
        for minutes in (0, 59):
            with tally.check("timestamps", f"{label}, {time_of(version, minutes)}"):
                expect_rows(recipient.read(name, timestamp=time_of(version, minutes)), want)
    for limit in (0, 1, 9, 1000):
        with tally.check("limits", f"{label}, {limit}"):
            expect_some_rows(recipient.read(name, limit), limit, orders.versions[-1])


def check_hints(tally: Tally, recipient: Recipient, partitioned: Answer) -> None:
    """The client does not filter, so its rows show exactly which files the provider kept."""
    awkward, large = (
        comparison("equal", "label", "string", "a b=c%20/é+#?"),
        comparison("greaterThan", "number", "int", "9"),
    )
    for hint, ids in [
        (None, "01234"),
        (awkward, "1"),
        (large, "24"),
        (comparison("equal", "label", "string", "null"), "2"),
        (comparison("equal", "label", "string", "absent"), ""),
        (comparison("lessThanOrEqual", "day", "date", "2024-02-29"), "01"),
        ({"op": "or", "children": [awkward, large]}, "124"),
        ({"op": "and", "children": [large, comparison("lessThan", "number", "int", "11")]}, "2"),
    ]:
        with tally.check("partition values and predicate hints", f"{hint} as {recipient.format}"):
            want = [partitioned.rows[int(n)] for n in ids]
            expect_rows(recipient.read("partitioned", hint=hint), Answer(partitioned.columns, want))
    # These need not prune, but must lose no row that matches.
    for hint, ids in [
        ({"op": "not", "children": [awkward]}, "023"),
        ({"op": "isNull", "children": [{"op": "column", "name": "label", "valueType": "string"}]}, "4"),
        (comparison("equal", "flag", "bool", "true"), "03"),
        (comparison("greaterThan", "id", "long", "2"), "34"),
    ]:
        with tally.check("partition values and predicate hints", f"{hint} as {recipient.format}"):
            got = recipient.read("partitioned", hint=hint).rows
            require({partitioned.rows[int(n)] for n in ids} <= set(got) <= set(partitioned.rows), f"got {got}")


def check_changes(tally: Tally, recipient: Recipient, orders: Orders) -> None:
    name, label = orders.name, f"{orders.name} as {recipient.format}"
    if not orders.feed:
        with tally.check("refusals", f"the feed of {label}"), refused(400, "no change data feed"):
            recipient.changes(name, starting_version=0)
        return
    ranges = [*((v, v) for v in range(orders.latest + 1)), (0, 5), (2, 4), (6, 8)]
    # Version 6 adds a column, and in the Delta format the client reads no range across that.
    for first, last in ranges if recipient.delta else [*ranges, (0, 8)]:
        with tally.check("changes", f"{label}, {first} to {last}"):
            got = recipient.changes(name, starting_version=first, ending_version=last)
            expect_rows(got, orders.raw_changes(first, last).only(orders.versions[last].columns + CHANGE_COLUMNS))
    with tally.check("changes", f"{label}, with no end"):
        expect_rows(recipient.changes(name, starting_version=7), orders.raw_changes(7, orders.latest))
    with tally.check("changes", f"{label}, between times"):
        got = recipient.changes(name, starting_timestamp=time_of(1, 30), ending_timestamp=time_of(4, 30))
        expect_rows(got, orders.raw_changes(2, 4).only(orders.versions[4].columns + CHANGE_COLUMNS))


def has_feed(table: Path) -> bool:
    """Whether it was on from the first commit to the last."""
    lines = [line for file in (table / "_delta_log").glob("*.json") for line in file.read_text().splitlines()]
    changes = [line for line in lines if '"metaData"' in line]
    return bool(changes) and all(re.search(r'"delta.enableChangeDataFeed": ?"true"', line) for line in changes)


def as_pandas_keeps(answer: Answer, columns: list[str]) -> Answer:
    """pandas has one value for NaN and NULL."""
    rows = [tuple(None if cell == "NaN" else cell for cell in row) for row in answer.only(columns).rows]
    return Answer(columns, rows)


def check_spark_table(tally: Tally, recipient: Recipient, table: Path) -> None:
    for statement, answer in spark_answers(table.name).items():
        columns = [name for name in answer.columns if name not in ("row_id", "row_commit_version", "file", "row_index")]
        want, label = as_pandas_keeps(answer, columns), f"{table.name} as {recipient.format}: {statement}"
        if found := re.fullmatch(r"SELECT \*.* FROM t(?: VERSION AS OF (\d+)| TIMESTAMP AS OF '(.*)')?", statement):
            version, time = found[1] and int(found[1]), found[2] and f"{datetime.fromisoformat(found[2]).isoformat()}Z"
            with tally.check("versions equal to Spark's", label):
                expect_rows(recipient.read(table.name, version=version, timestamp=time), want)
        found = re.fullmatch(r"SELECT \* FROM t CHANGES FROM VERSION (\d+) TO VERSION (\d+) .*'none'\)", statement)
        if found and has_feed(table):
            # In the Delta format the client cuts a commit's time to seconds, and reads no range in which the schema changes.
            columns = columns[:-1] if recipient.delta else columns
            for commit in range(int(found[1]), int(found[2]) + 1):
                with tally.check("commits equal to Spark's", f"{label}, commit {commit}"):
                    got = recipient.changes(table.name, starting_version=commit, ending_version=commit)
                    rows = [row for row in want.rows if row[want.columns.index("_commit_version")] == str(commit)]
                    expect_rows(got.only(columns), Answer(want.columns, rows).only(columns))


def check_digest(tally: Tally, recipient: Recipient, digest: Digest) -> None:
    label, table = f"{digest} as {recipient.format}", CORPUS / digest.table
    protocol = DeltaTable(table, digest.version).protocol()
    lacking = sorted(set(protocol.reader_features or []) - CLIENT_FEATURES)
    if protocol.min_reader_version > 1 and not recipient.delta:
        return
    if lacking:
        with tally.check("refusals of features that the client lacks", label), refused(400, lacking[0].lower()):
            recipient.read(digest.table, version=digest.version)
    elif digest.changes_from is None:
        with tally.check("corpus versions equal to Spark's", label):
            expect(summary_of(recipient.read(digest.table, version=digest.version)), digest.summary)
    elif has_feed(table):
        with tally.check("corpus feeds equal to Spark's", label):
            got = recipient.changes(digest.table, starting_version=digest.changes_from)
            expect(summary_of(got.only(got.columns[:-1])), digest.summary)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path, help="the built binary")
    lakeglass, tally = parser.parse_args().lakeglass.resolve(), Tally()
    digests = [digest for digest in corpus_digests() if str(digest) not in LEFT_OUT]
    warnings.filterwarnings("ignore", category=FutureWarning, module="delta_sharing")
    print(f"delta-sharing {metadata.version('delta-sharing')} reads from Lakeglass", flush=True)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        histories = [Orders(folder / "with_feed", feed=True), Orders(folder / "without_feed", feed=False)]
        partitioned, by_spark = write_partitioned(folder / "partitioned"), copy_spark_tables(folder)
        paths = [*sorted(folder.iterdir()), *(CORPUS / digest.table for digest in digests)]
        tables = {shared_name(path.name): path for path in paths}
        with provider(lakeglass, tables, folder) as profile:
            check_catalog(tally, Recipient(profile, "parquet"), list(tables), histories[0])
            for recipient in (Recipient(profile, "parquet"), Recipient(profile, "delta")):
                for orders in histories:
                    check_snapshots(tally, recipient, orders)
                    check_changes(tally, recipient, orders)
                check_hints(tally, recipient, partitioned)
                for table in by_spark:
                    if recipient.delta or DeltaTable(table).protocol().min_reader_version == 1:
                        check_spark_table(tally, recipient, table)
                for digest in digests:
                    check_digest(tally, recipient, digest)
    sys.exit(not tally.report())


if __name__ == "__main__":
    main()
