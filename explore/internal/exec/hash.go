package exec

import (
	"encoding/binary"
	"math"

	"lakeglass/explore/internal/vector"
)

// scramble spreads every bit of a word over the whole of it.
func scramble(word uint64) uint64 {
	word = (word ^ word>>32) * 0x9E3779B97F4A7C15
	word = (word ^ word>>29) * 0xD6E8FEB86659FD93
	return word ^ word>>32
}

const nullHash = 0x5851F42D4C957F2D

// hasher hashes rows the same way on every node. Values that are equal in SQL hash alike.
type hasher struct{ hashes, words []uint64 }

// rows hashes n rows of flat vectors.
func (h *hasher) rows(keys []*vector.Vector, n int) []uint64 {
	h.hashes = vector.Resized(h.hashes, n)
	clear(h.hashes)
	hashes := h.hashes
	for _, key := range keys {
		switch storage := key.Type.Storage(); {
		case key.MayHaveNulls():
		case storage == vector.I32:
			hashIntegers(hashes, vector.Values[int32](key))
			continue
		case storage == vector.I64:
			hashIntegers(hashes, vector.Values[int64](key))
			continue
		case storage == vector.Bytes:
			for row := range hashes {
				hashes[row] = scramble(hashes[row] + hashBytes(key.Bytes(row)))
			}
			continue
		}
		if !hasDigit(key.Type) {
			for row := range hashes {
				hashes[row] = scramble(hashes[row] + hashRow(key, row))
			}
			continue
		}
		h.words = digits(h.words, key, false)
		words := h.words[:n]
		if key.MayHaveNulls() {
			for row := range words {
				if !key.Valid.Has(row) {
					words[row] = nullHash
				}
			}
		}
		for row, word := range words {
			hashes[row] = scramble(hashes[row] + word)
		}
	}
	return hashes
}

// hashIntegers takes in each value's digit.
func hashIntegers[T int32 | int64](hashes []uint64, values []T) {
	for row, value := range values[:len(hashes)] {
		hashes[row] = scramble(hashes[row] + (uint64(value) ^ signBit))
	}
}

func hashRow(v *vector.Vector, row int) (hash uint64) {
	if !v.Valid.Has(row) {
		return nullHash
	}
	switch v.Type.Storage() {
	case vector.Bytes:
		return hashBytes(v.Bytes(row))
	case vector.I128:
		value := vector.Values[vector.Int128](v)[row]
		return scramble(uint64(value.Hi)) + value.Lo
	case vector.Lists:
		for element := v.Offsets[row]; element < v.Offsets[row+1]; element++ {
			hash = scramble(hash + 1 + hashRow(v.Children[0], int(element)))
		}
	case vector.Structs:
		for _, member := range v.Children {
			hash = scramble(hash + hashRow(member, row))
		}
	case vector.F32, vector.F64:
		return floatDigit(v.Get(row).Float, false)
	default:
		return uint64(v.Get(row).Int)
	}
	return hash
}

func hashBytes(data []byte) uint64 {
	n := len(data)
	hash := scramble(uint64(n))
	switch {
	case n >= 8:
		for at := 0; at < n-8; at += 8 {
			hash = scramble(hash + binary.LittleEndian.Uint64(data[at:]))
		}
		return hash + binary.LittleEndian.Uint64(data[n-8:])
	case n >= 4:
		return hash + uint64(binary.LittleEndian.Uint32(data))<<32 + uint64(binary.LittleEndian.Uint32(data[n-4:]))
	case n > 0:
		return hash + uint64(data[0])<<16 + uint64(data[n/2])<<8 + uint64(data[n-1])
	}
	return hash
}

// normalize spells every zero and NaN of a flat vector one way, from a row on,
// so that a group's key does not depend on which of its rows came first.
func normalize(v *vector.Vector, from int) {
	switch v.Type.Storage() {
	case vector.F32:
		normalizeFloats(vector.Values[float32](v)[from:])
	case vector.F64:
		normalizeFloats(vector.Values[float64](v)[from:])
	case vector.Lists:
		normalize(v.Children[0], int(v.Offsets[from]))
	case vector.Structs:
		for _, member := range v.Children {
			normalize(member, from)
		}
	}
}

func normalizeFloats[T float32 | float64](values []T) {
	for i, value := range values {
		if value == 0 {
			values[i] = 0
		} else if math.IsNaN(float64(value)) {
			values[i] = T(math.NaN())
		}
	}
}
