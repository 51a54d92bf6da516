//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

func skipToEndsSIMD(_, _ []byte) int { return 0 }
