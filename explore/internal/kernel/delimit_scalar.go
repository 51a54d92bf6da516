//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

var (
	markDelimitersSIMD = markDelimiters
	listPlacesSIMD     = ListPlaces
)
