"""Rows as the text of docs/values.md, whichever system gave them."""

import hashlib
from typing import Any, NamedTuple

from interop.spelling import from_arrow

Row = tuple[str | None, ...]


class Answer(NamedTuple):
    columns: list[str]
    rows: list[Row]

    @staticmethod
    def of(table: Any) -> "Answer":
        """Spells an Arrow table."""
        columns = [[cell.text if (cell := from_arrow(value)) else None for value in values] for values in table.columns]
        return Answer(table.column_names, list(zip(*columns)))

    def only(self, columns: list[str]) -> "Answer":
        """A column that the answer lacks is NULL."""
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        return Answer(columns, [tuple(map(record.get, columns)) for record in records])

    def case(self, statement: str, comment: str = "") -> str:
        """A block of a text test file, with the rows sorted."""
        rows = sorted(" | ".join("NULL" if cell is None else cell for cell in row) for row in self.rows)
        return "\n".join([f"# {comment}"] * bool(comment) + [statement, "----", " | ".join(self.columns), *rows])

    def digest(self) -> str:
        """Hashes the names, and then the rows in sorted order. Cells are encoded as in corpus_digests.digest."""

        def encoded(row: Row) -> bytes:
            return b"".join(b"-" if text is None else b"%d:%b" % (len(text.encode()), text.encode()) for text in row)

        return hashlib.sha256(b"\n".join([encoded(tuple(self.columns)), *sorted(map(encoded, self.rows))])).hexdigest()[
            :12
        ]
