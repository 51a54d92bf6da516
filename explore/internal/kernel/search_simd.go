//go:build go1.27 && goexperiment.simd && wasm

package kernel

import "simd/archsimd"

// skipToEndsSIMD returns a number of bytes in which no match starts, stopping
// within eight of the first place that has the needle's first and last bytes.
func skipToEndsSIMD(data, needle []byte) int {
	last := len(needle) - 1
	firsts, lasts := archsimd.BroadcastUint8x16(needle[0]), archsimd.BroadcastUint8x16(needle[last])
	at := 0
	for ; at+last+32 <= len(data); at += 32 {
		starts, ends := (*[32]byte)(data[at:]), (*[32]byte)(data[at+last:])
		low := archsimd.LoadUint8x16(starts[:16]).Equal(firsts).And(archsimd.LoadUint8x16(ends[:16]).Equal(lasts))
		high := archsimd.LoadUint8x16(starts[16:]).Equal(firsts).And(archsimd.LoadUint8x16(ends[16:]).Equal(lasts))
		if either := maskWords(low.Or(high)); either.GetElem(0)|either.GetElem(1) != 0 {
			a, b := maskWords(low), maskWords(high)
			clear0, clear1, clear2 := OneIf(a.GetElem(0) == 0), OneIf(a.GetElem(1) == 0), OneIf(b.GetElem(0) == 0)
			return at + 8*int(clear0+clear0&clear1+clear0&clear1&clear2)
		}
	}
	return at
}

func maskWords(mask archsimd.Mask8x16) archsimd.Uint64x2 {
	return mask.ToInt8x16().ToBits().ReshapeToUint64s()
}
