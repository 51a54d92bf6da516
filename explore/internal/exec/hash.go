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
	hash := scramble(uint64(len(data)))
	for ; len(data) >= 8; data = data[8:] {
		hash = scramble(hash + binary.LittleEndian.Uint64(data))
	}
	var tail uint64
	for _, b := range data {
		tail = tail<<8 | uint64(b)
	}
	return hash + tail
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
