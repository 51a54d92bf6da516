//go:build !(go1.27 && goexperiment.simd && wasm)

package kernel

func unpackGroupsSIMD(dst []int32, src []byte, width int) { unpackGroups(dst, src, width) }
func largestCodeSIMD(codes []int32) uint32                { return largestCode(codes) }
func widenBigEndianSIMD([]int64, []byte, int) int         { return 0 }

func unpackRunsSIMD(dst []int32, src []byte, width int) (values, size int) {
	return unpackRuns(dst, src, width)
}

func unsnappyBulkSIMD(dst, src []byte, written, at int) (int, int) {
	return unsnappyBulk(dst, src, written, at)
}
