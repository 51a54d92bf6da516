//go:build go1.27 && goexperiment.simd && wasm

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

func unpackLanesSIMD(out, in unsafe.Pointer, size, width int) {
	laneBits, ones, down := 8*size, eachLane[size], 0
	all := archsimd.BroadcastUint64x2(ones * (1<<width - 1))
	for row := range laneBits {
		o, a := (*[8][2]uint64)(unsafe.Add(out, rowStarts[row&63]*size)), (*[8][2]uint64)(in)
		d, left := uint64(down&63), uint64(laneBits-down)
		if int(left) >= width {
			archsimd.LoadUint64x2Array(&a[0]).ShiftAllRight(d).And(all).StoreArray(&o[0])
			archsimd.LoadUint64x2Array(&a[1]).ShiftAllRight(d).And(all).StoreArray(&o[1])
			archsimd.LoadUint64x2Array(&a[2]).ShiftAllRight(d).And(all).StoreArray(&o[2])
			archsimd.LoadUint64x2Array(&a[3]).ShiftAllRight(d).And(all).StoreArray(&o[3])
			archsimd.LoadUint64x2Array(&a[4]).ShiftAllRight(d).And(all).StoreArray(&o[4])
			archsimd.LoadUint64x2Array(&a[5]).ShiftAllRight(d).And(all).StoreArray(&o[5])
			archsimd.LoadUint64x2Array(&a[6]).ShiftAllRight(d).And(all).StoreArray(&o[6])
			archsimd.LoadUint64x2Array(&a[7]).ShiftAllRight(d).And(all).StoreArray(&o[7])
		} else {
			b, u := (*[8][2]uint64)(unsafe.Add(in, 128)), left&63
			low := archsimd.BroadcastUint64x2(ones * (1<<u - 1))
			high := all.Xor(low)
			archsimd.LoadUint64x2Array(&a[0]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[0]).ShiftAllLeft(u).And(high)).StoreArray(&o[0])
			archsimd.LoadUint64x2Array(&a[1]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[1]).ShiftAllLeft(u).And(high)).StoreArray(&o[1])
			archsimd.LoadUint64x2Array(&a[2]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[2]).ShiftAllLeft(u).And(high)).StoreArray(&o[2])
			archsimd.LoadUint64x2Array(&a[3]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[3]).ShiftAllLeft(u).And(high)).StoreArray(&o[3])
			archsimd.LoadUint64x2Array(&a[4]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[4]).ShiftAllLeft(u).And(high)).StoreArray(&o[4])
			archsimd.LoadUint64x2Array(&a[5]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[5]).ShiftAllLeft(u).And(high)).StoreArray(&o[5])
			archsimd.LoadUint64x2Array(&a[6]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[6]).ShiftAllLeft(u).And(high)).StoreArray(&o[6])
			archsimd.LoadUint64x2Array(&a[7]).ShiftAllRight(d).And(low).Or(archsimd.LoadUint64x2Array(&b[7]).ShiftAllLeft(u).And(high)).StoreArray(&o[7])
		}
		if down += width; down >= laneBits && row < laneBits-1 {
			down, in = down-laneBits, unsafe.Add(in, 128)
		}
	}
}

// widenUnsignedSIMD does the leading steps of 16 values, and returns how many values that was.
func widenUnsignedSIMD[T int32 | int64](dst []T, src []byte, size int, base T) int {
	count, out, in := len(dst)&^15, unsafe.Pointer(unsafe.SliceData(dst)), unsafe.Pointer(unsafe.SliceData(src))
	switch {
	case unsafe.Sizeof(base) == 8:
		widenTo64(out, in, count, size, uint64(base))
	case size <= 4:
		widenTo32(out, in, count, size, uint32(base))
	default:
		return 0
	}
	return count
}

