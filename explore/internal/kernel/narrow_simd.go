//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// widenSIMD does the leading whole steps of Widen, on slices of one length, and returns how many rows those were.
func widenSIMD[N Narrow, T int32 | int64](dst []T, distances []N, base T) int {
	const step = 16
	from, to, rows := unsafe.Sizeof(N(0)), unsafe.Sizeof(base), len(dst)/step*step
	in, out := unsafe.Pointer(unsafe.SliceData(distances)), unsafe.Pointer(unsafe.SliceData(dst))
	bases, wideBases := archsimd.BroadcastUint32x4(uint32(base)), archsimd.BroadcastUint64x2(uint64(base))
	for row := range uintptr(rows / step) {
		source, target := unsafe.Add(in, row*step*from), unsafe.Add(out, row*step*to)
		var a, b, c, d archsimd.Uint32x4
		switch from {
		case 1:
			all := archsimd.LoadUint8x16Array((*[16]uint8)(source))
			low, high := all.ExtendLo8ToUint16(), all.ExtendHi8ToUint16()
			a, b, c, d = low.ExtendLo4ToUint32(), low.ExtendHi4ToUint32(), high.ExtendLo4ToUint32(), high.ExtendHi4ToUint32()
		case 2:
			halves := (*[2][8]uint16)(source)
			low, high := archsimd.LoadUint16x8Array(&halves[0]), archsimd.LoadUint16x8Array(&halves[1])
			a, b, c, d = low.ExtendLo4ToUint32(), low.ExtendHi4ToUint32(), high.ExtendLo4ToUint32(), high.ExtendHi4ToUint32()
		default:
			parts := (*[4][4]uint32)(source)
			a, b = archsimd.LoadUint32x4Array(&parts[0]), archsimd.LoadUint32x4Array(&parts[1])
			c, d = archsimd.LoadUint32x4Array(&parts[2]), archsimd.LoadUint32x4Array(&parts[3])
		}
		if to == 4 {
			parts := (*[4][4]uint32)(target)
			a.Add(bases).StoreArray(&parts[0])
			b.Add(bases).StoreArray(&parts[1])
			c.Add(bases).StoreArray(&parts[2])
			d.Add(bases).StoreArray(&parts[3])
			continue
		}
		parts := (*[4][2][2]uint64)(target)
		storeWide(&parts[0], a, wideBases)
		storeWide(&parts[1], b, wideBases)
		storeWide(&parts[2], c, wideBases)
		storeWide(&parts[3], d, wideBases)
	}
	return rows
}

func storeWide(dst *[2][2]uint64, distances archsimd.Uint32x4, bases archsimd.Uint64x2) {
	distances.ExtendLo2ToUint64().Add(bases).StoreArray(&dst[0])
	distances.ExtendHi2ToUint64().Add(bases).StoreArray(&dst[1])
}
