"""Looks inside Vortex files, and puts one together from arrays that are already serialized.

With flatbuffers installed, python container.py FILE... prints each file's layouts and encodings.
"""

import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import flatbuffers

ALIGNMENT_EXPONENT = 8


@dataclass
class Table:
    """A FlatBuffers table."""

    data: bytes
    at: int

    @staticmethod
    def root(data: bytes) -> "Table":
        return Table(data, 0).follow(0)

    def number(self, code: str, at: int) -> int:
        return int(struct.unpack_from("<" + code, self.data, at)[0])

    def follow(self, at: int) -> "Table":
        return Table(self.data, at + self.number("I", at))

    def slot(self, slot: int) -> int:
        vtable = self.at - self.number("i", self.at)
        offset = self.number("H", vtable + 4 + 2 * slot) if 4 + 2 * slot < self.number("H", vtable) else 0
        return offset and self.at + offset

    def scalar(self, slot: int, code: str) -> int:
        return self.slot(slot) and self.number(code, self.slot(slot))

    def items(self, slot: int, size: int) -> range:
        """Where each item of a vector starts."""
        if not self.slot(slot):
            return range(0)
        at = self.follow(self.slot(slot)).at
        return range(at + 4, at + 4 + size * self.number("I", at), size)

    def blob(self, slot: int) -> bytes:
        items = self.items(slot, 1)
        return self.data[items.start : items.stop]

    def tables(self, slot: int) -> list["Table"]:
        return [self.follow(at) for at in self.items(slot, 4)]


@dataclass
class Node:
    """An array, or a layout; a flat layout's child is its array."""

    id: str
    metadata: bytes = b""
    buffers: list[bytes] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        metadata = f"<{self.metadata.hex()}>" if self.metadata else ""
        children = f"({', '.join(map(str, self.children))})" if self.children else ""
        return self.id.removeprefix("vortex.") + metadata + children


def parse_array(segment: bytes, ids: Sequence[str]) -> Node:
    array = Table.root(segment[-4 - int.from_bytes(segment[-4:], "little") : -4])
    buffers, end = [], 0
    for at in array.items(1, 8):
        start = end + array.number("H", at)
        end = start + array.number("I", at + 4)
        buffers.append(segment[start:end])

    def node(entry: Table) -> Node:
        own = [buffers[entry.number("H", at)] for at in entry.items(3, 2)]
        return Node(ids[entry.scalar(0, "H")], entry.blob(1), own, [node(child) for child in entry.tables(2)])

    return node(array.follow(array.slot(0)))


def part(file: bytes, slot: int) -> bytes:
    """The dtype (0), layout (1), statistics (2) or footer (3) of a file."""
    postscript = Table.root(file[-8 - int.from_bytes(file[-6:-4], "little") : -8])
    where = postscript.follow(postscript.slot(slot))
    return file[where.scalar(0, "Q") :][: where.scalar(1, "I")]


def parse_file(file: bytes) -> Node:
    footer = Table.root(part(file, 3))
    arrays, layouts = ([spec.blob(0).decode() for spec in footer.tables(slot)] for slot in (0, 1))
    segments = [struct.unpack_from("<QI", footer.data, at) for at in footer.items(2, 16)]

    def node(entry: Table) -> Node:
        own = [segments[entry.number("I", at)] for at in entry.items(4, 4)]
        children = [parse_array(file[start : start + size], arrays) for start, size in own]
        children += [node(child) for child in entry.tables(3)]
        return Node("layout:" + layouts[entry.scalar(0, "H")].removeprefix("vortex."), entry.blob(2), [], children)

    return node(Table.root(part(file, 1)))


def vector(builder: flatbuffers.Builder, data: bytes, item: int = 1) -> int:
    """A vector of numbers or structs that take item bytes each."""
    builder.StartVector(item, len(data) // item, min(item, 8))
    for byte in reversed(data):
        builder.PrependByte(byte)
    return int(builder.EndVector())


def references(builder: flatbuffers.Builder, targets: list[int]) -> int:
    builder.StartVector(4, len(targets), 4)
    for target in reversed(targets):
        builder.PrependUOffsetTRelative(target)
    return int(builder.EndVector())


def table(builder: flatbuffers.Builder, *slots: int | tuple[str, int]) -> int:
    """A table of references (0 for none) and typed numbers."""
    builder.StartObject(len(slots))
    for slot, value in enumerate(slots):
        if isinstance(value, int):
            builder.PrependUOffsetTRelativeSlot(slot, value, 0)
        else:
            getattr(builder, f"Prepend{value[0]}Slot")(slot, value[1], 0)
    return int(builder.EndObject())


def finish(builder: flatbuffers.Builder, root: int) -> bytes:
    builder.Finish(root)
    return bytes(builder.Output())


def serialize_array(root: Node, ids: list[str]) -> bytes:
    b, body, specs = flatbuffers.Builder(), bytearray(), list[bytes]()

    def node(array: Node) -> int:
        indices = b""
        for buffer in array.buffers:
            padding = -len(body) % (1 << ALIGNMENT_EXPONENT)
            body.extend(bytes(padding) + buffer)
            indices += struct.pack("<H", len(specs))
            specs.append(struct.pack("<HBBI", padding, ALIGNMENT_EXPONENT, 0, len(buffer)))
        children = references(b, [node(child) for child in array.children])
        return table(b, ("Uint16", ids.index(array.id)), vector(b, array.metadata), children, vector(b, indices, 2))

    tree = finish(b, table(b, node(root), vector(b, b"".join(specs), 8)))
    return bytes(body) + bytes(-len(body) % 8) + tree + struct.pack("<I", len(tree))


def assemble(dtype: bytes, rows: int, columns: list[Node]) -> bytes:
    """A file without statistics: a struct layout over one flat layout a column."""
    ids = sorted({node.id for column in columns for node in column.walk()})
    file = bytearray(b"VTXF")

    def append(data: bytes) -> tuple[int, int]:
        file.extend(bytes(-len(file) % (1 << ALIGNMENT_EXPONENT)) + data)
        return len(file) - len(data), len(data)

    specs = [struct.pack("<QIBxxx", *append(serialize_array(c, ids)), ALIGNMENT_EXPONENT) for c in columns]

    b = flatbuffers.Builder()
    flats = [table(b, 0, ("Uint64", rows), 0, 0, vector(b, struct.pack("<I", i), 4)) for i in range(len(columns))]
    layout = finish(b, table(b, ("Uint16", 1), ("Uint64", rows), 0, references(b, flats)))

    b = flatbuffers.Builder()
    lists = [[table(b, b.CreateString(name)) for name in names] for names in (ids, ["vortex.flat", "vortex.struct"])]
    footer = finish(b, table(b, references(b, lists[0]), references(b, lists[1]), vector(b, b"".join(specs), 16)))

    b = flatbuffers.Builder()
    places = [append(data) for data in (dtype, layout, footer)]
    parts = [table(b, ("Uint64", at), ("Uint32", size), ("Uint8", 3)) for at, size in places]
    postscript = finish(b, table(b, parts[0], parts[1], 0, parts[2]))
    return bytes(file) + postscript + struct.pack("<HH", 1, len(postscript)) + b"VTXF"


if __name__ == "__main__":
    for name in sys.argv[1:]:
        for index, column in enumerate(parse_file(Path(name).read_bytes()).children):
            print(name, index, column)