func widenTo32(out, in unsafe.Pointer, count, size int, base uint32) {
	add := archsimd.BroadcastUint32x4(base)
	for i := 0; i < count; i += 16 {
		o, at := (*[4][4]uint32)(unsafe.Add(out, 4*i)), unsafe.Add(in, size*i)
		var a, b archsimd.Uint16x8
		switch size {
		case 1:
			bytes := archsimd.LoadUint8x16Array((*[16]uint8)(at))
			a, b = bytes.ExtendLo8ToUint16(), bytes.ExtendHi8ToUint16()
		case 2:
			a, b = archsimd.LoadUint16x8Array((*[8]uint16)(at)), archsimd.LoadUint16x8Array((*[8]uint16)(unsafe.Add(at, 16)))
		default:
			s := (*[4][4]uint32)(at)
			archsimd.LoadUint32x4Array(&s[0]).Add(add).StoreArray(&o[0])
			archsimd.LoadUint32x4Array(&s[1]).Add(add).StoreArray(&o[1])
			archsimd.LoadUint32x4Array(&s[2]).Add(add).StoreArray(&o[2])
			archsimd.LoadUint32x4Array(&s[3]).Add(add).StoreArray(&o[3])
			continue
		}
		a.ExtendLo4ToUint32().Add(add).StoreArray(&o[0])
		a.ExtendHi4ToUint32().Add(add).StoreArray(&o[1])
		b.ExtendLo4ToUint32().Add(add).StoreArray(&o[2])
		b.ExtendHi4ToUint32().Add(add).StoreArray(&o[3])
	}
}

func widenTo64(out, in unsafe.Pointer, count, size int, base uint64) {
	add := archsimd.BroadcastUint64x2(base)
	for i := 0; i < count; i += 16 {
		o, at := (*[8][2]uint64)(unsafe.Add(out, 8*i)), unsafe.Add(in, size*i)
		var a, b, c, d archsimd.Uint32x4
		switch size {
		case 1:
			bytes := archsimd.LoadUint8x16Array((*[16]uint8)(at))
			x, y := bytes.ExtendLo8ToUint16(), bytes.ExtendHi8ToUint16()
			a, b, c, d = x.ExtendLo4ToUint32(), x.ExtendHi4ToUint32(), y.ExtendLo4ToUint32(), y.ExtendHi4ToUint32()
		case 2:
			x, y := archsimd.LoadUint16x8Array((*[8]uint16)(at)), archsimd.LoadUint16x8Array((*[8]uint16)(unsafe.Add(at, 16)))
			a, b, c, d = x.ExtendLo4ToUint32(), x.ExtendHi4ToUint32(), y.ExtendLo4ToUint32(), y.ExtendHi4ToUint32()
		case 4:
			s := (*[4][4]uint32)(at)
			a, b = archsimd.LoadUint32x4Array(&s[0]), archsimd.LoadUint32x4Array(&s[1])
			c, d = archsimd.LoadUint32x4Array(&s[2]), archsimd.LoadUint32x4Array(&s[3])
		default:
			s := (*[8][2]uint64)(at)
			archsimd.LoadUint64x2Array(&s[0]).Add(add).StoreArray(&o[0])
			archsimd.LoadUint64x2Array(&s[1]).Add(add).StoreArray(&o[1])
			archsimd.LoadUint64x2Array(&s[2]).Add(add).StoreArray(&o[2])
			archsimd.LoadUint64x2Array(&s[3]).Add(add).StoreArray(&o[3])
			archsimd.LoadUint64x2Array(&s[4]).Add(add).StoreArray(&o[4])
			archsimd.LoadUint64x2Array(&s[5]).Add(add).StoreArray(&o[5])
			archsimd.LoadUint64x2Array(&s[6]).Add(add).StoreArray(&o[6])
			archsimd.LoadUint64x2Array(&s[7]).Add(add).StoreArray(&o[7])
			continue
		}
		a.ExtendLo2ToUint64().Add(add).StoreArray(&o[0])
		a.ExtendHi2ToUint64().Add(add).StoreArray(&o[1])
		b.ExtendLo2ToUint64().Add(add).StoreArray(&o[2])
		b.ExtendHi2ToUint64().Add(add).StoreArray(&o[3])
		c.ExtendLo2ToUint64().Add(add).StoreArray(&o[4])
		c.ExtendHi2ToUint64().Add(add).StoreArray(&o[5])
		d.ExtendLo2ToUint64().Add(add).StoreArray(&o[6])
		d.ExtendHi2ToUint64().Add(add).StoreArray(&o[7])
	}
}

