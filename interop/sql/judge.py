"""Puts statements to both engines, and keeps the score."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from interop.sql.calls import Call
from interop.sql.differences import deliberate
from interop.sql.engines import Lakeglass, Spark
from interop.sql.outcome import SCALAR, SUMMED, Leeway, Outcome, disagreement, shown, unmatched
from interop.sql.tables import Columns

# Each engine's count of distinct values has a standard error of 5%, or is off by one among a few.
ESTIMATED = Leeway(0.15, 1, signed_zeros=False, all_numbers=True)


class Judge:
    def __init__(self, spark: Spark, lakeglass: Lakeglass, sample: Columns) -> None:
        self.spark, self.lakeglass, self.sample = spark, lakeglass, sample
        self.counts, self.excused = Counter[str](), Counter[str]()
        # The functions and features for which both engines gave the same values, other than NULL.
        self.covered = Counter[str]()
        # Reports, by subject and the way in which the outcomes differ.
        self.mismatches = defaultdict[tuple[str, str], list[str]](list)

    def call(self, call: Call) -> None:
        match call.mode:
            case "scalar":
                return self.scalar(call)
            case "statement":
                statements = [call.sql]
            case "window":
                statements = [f"SELECT id, {call.sql} FROM sample"]
            case _:
                statements = [f"SELECT g, {call.sql} FROM sample GROUP BY g"]
                # Once for each function: with no groups, over no rows, and with a filter.
                if not self.covered[call.function]:
                    statements += [f"SELECT {call.sql} FROM sample{rows}" for rows in ["", " WHERE id < 0"]]
                    if re.fullmatch(r"\w+\([^()]*\)", call.sql):
                        statements += [f"SELECT g, {call.sql} FILTER (WHERE boolean_2) FROM sample GROUP BY g"]
        for sql in statements:
            self.query(sql, call.function, [call.function], ESTIMATED if call.mode == "estimate" else SUMMED)

    def scalar(self, call: Call) -> None:
        self.counts["scalar expressions"] += 1
        sql = f"SELECT {call.sql} FROM sample"
        expected = self.spark.each_row(sql)
        failing = [row for row, spark in enumerate(expected) if spark.error]
        sound = [row for row in range(len(expected)) if row not in failing]
        for ids in filter(None, [sound, *([row] for row in failing)]):
            for row, ours in self.lakeglass.each_row(sql, ids).items():
                self.counts["their values"] += 1
                # A bad constant fails the whole statement here, as it would in Spark once a row reached it.
                judged = row if ours[0].planned or not failing else failing[0]
                alone = f"SELECT {self.with_values(call.sql, judged)}"
                self.compare(alone, call.function, [call.function], expected[judged], ours, SCALAR)

    def with_values(self, sql: str, row: int) -> str:
        return re.sub(r"\b[a-z]+_\d\b", lambda name: self.sample[name[0]][row], sql)

    def query(self, sql: str, subject: str, features: Iterable[str], leeway: Leeway, ordered: bool = False) -> None:
        self.counts["queries"] += 1
        self.compare(sql, subject, features, self.spark.query(sql), self.lakeglass.query(sql), leeway, ordered)

    def compare(
        self,
        sql: str,
        subject: str,
        features: Iterable[str],
        spark: Outcome,
        both: list[Outcome],
        leeway: Leeway,
        ordered: bool = False,
    ) -> None:
        ways = [None if ours == spark else disagreement(spark, ours, leeway, ordered) for ours in both]
        if not any(ways):
            self.counts["errors of the same kind"] += bool(spark.error)
            self.covered.update(features if any(row[-1] is not None for row in spark.rows) else [])
        for way, ours, shortcuts in zip(ways, both, ["on", "off"], strict=True):
            if way is None:
                continue
            if reason := deliberate(sql, str(spark), str(ours)):
                self.excused[reason] += shortcuts == "on"
                continue
            texts = [str(spark), str(ours)]
            if way == "other value" and len(spark.rows) + len(ours.rows) > 2:
                apart = unmatched(spark, ours, leeway, ordered)
                texts = [f"{len(whole.rows)} rows, with {shown(rows)}" for whole, rows in zip([spark, ours], apart)]
            note = "" if ways[0] == ways[1] else f" (with shortcuts {shortcuts})"
            self.mismatches[subject, way].append(
                f"{sql}\n    Spark: {texts[0][:240]}\n    ours{note}: {texts[1][:240]}"
            )
            break
