//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

func widenSIMD[N Narrow, T int32 | int64](_ []T, _ []N, _ T) int { return 0 }
