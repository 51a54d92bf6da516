//go:build go1.27 && goexperiment.simd && wasm

package kernel

import "simd/archsimd"

// combineCodesSIMD does the leading whole steps of CombineCodes and returns how many rows those were.
func combineCodesSIMD(dst, high, low []int32, base int32) int {
	bases := archsimd.BroadcastInt32x4(base)
	i := 0
	for ; i+8 <= len(low); i += 8 {
		d, h, l := (*[8]int32)(dst[i:]), (*[8]int32)(high[i:]), (*[8]int32)(low[i:])
		archsimd.LoadInt32x4(h[:4]).Mul(bases).Add(archsimd.LoadInt32x4(l[:4])).Store(d[:4])
		archsimd.LoadInt32x4(h[4:]).Mul(bases).Add(archsimd.LoadInt32x4(l[4:])).Store(d[4:])
	}
	return i
}
