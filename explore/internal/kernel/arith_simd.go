//go:build go1.27 && goexperiment.simd && wasm

package kernel

import "simd/archsimd"

// magnitudeSIMD does the leading whole steps of Magnitude and returns the values that are left.
func magnitudeSIMD(values []int64) (int64, []int64) {
	all := archsimd.BroadcastInt64x2(0)
	for ; len(values) >= 16; values = values[16:] {
		v := (*[16]int64)(values)
		all = all.Or(unsigned(v[0:2]).Or(unsigned(v[2:4]))).Or(unsigned(v[4:6]).Or(unsigned(v[6:8])))
		all = all.Or(unsigned(v[8:10]).Or(unsigned(v[10:12]))).Or(unsigned(v[12:14]).Or(unsigned(v[14:16])))
	}
	return all.GetElem(0) | all.GetElem(1), values
}

func unsigned(pair []int64) archsimd.Int64x2 {
	v := archsimd.LoadInt64x2(pair)
	return v.Xor(v.ShiftAllRight(63))
}
