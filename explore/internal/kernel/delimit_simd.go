//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"math/bits"
	"simd/archsimd"
	"unsafe"
)

//go:noescape
func markDelimitersSIMD(all, breaks []uint64, text []byte, delimiter, newline, quote byte)

// placesInByte lists the set bits of each byte.
var placesInByte = func() (table [256][8]int32) {
	for b := range table {
		for i, rest := 0, uint64(b); rest != 0; i++ {
			table[b][i], rest = takePlace(rest, 0)
		}
	}
	return table
}()

// listPlacesSIMD has no branch that depends on where the bits are.
func listPlacesSIMD(dst []int32, words []uint64) {
	firsts, eight, count := archsimd.BroadcastInt32x4(0), archsimd.BroadcastInt32x4(8), 0
	for _, word := range words {
		out := unsafe.Pointer(&dst[count : count+bits.OnesCount64(word)+8 : len(dst)][0])
		for range 4 {
			low, high := &placesInByte[uint8(word)], &placesInByte[uint8(word>>8)]
			archsimd.LoadInt32x4(low[:4]).Add(firsts).StoreArray((*[4]int32)(out))
			archsimd.LoadInt32x4(low[4:]).Add(firsts).StoreArray((*[4]int32)(unsafe.Add(out, 16)))
			out, firsts = unsafe.Add(out, 4*bits.OnesCount64(word&0xff)), firsts.Add(eight)
			archsimd.LoadInt32x4(high[:4]).Add(firsts).StoreArray((*[4]int32)(out))
			archsimd.LoadInt32x4(high[4:]).Add(firsts).StoreArray((*[4]int32)(unsafe.Add(out, 16)))
			out, firsts = unsafe.Add(out, 4*bits.OnesCount64(word&0xff00)), firsts.Add(eight)
			count, word = count+bits.OnesCount64(word&0xffff), word>>16
		}
	}
}
