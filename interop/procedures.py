"""Calls Lakeglass's procedures, and keeps the score of their checks."""

import io
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa

checked: Counter[str] = Counter()
faults: list[str] = []


def ask(lakeglass: str, statement: str, **tables: Path) -> list[dict[str, Any]]:
    flags = [f"--table={name}={path}" for name, path in tables.items()]
    done = subprocess.run([lakeglass, "query", *flags, "--format=arrow", statement], capture_output=True, check=False)
    if done.returncode != 0:
        raise ValueError(done.stderr.decode().strip())
    rows: list[dict[str, Any]] = pa.ipc.open_stream(io.BytesIO(done.stdout)).read_all().to_pylist()
    return rows


def same(kind: str, place: object, ours: object, theirs: object) -> None:
    checked[kind] += 1
    if ours != theirs:
        faults.append(f"{place}: {kind}: ours {ours!r}, theirs {theirs!r}"[:400])


def report() -> int:
    """Returns the exit status."""
    print(*faults, f"{len(faults)} differences in {dict(checked)}", sep="\n")
    return 1 if faults else 0
