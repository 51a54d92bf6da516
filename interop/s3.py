"""Has Lakeglass's commands read files and tables from an S3 server on loopback, with dummy keys."""

import argparse
import json
import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import boto3  # type: ignore[import-not-found]
import pyarrow as pa
import pyarrow.parquet as pq

from interop.answers import Answer
from interop.command import Command
from interop.local import PROJECT
from interop.sharing.recorded import CORPUS, copy_spark_tables, spark_answers, summary_of
from interop.sharing.storage import REGION, Storage, running_storage
from interop.sharing.written import Orders, time_of, write_partitioned
from interop.tally import Tally, expect, expect_rows, require

SECRET = "dummy-secret-key"
EVERYTHING = "SELECT * FROM t"
# S3 lists 1,000 keys on a page.
MANY_FILES = 1050
SPARK_TABLES = ["tracked_vectors", "renamed"]
COMMIT_TIMES = ["_commit_timestamp", "timestamp", "lastModified"]
ICEBERG_DIGESTS = PROJECT / "explore" / "table" / "iceberg" / "testdata" / "digests.jsonl"


def aim_at(storage: Storage, folder: Path) -> None:
    """Leaves no way to a real host, to instance metadata or to the user's own credentials."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=f"http://{storage.host}",
        AWS_REGION=REGION,
        AWS_ACCESS_KEY_ID="DUMMYACCESSKEY",
        AWS_SECRET_ACCESS_KEY=SECRET,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=str(folder / "absent"),
        AWS_SHARED_CREDENTIALS_FILE=str(folder / "absent"),
    )


def upload(storage: Storage, table: Path) -> str:
    return storage.upload(table, table.name.lower()).replace("s3a:", "s3:")


def check_plain_files(tally: Tally, command: Command, storage: Storage, folder: Path) -> None:
    for n in range(MANY_FILES):
        (folder / f"part={n % 3}").mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"id": [n]}), folder / f"part={n % 3}" / f"{n}.parquet")
    location = upload(storage, folder)
    for subject, path, ids in [
        ("a file", "/part=1/7.parquet", [7]),
        ("a folder of two pages", "", list(range(MANY_FILES))),
        ("a glob", "/part=[02]/1?.parquet", [n for n in range(10, 20) if n % 3 != 1]),
    ]:
        with tally.check("plain files", subject):
            expect_rows(command.query(location + path, "SELECT id FROM t"), Answer.of(pa.table({"id": ids})))
    with tally.check("refusals", "a missing key"):
        command.expect_refused_query("no such file or folder", f"{location}/absent", EVERYTHING)
    with tally.check("refusals", "a missing bucket"):
        command.expect_refused_query("has no bucket", "s3://absent/table", EVERYTHING)

    def signed(seconds: int) -> str:
        wanted = {"Bucket": folder.name, "Key": "table/part=1/7.parquet"}
        return str(boto3.client("s3").generate_presigned_url("get_object", wanted, ExpiresIn=seconds))

    with tally.check("signed URLs", "a current one"):
        got = command.query(signed(600), "SELECT id, _metadata.file_path FROM t")
        expect(got.rows, [("7", signed(600).partition("?")[0])])
    with tally.check("signed URLs", "an expired one"):
        command.expect_refused_query("may have expired", signed(-60), EVERYTHING)


def in_whole_seconds(answer: Answer) -> Answer:
    """S3 keeps no fraction of a file's time, which is that of its commit."""

    def kept(column: str, cell: str | None) -> str | None:
        return re.sub(r"\.\d+Z$", "Z", cell) if cell and column in COMMIT_TIMES else cell

    return Answer(answer.columns, [tuple(map(kept, answer.columns, row)) for row in answer.rows])


def check_delta(tally: Tally, command: Command, storage: Storage, folder: Path) -> None:
    orders = Orders(folder / "orders", feed=True)
    location = upload(storage, orders.path)
    for version, want in enumerate(orders.versions):
        for point in [f"VERSION AS OF {version}", f"TIMESTAMP AS OF '{time_of(version, 1)}'"]:
            with tally.check("Delta", point):
                expect_rows(command.query(location, f"{EVERYTHING} {point}"), want)
    with tally.check("Delta", "the change feed"):
        want = orders.raw_changes(1, 4)
        expect_rows(command.changes(location, 1, 4, "--mode=none").only(want.columns), want)
    with tally.check("Delta", "pruning"):
        expect_rows(command.query(location, f"{EVERYTHING} WHERE zone = 'north'"), orders.where("zone", "north"))
        require(command.stats["filesSkipped"] > 0, f"it cost {command.stats}")
    with tally.check("Delta", "odd partition values"):
        want = write_partitioned(folder / "partitioned")
        expect_rows(command.query(upload(storage, folder / "partitioned"), EVERYTHING), want)
    for table in [table for table in copy_spark_tables(folder / "spark") if table.name in SPARK_TABLES]:
        location = upload(storage, table)
        for statement, want in spark_answers(table.name).items():
            with tally.check("Delta, written by Spark", f"{table.name}: {statement}"):
                expect_rows(command.query(location, statement), in_whole_seconds(want))


def check_iceberg(tally: Tally, command: Command, storage: Storage) -> None:
    """The digests are of what Spark or PyIceberg read. No table's paths name the bucket that it is in."""
    for entry in map(json.loads, ICEBERG_DIGESTS.read_text().splitlines()):
        if entry.keys() == {"table", "rows", "digest"} and entry["rows"] < 1000:
            with tally.check("Iceberg", entry["table"]):
                table = CORPUS.with_name("iceberg") / entry["table"]
                got = command.query(upload(storage, table), EVERYTHING)
                if "variant" in table.name:
                    # Arrow output spells a variant otherwise than a digest does.
                    expect_rows(got, command.query(str(table), EVERYTHING))
                else:
                    expect(summary_of(got), (entry["rows"], entry["digest"]))
    require(tally.passed["Iceberg"] > 0, "no Iceberg table was read")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lakeglass", type=Path)
    lakeglass, tally = parser.parse_args().lakeglass.resolve(), Tally()
    with TemporaryDirectory() as temporary, running_storage() as storage:
        folder = Path(temporary)
        aim_at(storage, folder)
        command = Command(lakeglass, str(folder / "state"), SECRET)
        check_plain_files(tally, command, storage, folder / "events")
        check_delta(tally, command, storage, folder)
        check_iceberg(tally, command, storage)
    sys.exit(not tally.report())


if __name__ == "__main__":
    main()
