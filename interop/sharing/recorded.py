"""The tables for which Spark's answers are on record: the public corpus, and those of the engine's own tests."""

import json
import os
import shutil
from pathlib import Path
from typing import NamedTuple

from interop.answers import Answer
from interop.local import PROJECT

CORPUS = PROJECT.parent / "shared" / "corpus" / "delta"
TESTDATA = PROJECT / "explore" / "table" / "delta" / "testdata"


class Digest(NamedTuple):
    """Spark's answer for a version, for the latest if that is None, or for the raw feed from changes_from on."""

    table: str
    version: int | None
    changes_from: int | None
    summary: tuple[int, str]

    def __str__(self) -> str:
        if self.changes_from is not None:
            return f"{self.table} from version {self.changes_from} on"
        return self.table if self.version is None else f"{self.table} at version {self.version}"


def summary_of(answer: Answer) -> tuple[int, str]:
    return len(answer.rows), answer.digest()


def corpus_digests() -> list[Digest]:
    if not CORPUS.is_dir():
        raise SystemExit(f"no Delta tables in {CORPUS}")
    entries = map(json.loads, (TESTDATA / "digests.jsonl").read_text().splitlines())
    return [
        Digest(entry["table"], entry.get("version"), entry.get("changesFrom"), (entry["rows"], entry["digest"]))
        for entry in entries
        if "types" in entry
    ]


def copy_spark_tables(folder: Path) -> list[Path]:
    """Restores the commits' file times, which Git does not keep."""
    copies = []
    for times in sorted((TESTDATA / "spark").glob("*.times")):
        copies.append(shutil.copytree(times.with_suffix(""), folder / times.stem))
        for version, millis in enumerate(map(int, times.read_text().split())):
            os.utime(copies[-1] / "_delta_log" / f"{version:020}.json", ns=(millis * 10**6, millis * 10**6))
    return copies


def spark_answers(table: str) -> dict[str, Answer]:
    """By statement, in which the table is called t."""
    answers = {}
    for case in (TESTDATA / "spark" / f"{table}.txt").read_text().strip().split("\n\n"):
        question, _, printed = case.partition("\n----\n")
        header, *rows = (line.split(" | ") for line in printed.splitlines())
        cells = [tuple(None if cell == "NULL" else cell for cell in row) for row in rows]
        answers[question.splitlines()[-1]] = Answer(header, cells)
    return answers
