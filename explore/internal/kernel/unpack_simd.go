//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// unpackPlan unpacks each half of a group from one 16-byte load: a shuffle
// brings each value's bytes to its lane, and a multiplication, which stands in
// for a shift that differs by lane, lines the values up at bit 7.
type unpackPlan struct {
	shuffle [2][16]int8
	scale   [2][4]uint32
}

var unpackPlans = func() (plans [widestSIMDUnpack + 1]unpackPlan) {
	for width := range plans {
		for i := range 8 {
			half, lane := i/4, i%4
			bit := i*width - half*(width>>1)*8
			for b := range 4 {
				plans[width].shuffle[half][4*lane+b] = int8(bit>>3 + b)
			}
			plans[width].scale[half][lane] = 1 << (7 - bit&7)
		}
	}
	return plans
}()

func unpackHalf(out, in unsafe.Pointer, shuffle archsimd.Int8x16, scale, mask archsimd.Uint32x4) {
	archsimd.LoadInt8x16Array((*[16]int8)(in)).LookupOrZero(shuffle).ToBits().ReshapeToUint32s().
		Mul(scale).ShiftAllRight(7).And(mask).StoreArray((*[4]uint32)(out))
}

func unpackGroupsSIMD(dst []int32, src []byte, width int) {
	plan, half := &unpackPlans[width], width>>1
	shuffleA, shuffleB := archsimd.LoadInt8x16Array(&plan.shuffle[0]), archsimd.LoadInt8x16Array(&plan.shuffle[1])
	scaleA, scaleB := archsimd.LoadUint32x4Array(&plan.scale[0]), archsimd.LoadUint32x4Array(&plan.scale[1])
	mask := archsimd.BroadcastUint32x4(1<<width - 1)
	done, at := 0, 0
	for ; done+16 <= len(dst); done, at = done+16, at+2*width {
		out, in := unsafe.Pointer(&dst[done]), unsafe.Pointer(&src[at])
		unpackHalf(out, in, shuffleA, scaleA, mask)
		unpackHalf(unsafe.Add(out, 16), unsafe.Add(in, half), shuffleB, scaleB, mask)
		unpackHalf(unsafe.Add(out, 32), unsafe.Add(in, width), shuffleA, scaleA, mask)
		unpackHalf(unsafe.Add(out, 48), unsafe.Add(in, width+half), shuffleB, scaleB, mask)
	}
	unpackGroups(dst[done:], src[at:], width)
}

// unpackRunsSIMD writes runOverrun values at a time, so that most short runs take no inner loop.
func unpackRunsSIMD(dst []int32, src []byte, width int) (values, at int) {
	plan, half, valueSize := &unpackPlans[width], width>>1, (width+7)>>3
	shuffleA, shuffleB := archsimd.LoadInt8x16Array(&plan.shuffle[0]), archsimd.LoadInt8x16Array(&plan.shuffle[1])
	scaleA, scaleB := archsimd.LoadUint32x4Array(&plan.scale[0]), archsimd.LoadUint32x4Array(&plan.scale[1])
	mask, valueMask := archsimd.BroadcastUint32x4(1<<width-1), uint64(1)<<(8*valueSize)-1
	dstBase, srcBase := unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	lastValue, lastByte := len(dst)-runOverrun, len(src)-unpackOverread-runOverrun/8*width
	for at <= lastByte {
		word := *wordAt(srcBase, at)
		header, size := runHeader(word)
		count, next := header>>1, values
		if header&1 == 0 {
			if size == 0 || values+count > lastValue {
				break
			}
			value := archsimd.BroadcastUint32x4(uint32(word >> (8 * size & 63) & valueMask))
			values, at = values+count, at+size+valueSize
			for {
				out := (*[8][4]uint32)(unsafe.Add(dstBase, 4*next))
				value.StoreArray(&out[0])
				value.StoreArray(&out[1])
				value.StoreArray(&out[2])
				value.StoreArray(&out[3])
				value.StoreArray(&out[4])
				value.StoreArray(&out[5])
				value.StoreArray(&out[6])
				value.StoreArray(&out[7])
				if next += runOverrun; next >= values {
					break
				}
			}
			continue
		}
		from := at + size
		if values+8*count > lastValue || from+count*width > lastByte {
			break
		}
		values, at = values+8*count, from+count*width
		for {
			out, in := unsafe.Add(dstBase, 4*next), unsafe.Add(srcBase, from)
			unpackHalf(out, in, shuffleA, scaleA, mask)
			unpackHalf(unsafe.Add(out, 16), unsafe.Add(in, half), shuffleB, scaleB, mask)
			unpackHalf(unsafe.Add(out, 32), unsafe.Add(in, width), shuffleA, scaleA, mask)
			unpackHalf(unsafe.Add(out, 48), unsafe.Add(in, width+half), shuffleB, scaleB, mask)
			unpackHalf(unsafe.Add(out, 64), unsafe.Add(in, 2*width), shuffleA, scaleA, mask)
			unpackHalf(unsafe.Add(out, 80), unsafe.Add(in, 2*width+half), shuffleB, scaleB, mask)
			unpackHalf(unsafe.Add(out, 96), unsafe.Add(in, 3*width), shuffleA, scaleA, mask)
			unpackHalf(unsafe.Add(out, 112), unsafe.Add(in, 3*width+half), shuffleB, scaleB, mask)
			if next, from = next+runOverrun, from+4*width; next >= values {
				break
			}
		}
	}
	return values, at
}