// markSpanSIMD gives each of 32 comparisons its own bit, since there is no instruction to gather a mask.
func markSpanSIMD(marks *[LaneBlock / 64]uint64, values *[LaneBlock]int32, low, span uint32) {
	lows, spans := archsimd.BroadcastUint32x4(low), archsimd.BroadcastUint32x4(span)
	weights := archsimd.LoadUint32x4Array(&[4]uint32{1, 2, 4, 8})
	out, in := (*[32]uint32)(unsafe.Pointer(marks)), (*[32][8][4]uint32)(unsafe.Pointer(values))
	for i := range out {
		v := &in[i]
		all := weights.Masked(archsimd.LoadUint32x4Array(&v[0]).Sub(lows).LessEqual(spans))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[1]).Sub(lows).LessEqual(spans)).ShiftAllLeft(4))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[2]).Sub(lows).LessEqual(spans)).ShiftAllLeft(8))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[3]).Sub(lows).LessEqual(spans)).ShiftAllLeft(12))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[4]).Sub(lows).LessEqual(spans)).ShiftAllLeft(16))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[5]).Sub(lows).LessEqual(spans)).ShiftAllLeft(20))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[6]).Sub(lows).LessEqual(spans)).ShiftAllLeft(24))
		all = all.Or(weights.Masked(archsimd.LoadUint32x4Array(&v[7]).Sub(lows).LessEqual(spans)).ShiftAllLeft(28))
		halves := all.ReshapeToUint64s()
		both := halves.GetElem(0) | halves.GetElem(1)
		out[i] = uint32(both | both>>32)
	}
}

// scaleToFloat64SIMD adds each integer into the mantissa of 1.5 * 2^52, which it then subtracts.
func scaleToFloat64SIMD(values []int64, first, second float64) (done int) {
	magic := archsimd.BroadcastUint64x2(0x4338000000000000)
	bias, x, y := magic.BitsToFloat64(), archsimd.BroadcastFloat64x2(first), archsimd.BroadcastFloat64x2(second)
	for ; done+8 <= len(values); done += 8 {
		v := (*[4][2]uint64)(unsafe.Pointer(&values[done]))
		archsimd.LoadUint64x2Array(&v[0]).Add(magic).BitsToFloat64().Sub(bias).Mul(x).Mul(y).ToBits().StoreArray(&v[0])
		archsimd.LoadUint64x2Array(&v[1]).Add(magic).BitsToFloat64().Sub(bias).Mul(x).Mul(y).ToBits().StoreArray(&v[1])
		archsimd.LoadUint64x2Array(&v[2]).Add(magic).BitsToFloat64().Sub(bias).Mul(x).Mul(y).ToBits().StoreArray(&v[2])
		archsimd.LoadUint64x2Array(&v[3]).Add(magic).BitsToFloat64().Sub(bias).Mul(x).Mul(y).ToBits().StoreArray(&v[3])
	}
	return done
}

func scaleToFloat32SIMD(values []int32, first, second float32) (done int) {
	x, y := archsimd.BroadcastFloat32x4(first), archsimd.BroadcastFloat32x4(second)
	for ; done+16 <= len(values); done += 16 {
		in, out := (*[4][4]int32)(unsafe.Pointer(&values[done])), (*[4][4]float32)(unsafe.Pointer(&values[done]))
		archsimd.LoadInt32x4Array(&in[0]).ConvertToFloat32().Mul(x).Mul(y).StoreArray(&out[0])
		archsimd.LoadInt32x4Array(&in[1]).ConvertToFloat32().Mul(x).Mul(y).StoreArray(&out[1])
		archsimd.LoadInt32x4Array(&in[2]).ConvertToFloat32().Mul(x).Mul(y).StoreArray(&out[2])
		archsimd.LoadInt32x4Array(&in[3]).ConvertToFloat32().Mul(x).Mul(y).StoreArray(&out[3])
	}
	return done
}
