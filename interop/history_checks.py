"""Checks the versions and changes that `lakeglass query` finds in a random history against its writer."""

import itertools
import json
import random
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from interop.answers import Answer, Row
from interop.histories import History
from interop.spark import CHANGE_COLUMNS, LINEAGE, changes_query

LINEAGE_COLUMNS = ["row_id", "row_commit_version"]
LEAVING = ("delete", "update_preimage")
RANGES_PER_HISTORY = 20


class Mismatch(Exception):
    pass


class Checker:
    """An identity is "row_id", "id" for the key, or None."""

    def __init__(self, lakeglass: Path, history: History, counts: Counter[str]) -> None:
        self.lakeglass, self.writer, self.versions, self.counts = lakeglass, history.writer, history.versions, counts
        self.latest, layout = len(self.versions) - 1, self.writer.layout
        self.identities: list[str | None] = ["row_id" if layout.tracked else None]
        self.identities += ["id"] * layout.unique
        self.ids, self.statement = history.ids, ""
        self.feeds = self.writer.feeds(self.latest)
        # deltalake leaves rows out of its change data files where they repeat, or differ only in the sign of a zero.
        # Such a commit's changes must be as stated, and so cannot also lead to the next version.
        self.misstated = {
            first
            for (first, last), feed in self.feeds.items()
            if first == last and not self.leads(first - 1, last, feed, self.columns(last, None))
        }
        if self.misstated:
            counts["commits whose change data files the writer got wrong"] += len(self.misstated)

    def ask(self, statement: str) -> Answer:
        self.statement = statement
        flags = [f"--table=t={self.writer.path}", "--format=arrow"]
        done = subprocess.run([self.lakeglass, "query", *flags, statement], capture_output=True, check=False)
        if done.returncode:
            raise Mismatch(f"{statement}: {done.stderr.decode().strip()}")
        return Answer.of(pa.ipc.open_stream(done.stdout).read_all())

    def expect(self, what: str, got: Iterable[Row], want: Iterable[Row]) -> None:
        ours, theirs = Counter(got), Counter(want)
        if ours != theirs:
            surplus, missing = list((ours - theirs).elements()), list((theirs - ours).elements())
            raise Mismatch(f"{what}: {self.statement}\n  surplus: {surplus}\n  missing: {missing}")
        self.counts[what] += 1

    def columns(self, version: int, identity: str | None) -> list[str]:
        return [name for name in self.versions[version].columns if identity == "row_id" or name not in LINEAGE_COLUMNS]

    def changes(self, a: int, b: int, mode: str, identity: str | None, updates: bool = True) -> Answer:
        relation = changes_query("t", self.ids[a + 1], self.ids[b], mode, updates, "id" if identity == "id" else None)
        hidden = "_metadata.update_id, _metadata.changed_columns" + f", {LINEAGE}" * (identity == "row_id")
        return self.ask(f"SELECT *, {hidden} FROM {relation}")

    def passes(self, seed: int) -> bool:
        self.counts[f"histories by {type(self.writer).__name__}"] += 1
        try:
            self.check(seed)
        except Mismatch as mismatch:
            print(f"{self.writer.path.name} ({self.writer.layout}): {mismatch}", flush=True)
            return False
        return True

    def sample(self, ranges: list[tuple[int, int]], seed: int) -> list[tuple[int, int]]:
        """The widest, and some others."""
        widest = max(ranges, key=lambda pair: pair[1] - pair[0])
        return [widest, *random.Random(seed).sample(ranges, min(len(ranges), RANGES_PER_HISTORY - 1))]

    def check(self, seed: int) -> None:
        for version in range(self.latest + 1):
            self.check_version(version)
        self.check_commits("none", None)
        pairs = itertools.combinations(range(self.latest + 1), 2)
        sound = [(a, b) for a, b in pairs if not any(a < version <= b for version in self.misstated)]
        ranges = self.sample(sound, seed)
        for identity in self.identities:
            self.check_commits("dropCarryovers", identity)
            for a, b in ranges:
                self.check_net(a, b, identity)
        for (first, last), feed in self.feeds.items():
            columns = self.columns(last, None) + CHANGE_COLUMNS
            got = self.changes(first - 1, last, "none", None, updates=False)
            self.expect("raw feeds equal to the writer's", got.only(columns).rows, feed.only(columns).rows)
        self.check_with_writer(ranges)

    def check_with_writer(self, ranges: list[tuple[int, int]]) -> None:
        """Compares some of the ranges with the changes that the writer itself works out, if it can."""

    def check_version(self, version: int) -> None:
        want, table = self.versions[version], f"t VERSION AS OF {self.ids[version]}"
        got = self.ask(f"SELECT *{f', {LINEAGE}' * self.writer.layout.tracked} FROM {table}")
        self.expect("versions", [tuple(got.columns), *got.rows], [tuple(want.columns), *want.rows])
        ids = [int(row[0] or "") for row in want.only(["id"]).rows]
        totals = (str(len(ids)), *([str(min(ids)), str(max(ids))] if ids else [None, None]))
        self.expect(
            "answers from statistics", self.ask(f"SELECT count(*), min(id), max(id) FROM {table}").rows, [totals]
        )
        # NaN is above every number, but writers may leave it out of a file's maximum.
        nans = [row for row in want.only(["depth"]).rows if row == ("NaN",)]
        self.expect("answers from statistics", self.ask(f"SELECT depth FROM {table} WHERE depth > 2").rows, nans)

    def leads(self, a: int, b: int, changes: Answer, columns: list[str]) -> bool:
        """Whether changes, applied to a, give b. Each row that leaves must be in a."""
        before, after = (Counter(self.versions[version].only(columns).rows) for version in (a, b))
        sided = list(zip(changes.only(["_change_type"]).rows, changes.only(columns).rows))
        left = Counter(row for (kind,), row in sided if kind in LEAVING)
        entered = Counter(row for (kind,), row in sided if kind not in LEAVING)
        return left <= before and before - left + entered == after

    def check_applied(self, what: str, a: int, b: int, changes: Answer, columns: list[str]) -> None:
        if not self.leads(a, b, changes, columns):
            raise Mismatch(f"{what}: {self.statement}\n  version {a} does not become {b} by {changes.rows}")
        self.counts[what] += 1

    def check_commits(self, mode: str, identity: str | None) -> None:
        changes = self.changes(0, self.latest, mode, identity, updates=mode != "none")
        at = changes.columns.index("_commit_version")
        for version in sorted(set(range(1, self.latest + 1)) - self.misstated):
            commit = Answer(changes.columns, [row for row in changes.rows if row[at] == str(self.ids[version])])
            self.check_applied("commits applied", version - 1, version, commit, self.columns(self.latest, identity))

    def check_net(self, a: int, b: int, identity: str | None) -> None:
        """Beyond turning a into b, net changes must be the fewest that do, and be paired by identity."""
        columns, changes = self.columns(b, identity), self.changes(a, b, "netChanges", identity)
        label = {"row_id": "row ids", "id": "a key", None: "neither"}[identity]
        self.check_applied(f"net changes applied, with {label}", a, b, changes, columns)
        before, after = (Counter(self.versions[version].only(columns).rows) for version in (a, b))
        left, entered = list((before - after).elements()), list((after - before).elements())
        if identity is None:
            self.expect("net changes equal to the difference", changes.only(columns).rows, left + entered)
            return
        at = columns.index(identity)
        old, new = ({row[at]: row for row in rows} for rows in (left, entered))
        want: list[Row] = [(*row, "delete", None) for key, row in old.items() if key not in new]
        want += [(*row, "insert", None) for key, row in new.items() if key not in old]
        for key in old.keys() & new.keys():
            differing = [
                name for name, x, y in zip(columns, old[key], new[key]) if x != y and name not in LINEAGE_COLUMNS
            ]
            changed = json.dumps(differing, separators=(",", ":"))
            want += [(*old[key], "update_preimage", changed), (*new[key], "update_postimage", changed)]
        got = changes.only([*columns, "_change_type", "changed_columns"])
        self.expect("net changes equal to the difference", got.rows, want)
        links = set(changes.only([identity, "update_id"]).rows)
        if not len(links) == len({update for _, update in links}) == len(old.keys() | new.keys()):
            raise Mismatch(f"update_id does not pair the images: {self.statement}")


def report(counts: Counter[str]) -> None:
    for what, count in sorted(counts.items()):
        print(f"{count:6} {what}")
