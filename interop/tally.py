"""Counts the checks that pass, and prints those that fail."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from interop.answers import Answer


class Mismatch(Exception):
    pass


class Tally:
    def __init__(self) -> None:
        self.passed, self.failed = Counter[str](), 0

    @contextmanager
    def check(self, kind: str, subject: str) -> Iterator[None]:
        """Any error fails this one check, since peers raise what they please."""
        try:
            yield
        except Exception as error:  # noqa: BLE001
            self.failed += 1
            print(f"{kind}: {subject}\n  {type(error).__name__}: {str(error)[:1500]}", flush=True)
        else:
            self.passed[kind] += 1

    def report(self) -> bool:
        for kind, count in sorted(self.passed.items()):
            print(f"{count:6} {kind}")
        print(f"{self.passed.total()} passed, {self.failed} failed")
        return self.failed == 0


def expect(got: object, want: object) -> None:
    if got != want:
        raise Mismatch(f"got {got!r}, want {want!r}")


def require(holds: bool, complaint: str) -> None:
    if not holds:
        raise Mismatch(complaint)


def expect_unordered(got: Iterable[object], want: Iterable[object]) -> None:
    found, wanted = Counter(got), Counter(want)
    require(
        found == wanted, f"surplus {list((found - wanted).elements())}, missing {list((wanted - found).elements())}"
    )


def expect_rows(got: Answer, want: Answer) -> None:
    expect(got.columns, want.columns)
    expect_unordered(got.rows, want.rows)


def expect_some_rows(got: Answer, count: int, among: Answer) -> None:
    expect((got.columns, len(got.rows)), (among.columns, min(count, len(among.rows))))
    require(Counter(got.rows) <= Counter(among.rows), f"not all of {got.rows} are in the table")
