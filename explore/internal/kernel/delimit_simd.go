//go:build go1.27 && goexperiment.simd && wasm

package kernel

import "simd/archsimd"

var bitOfByte = [16]uint8{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128}

// gatherMask makes sixteen bits of a mask. The multiplication adds up the bytes of each half.
func gatherMask(mask archsimd.Mask8x16, weights archsimd.Uint8x16) uint64 {
	halves := mask.ToInt8x16().ToBits().And(weights).ReshapeToUint64s()
	return halves.GetElem(0)*eachByte>>56 | halves.GetElem(1)*eachByte>>56<<8
}

func markDelimitersSIMD(all, breaks []uint64, text []byte, delimiter, newline, quote byte) {
	delimiters, newlines, quotes := archsimd.BroadcastUint8x16(delimiter), archsimd.BroadcastUint8x16(newline), archsimd.BroadcastUint8x16(quote)
	weights := archsimd.LoadUint8x16Array(&bitOfByte)
	for i := range all {
		block := (*[64]byte)(text[64*i:])
		a, b := archsimd.LoadUint8x16(block[:16]), archsimd.LoadUint8x16(block[16:32])
		c, d := archsimd.LoadUint8x16(block[32:48]), archsimd.LoadUint8x16(block[48:])
		found := gatherMask(a.Equal(newlines).Or(a.Equal(quotes)), weights) | gatherMask(b.Equal(newlines).Or(b.Equal(quotes)), weights)<<16 |
			gatherMask(c.Equal(newlines).Or(c.Equal(quotes)), weights)<<32 | gatherMask(d.Equal(newlines).Or(d.Equal(quotes)), weights)<<48
		breaks[i] = found
		all[i] = found | gatherMask(a.Equal(delimiters), weights) | gatherMask(b.Equal(delimiters), weights)<<16 |
			gatherMask(c.Equal(delimiters), weights)<<32 | gatherMask(d.Equal(delimiters), weights)<<48
	}
}
