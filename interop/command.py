"""Runs Lakeglass's commands, and checks that they print no secret."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pyarrow as pa

from interop.answers import Answer
from interop.tally import expect, require

PATIENCE = 120


class Command:
    """Lakeglass with a state folder of its own."""

    def __init__(self, lakeglass: Path, state: str, secret: str) -> None:
        self.lakeglass, self.state, self.secret = lakeglass, state, secret
        self.stats: dict[str, Any] = {}

    def run(self, *arguments: str, status: int = 0) -> subprocess.CompletedProcess[bytes]:
        done = subprocess.run([self.lakeglass, *arguments], capture_output=True, timeout=PATIENCE, check=False)
        said = done.stderr.decode()
        require(done.returncode == status, f"status {done.returncode}: {said}")
        require(self.secret not in said and "Signature" not in said, f"a secret is in {said}")
        return done

    def answer(self, *arguments: str) -> Answer:
        done = self.run(*arguments, f"--state-dir={self.state}", "--format=arrow", "--stats")
        self.stats = json.loads(done.stderr.splitlines()[-1])
        return Answer.of(pa.ipc.open_stream(done.stdout).read_all())

    def source(self, table: str) -> str:
        return table

    def query(self, table: str, statement: str, *flags: str) -> Answer:
        return self.answer("query", f"--table=t={self.source(table)}", statement, *flags)

    def changes(self, table: str, first: int | str, last: int | str, *flags: str) -> Answer:
        return self.answer("changes", self.source(table), f"--from={first}", f"--to={last}", *flags)

    def expect_refusal(self, words: str, *arguments: str) -> None:
        done = self.run(*arguments, f"--state-dir={self.state}", status=1)
        require(words in done.stderr.decode(), f"{done.stderr!r} does not say {words!r}")
        expect(done.stdout, b"")

    def expect_refused_query(self, words: str, table: str, statement: str, *flags: str) -> None:
        self.expect_refusal(words, "query", f"--table=t={self.source(table)}", statement, *flags)
