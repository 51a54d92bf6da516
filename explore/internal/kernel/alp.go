package kernel

import "unsafe"

// ScaleToFloat64 replaces each integer by the bits of it times first, times second, in that order.
func ScaleToFloat64(values []int64, first, second float64) {
	// WebAssembly has no vector conversion from 64 bits; its stand-in is exact below 2^51.
	if SIMD && Magnitude(values) < 1<<51 {
		values = values[scaleToFloat64SIMD(values, first, second):]
	}
	floats := unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	for i, value := range values {
		floats[i] = float64(value) * first * second
	}
}

// ScaleToFloat32 is ScaleToFloat64 in single precision.
func ScaleToFloat32(values []int32, first, second float32) {
	if SIMD {
		values = values[scaleToFloat32SIMD(values, first, second):]
	}
	floats := unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
	for i, value := range values {
		floats[i] = float32(float32(value)*first) * second
	}
}
