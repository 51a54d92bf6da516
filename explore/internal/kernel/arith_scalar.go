//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

func magnitudeSIMD(values []int64) (int64, []int64) { return 0, values }