func largestCodeSIMD(codes []int32) uint32 {
	top := archsimd.BroadcastUint32x4(0)
	done := 0
	for ; done+32 <= len(codes); done += 32 {
		in := (*[8][4]uint32)(unsafe.Pointer(&codes[done]))
		a := archsimd.LoadUint32x4Array(&in[0]).Max(archsimd.LoadUint32x4Array(&in[1]))
		b := archsimd.LoadUint32x4Array(&in[2]).Max(archsimd.LoadUint32x4Array(&in[3]))
		c := archsimd.LoadUint32x4Array(&in[4]).Max(archsimd.LoadUint32x4Array(&in[5]))
		d := archsimd.LoadUint32x4Array(&in[6]).Max(archsimd.LoadUint32x4Array(&in[7]))
		top = top.Max(a.Max(b).Max(c.Max(d)))
	}
	return max(top.GetElem(0), top.GetElem(1), top.GetElem(2), top.GetElem(3), largestCode(codes[done:]))
}

// widenBigEndianSIMD returns how many values it wrote.
func widenBigEndianSIMD(dst []int64, src []byte, width int) (done int) {
	// One shuffle reverses each value's bytes. Another spreads its first byte over the rest of the lane.
	var reverse, extend [16]int8
	for i := range reverse {
		first := i / 8 * width
		if reverse[i], extend[i] = int8(first+width-1-i%8), -1; i%8 >= width {
			reverse[i], extend[i] = -1, int8(first)
		}
	}
	reversed, extended := archsimd.LoadInt8x16Array(&reverse), archsimd.LoadInt8x16Array(&extend)
	for at := 0; done+8 <= len(dst) && at+6*width+16 <= len(src); done, at = done+8, at+8*width {
		out, in := unsafe.Pointer(&dst[done]), unsafe.Pointer(&src[at])
		widenPair(out, in, reversed, extended)
		widenPair(unsafe.Add(out, 16), unsafe.Add(in, 2*width), reversed, extended)
		widenPair(unsafe.Add(out, 32), unsafe.Add(in, 4*width), reversed, extended)
		widenPair(unsafe.Add(out, 48), unsafe.Add(in, 6*width), reversed, extended)
	}
	return done
}

func widenPair(out, in unsafe.Pointer, reversed, extended archsimd.Int8x16) {
	pair := archsimd.LoadInt8x16Array((*[16]int8)(in))
	pair.LookupOrZero(extended).Less(archsimd.Int8x16{}).ToInt8x16().Or(pair.LookupOrZero(reversed)).StoreArray((*[16]int8)(out))
}
