//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

import "unsafe"

func widenUnsignedSIMD[T int32 | int64]([]T, []byte, int, T) int { return 0 }
func scaleToFloat64SIMD([]int64, float64, float64) int           { return 0 }
func scaleToFloat32SIMD([]int32, float32, float32) int           { return 0 }

func unpackLanesSIMD(out, in unsafe.Pointer, size, width int) { unpackLanes(out, in, size, width) }

func markSpanSIMD(marks *[LaneBlock / 64]uint64, values *[LaneBlock]int32, low, span uint32) {
	markSpan(marks, values, low, span)
}
