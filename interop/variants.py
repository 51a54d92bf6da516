"""Spells a variant from its bytes."""

import itertools
import struct
import uuid
from decimal import Decimal

from interop.spelling import Cell, array, as_json, bare, clock, date, floating, from_python, mapping, quoted, timestamp


def unsigned(data: bytes, at: int, width: int, count: int) -> list[int]:
    return [int.from_bytes(data[at + i * width : at + (i + 1) * width], "little") for i in range(count)]


def from_variant(data: bytes) -> Cell:
    """Decode metadata followed by a value, by VariantEncoding.md."""
    width = (data[0] >> 6) + 1
    [count] = unsigned(data, 1, width, 1)
    offsets = unsigned(data, 1 + width, width, count + 1)
    rest = data[1 + width * (count + 2) :]
    names = [rest[start:end].decode() for start, end in itertools.pairwise(offsets)]
    return bare(as_json(variant_value(rest[offsets[-1] :], names)))


def variant_value(data: bytes, names: list[str]) -> Cell | None:
    header, basic = divmod(data[0], 4)
    if basic == 0:
        return variant_primitive(header, data[1:])
    if basic == 1:
        return quoted(data[1 : 1 + header].decode())
    is_object = basic == 2
    count_width = 4 if header & (16 if is_object else 4) else 1
    id_width, offset_width = (header >> 2 & 3) + 1 if is_object else 0, (header & 3) + 1
    [count] = unsigned(data, 1, count_width, 1)
    offsets_at = 1 + count_width + count * id_width
    values = data[offsets_at + (count + 1) * offset_width :]
    items = [variant_value(values[offset:], names) for offset in unsigned(data, offsets_at, offset_width, count)]
    if not is_object:
        return array(items)
    return mapping([(names[i], item) for i, item in zip(unsigned(data, 1 + count_width, id_width, count), items)])


def variant_primitive(kind: int, data: bytes) -> Cell | None:
    def signed(size: int, at: int = 0) -> int:
        return int.from_bytes(data[at : at + size], "little", signed=True)

    match kind:
        case 0 | 1 | 2:
            return from_python([None, True, False][kind])
        case 3 | 4 | 5 | 6:
            return from_python(signed(1 << (kind - 3)))
        case 7 | 14:
            return floating(struct.unpack_from("<d" if kind == 7 else "<f", data)[0], single=kind == 14)
        case 8 | 9 | 10:
            return from_python(Decimal(f"{signed(4 << (kind - 8), at=1)}e-{data[0]}"))
        case 11:
            return quoted(date(signed(4)))
        case 12 | 13 | 18 | 19:
            return timestamp(signed(8) * (1000 if kind < 18 else 1), utc=kind in (12, 18))
        case 15:
            return from_python(data[4 : 4 + signed(4)])
        case 16:
            return quoted(data[4 : 4 + signed(4)].decode())
        case 17:
            return quoted(clock(signed(8) * 1000))
        case 20:
            return from_python(uuid.UUID(bytes=data[:16]))
    raise ValueError(f"unknown variant type {kind}")
