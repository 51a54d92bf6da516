package parquet

import (
	"encoding/binary"

	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/vector"
)

// A conversion writes stored values into out, which has leaf.convertedSize bytes for each.
// Only the Len, Data and Offsets of stored mean anything.
type conversion func(l *leaf, out []byte, stored *vector.Vector) error

// appendConverted appends stored values to a flat vector of the leaf's type.
func (l *leaf) appendConverted(b *buffers, dst, stored *vector.Vector) error {
	size, at := l.convertedSize(), len(dst.Data)
	out, err := b.extend(&dst.Data, stored.Len*size)
	if err != nil {
		return err
	}
	if l.typ.Storage() == vector.Bytes {
		ends, err := b.extendInts(&dst.Offsets, stored.Len)
		if err != nil {
			return err
		}
		for i := range ends {
			ends[i] = int32(at + (i+1)*size)
		}
	}
	dst.Len += stored.Len
	return l.convert(l, out, stored)
}

func toNothing(*leaf, []byte, *vector.Vector) error { return nil }

func fromFixedBytes(_ *leaf, out []byte, stored *vector.Vector) error {
	copy(out, stored.Data)
	return nil
}

func widenInt32(_ *leaf, out []byte, stored *vector.Vector) error {
	wide := vector.View[int64](out)
	for i, v := range vector.Values[int32](stored) {
		wide[i] = int64(v)
	}
	return nil
}

func widenUint32(_ *leaf, out []byte, stored *vector.Vector) error {
	wide := vector.View[int64](out)
	for i, v := range vector.Values[uint32](stored) {
		wide[i] = int64(v)
	}
	return nil
}

// narrowInt32 keeps only the type's own bits: some writers sign-extend unsigned values.
func narrowInt32(l *leaf, out []byte, stored *vector.Vector) error {
	spare, mask := 24, int32(-1)
	if l.typ.Kind == vector.Int16 || l.typ.Kind == vector.Uint16 {
		spare = 16
	}
	if l.typ.IsUnsigned() {
		mask = 1<<(32-spare) - 1
	}
	narrow := vector.View[int32](out)
	for i, v := range vector.Values[int32](stored) {
		narrow[i] = v << (spare & 31) >> (spare & 31) & mask
	}
	return nil
}

func fromTime(l *leaf, out []byte, stored *vector.Vector) error {
	nanos := vector.View[int64](out)
	if l.physical == int64Type {
		copy(out, stored.Data)
	} else if err := widenInt32(l, out, stored); err != nil {
		return err
	}
	for i := range nanos {
		nanos[i] *= l.tick
	}
	return nil
}

const (
	julianEpoch = 2440588 // the Julian day of 1970-01-01
	nanosPerDay = 86400e9
)

func fromInt96(_ *leaf, out []byte, stored *vector.Vector) error {
	// Spark adds the Julian epoch in 64-bit microseconds, so its last years
	// wrap around to before the earliest instant that it can hold.
	earliest, wrap := vector.Int128{Hi: -500}, vector.Int128{Hi: 1000}
	instants := vector.View[vector.Int128](out)
	for i := range instants {
		value := stored.Data[12*i:][:12]
		nanos, day := int64(binary.LittleEndian.Uint64(value)), int64(int32(binary.LittleEndian.Uint32(value[8:])))
		instant := vector.Int128From(day - julianEpoch).Mul(vector.Int128From(nanosPerDay)).Add(vector.Int128From(nanos))
		if instant.Less(earliest) {
			instant = instant.Add(wrap)
		}
		instants[i] = instant
	}
	return nil
}

func fromFloat16(_ *leaf, out []byte, stored *vector.Vector) error {
	vector.WidenFloat16(out, stored.Data)
	return nil
}

func fromInterval(_ *leaf, out []byte, stored *vector.Vector) error {
	parts := vector.View[int32](stored.Data)
	intervals := vector.View[vector.Int128](out)
	for i := range intervals {
		intervals[i] = vector.MakeInterval(parts[3*i], parts[3*i+1], int64(uint32(parts[3*i+2]))*1e6)
	}
	return nil
}

func fromBigEndian(l *leaf, out []byte, stored *vector.Vector) error {
	kernel.WidenBigEndian(vector.View[int64](out), stored.Data, l.width)
	return nil
}

func fromBigEndian128(l *leaf, out []byte, stored *vector.Vector) error {
	kernel.WidenBigEndian128(vector.View[int64](out), stored.Data, l.width)
	return nil
}

// fromDecimalBytes takes any stored form of a decimal to any storage.
func fromDecimalBytes(l *leaf, out []byte, stored *vector.Vector) error {
	size, storage := l.convertedSize(), l.typ.Storage()
	var scratch [16]byte
	for i := range stored.Len {
		var value []byte
		switch l.physical {
		case byteArray:
			value = stored.Bytes(i)
		case fixedByteArray:
			value = stored.Data[i*l.width:][:l.width]
		case int32Type:
			value = binary.BigEndian.AppendUint32(scratch[:0], vector.View[uint32](stored.Data)[i])
		default:
			value = binary.BigEndian.AppendUint64(scratch[:0], vector.View[uint64](stored.Data)[i])
		}
		// A leading byte says nothing if it only repeats the sign of the next.
		for len(value) > size && value[0] == byte(int8(value[1])>>7) {
			value = value[1:]
		}
		if len(value) > size {
			return damaged("a value does not fit %v", l.typ)
		}
		var sign int64
		if len(value) > 0 {
			sign = int64(int8(value[0]) >> 7)
		}
		switch storage {
		case vector.I64:
			vector.View[int64](out)[i] = shiftIn(sign, value)
		case vector.I128:
			high := max(0, len(value)-8)
			vector.View[vector.Int128](out)[i] = vector.Int128{Lo: uint64(shiftIn(sign, value[high:])), Hi: shiftIn(sign, value[:high])}
		default:
			biased := out[i*size:][:size]
			for j := range size - len(value) {
				biased[j] = byte(sign)
			}
			copy(biased[size-len(value):], value)
			biased[0] ^= 0x80
		}
	}
	return nil
}

// shiftIn puts up to eight big-endian bytes below the sign's bits.
func shiftIn(sign int64, value []byte) int64 {
	for _, b := range value {
		sign = sign<<8 | int64(b)
	}
	return sign
}
