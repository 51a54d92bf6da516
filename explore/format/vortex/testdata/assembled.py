"""Arrays that the format allows and that the package reads, but that its file writer never emits.

The writer expands and compresses again whatever it is given. So these arrays are serialized by the package one at a
time, and container.py puts them into a file.
"""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import vortex

from explore.format.vortex.testdata import tables
from explore.format.vortex.testdata.container import Node, parse_array

START, ROWS = 1061, 1030  # inside a FastLanes block and a byte, and across the next block's start


def node_of(array: vortex.Array) -> Node:
    context = vortex.ArrayContext()
    pieces: Any = array.serialize(context)  # a list of bytes, whatever the package's stub says
    return parse_array(b"".join(pieces), re.findall(r"[\w.]+", str(context)))


def sliced(rng: np.random.Generator) -> Iterator[tuple[pa.Field, pa.Array, Node]]:
    """Compressed arrays cut at both ends, which keep their buffers and state an offset. Later releases slice lazily."""
    for make in (tables.integers, tables.floats, tables.strings):
        table = make(rng)
        for field, column in zip(table.schema, table.columns, strict=True):
            if "constant" in field.name or "_u" in field.name or "_i" in field.name:
                continue
            # Python has no class for some encodings, so each stays inside a struct.
            array = vortex.compress(vortex.array(table.select([field.name]))).slice(START, START + ROWS)
            yield (
                field.with_name(f"{make.__name__}_{field.name}"),
                column.slice(START, ROWS),
                node_of(array).children[0],
            )


def unchosen(rng: np.random.Generator) -> Iterator[tuple[pa.Field, pa.Array, Node]]:
    """Encodings that no compressor picks, or picks only for some types."""
    rows = 300
    table = tables.twice(
        {
            "bytebool": rng.random(rows) < 0.5,
            "chunked": rng.integers(0, 99, rows, np.int16),
            "varbin": rng.choice(tables.WORDS, rows),
            "varbinview": pa.array(rng.choice(["short", "longer than twelve bytes"], rows)),
            "rle": np.arange(rows) // 7 * 3,
            "dict": rng.choice(tables.WORDS, rows),
        }
    )
    for field, chunks in zip(table.schema, table.columns, strict=True):
        column = chunks.chunk(0)
        match field.name.removesuffix("_nulls"):
            case "bytebool":
                valid = [node_of(vortex.array(column.is_valid()))] if field.nullable else []
                node = Node("vortex.bytebool", b"", [bytes(column.fill_null(True).to_pylist())], valid)
            case "chunked":
                node = node_of(vortex.array(pa.chunked_array([column[:5], column[5:200], column[200:]])))
            case "varbin":
                node = node_of(vortex.array(column))
            case "varbinview":
                node = node_of(vortex.array(column.cast(pa.string_view())))
            case "rle":
                nulls = np.pad(column.is_null().to_numpy(zero_copy_only=False), (0, 1024 - rows))
                indices = pa.array(np.minimum(np.arange(1024) // 7, 99).astype(np.uint16), mask=nulls)
                parts = [pa.array(np.arange(100) * 3), indices, pa.array([0], pa.uint64())]
                metadata = bytes.fromhex("0864 108008 1801 2001 2803")  # 100 values, 1024 u16 indices, 1 u64 offset
                node = Node("fastlanes.rle", metadata, [], [node_of(vortex.array(part)) for part in parts])
            case _:
                node = node_of(vortex.array(column.dictionary_encode()))
        yield field, column, node
    yield pa.field("null", pa.null()), pa.nulls(rows), node_of(vortex.array(pa.nulls(rows)))
    numbers = table["chunked"].chunk(0)
    yield pa.field("masked", numbers.type), numbers, Node("vortex.masked", children=[node_of(vortex.array(numbers))])
