package vector

import (
	"encoding/binary"
	"math"
)

// WidenFloat16 fills out with the 32-bit floats that equal some little-endian 16-bit ones.
func WidenFloat16(out, halves []byte) {
	floats := View[uint32](out)
	for i := range floats {
		half := uint32(binary.LittleEndian.Uint16(halves[2*i:]))
		sign, magnitude := half>>15<<31, half&0x7fff
		switch {
		case magnitude >= 0x7c00: // infinite or NaN
			floats[i] = sign | 0x7f800000 | magnitude<<13
		case magnitude < 0x400: // subnormal
			floats[i] = sign | math.Float32bits(float32(magnitude)*0x1p-24)
		default:
			floats[i] = sign | (magnitude<<13 + (127-15)<<23)
		}
	}
}
