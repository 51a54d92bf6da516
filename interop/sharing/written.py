"""Delta tables that deltalake writes for the sharing checks, and what they must be found to hold."""

import os
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from interop.answers import Answer, Row

CHANGE_COLUMNS = ["_change_type", "_commit_version", "_commit_timestamp"]
ZONES = ["north", "south", "a b=c%20/é+#?", None]

# Each value of each column is a partition of its own.
PARTITIONED = pa.table(
    {
        "id": range(5),
        "label": ["plain", "a b=c%20/é+#?", "null", "'\"\\:*", None],
        "number": pa.array([-(2**31), 9, 10, None, 2**31 - 1], pa.int32()),
        "day": [date(1969, 12, 31), date(2024, 2, 29), None, date(2024, 3, 1), date(2100, 1, 1)],
        "flag": [True, None, False, True, False],
        "price": pa.array([None, Decimal("0.05"), Decimal("12.30"), Decimal(100), Decimal(0)], pa.decimal128(7, 2)),
        "moment": [datetime(2024, 1, day, 3, 4, 5, 678 * day, UTC) for day in range(1, 5)] + [None],
    }
)


def write_partitioned(path: Path) -> Answer:
    write_deltalake(path, PARTITIONED, partition_by=PARTITIONED.column_names[1:])
    return Answer.of(PARTITIONED)


def time_of(version: int, minutes: int = 0) -> str:
    """A commit's time, or one near it. Commits are an hour apart, in whole seconds as S3 keeps them."""
    return f"{datetime(2025, 3, 1, tzinfo=UTC) + timedelta(hours=version, minutes=minutes):%Y-%m-%dT%H:%M:%SZ}"


def backdate(commit: Path, time: str) -> None:
    """Readers go by the file's time or by the one in it, so both are set."""
    seconds = int(datetime.fromisoformat(time).timestamp())
    commit.write_text(re.sub(r'"timestamp":\d+', f'"timestamp":{seconds}000', commit.read_text()))
    os.utime(commit, (seconds, seconds))


def orders(ids: Iterable[int], status: str) -> pa.Table:
    return pa.Table.from_pylist(
        [{"id": n, "zone": ZONES[n % 4], "status": status, "amount": n * 1.25 if n % 5 else None} for n in ids],
        pa.schema({"id": pa.int64(), "zone": pa.string(), "status": pa.string(), "amount": pa.float64()}),
    )


class Orders:
    """A table partitioned by zone, with id as its key and every kind of commit. Versions are as deltalake reads them."""

    COMPACTION = 5

    def __init__(self, path: Path, feed: bool) -> None:
        self.path, self.name, self.feed = path, path.name, feed
        self.versions: list[Answer] = []
        properties = {"delta.enableChangeDataFeed": str(feed).lower(), "delta.checkpointInterval": "4"}
        properties["delta.enableExpiredLogCleanup"] = "false"  # the commits are backdated
        write_deltalake(path, orders(range(12), "new"), partition_by=["zone"], configuration=properties)
        write_deltalake(path, orders(range(12, 24), "new"), mode="append")
        DeltaTable(path).update({"status": "'paid'"}, predicate="id % 3 = 0")
        DeltaTable(path).delete("id IN (2, 7, 12)")
        merge = DeltaTable(path).merge(orders([3, 4, 7, 30], "merged"), "t.id = s.id", "s", "t")
        merge.when_matched_delete("s.id = 4").when_matched_update_all().when_not_matched_insert_all().execute()
        DeltaTable(path).optimize.compact()
        noted = orders([31, 32], "new").append_column("note", pa.array(["late", None]))
        write_deltalake(path, noted, mode="append", schema_mode="merge")
        DeltaTable(path).delete("zone = 'south'")
        DeltaTable(path).update({"note": "'seen'", "zone": "'north'"}, predicate="id IN (3, 6)")
        self.catch_up()

    @property
    def latest(self) -> int:
        return len(self.versions) - 1

    def append(self, ids: Iterable[int]) -> None:
        write_deltalake(self.path, orders(ids, "new"), mode="append", schema_mode="merge")
        self.catch_up()

    def delete(self, condition: str) -> None:
        DeltaTable(self.path).delete(condition)
        self.catch_up()

    def catch_up(self) -> None:
        for version in range(len(self.versions), DeltaTable(self.path).version() + 1):
            backdate(self.path / "_delta_log" / f"{version:020}.json", time_of(version))
            self.versions.append(Answer.of(DeltaTable(self.path, version).to_pyarrow_table(engine="datafusion")))

    def where(self, column: str, value: str | None) -> Answer:
        latest = self.versions[-1]
        return Answer(latest.columns, [row for row in latest.rows if row[latest.columns.index(column)] == value])

    def files(self, version: int) -> dict[str, Answer]:
        if version < 0:
            return {}
        dataset = DeltaTable(self.path, version).to_pyarrow_dataset()
        return {file.path: Answer.of(file.to_table(schema=dataset.schema)) for file in dataset.get_fragments()}

    def raw_changes(self, first: int, last: int) -> Answer:
        """deltalake's feed, or without one the rows of the files that came and went, in the latest schema."""
        columns, rows = self.versions[-1].columns, list[Row]()
        for version in range(first, last + 1):
            found: list[Row] = []
            if self.feed:
                feed = pa.table(DeltaTable(self.path, version).load_cdf(version, version))
                found = Answer.of(feed).only([*columns, "_change_type"]).rows
            elif version != self.COMPACTION:
                before, after = self.files(version - 1), self.files(version)
                for kind, files, others in [("delete", before, after), ("insert", after, before)]:
                    found += [(*row, kind) for name in files.keys() - others for row in files[name].only(columns).rows]
            rows += [(*row, str(version), time_of(version)) for row in found]
        return Answer(columns + CHANGE_COLUMNS, rows)

    def difference(self, first: int, last: int, columns: list[str], paired: bool) -> list[Row]:
        """What the commits first to last came to, each row with its kind of change."""
        before = {row[0]: row for row in self.versions[first - 1].only(columns).rows} if first else {}
        after = {row[0]: row for row in self.versions[last].only(columns).rows}
        return [
            (*row, image if paired and key in others else kind)
            for rows, others, kind, image in [
                (before, after, "delete", "update_preimage"),
                (after, before, "insert", "update_postimage"),
            ]
            for key, row in rows.items()
            if others.get(key) != row
        ]
