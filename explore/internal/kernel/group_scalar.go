//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

func combineCodesSIMD(_, _, _ []int32, _ int32) int { return 0 }
