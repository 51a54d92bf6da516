package kernel

import (
	"encoding/binary"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/encoding/rle"
)

// withEachDecoder runs a test on the scalar kernels, and again on the SIMD ones if the build has them.
func withEachDecoder(t *testing.T, test func(t *testing.T, random *rand.Rand)) {
	defer func(was bool) { SIMD = was }(SIMD)
	for name, simd := range map[string]bool{"scalar": false, "SIMD": true} {
		if SIMD = simd; !simd || hasSIMD {
			t.Run(name, func(t *testing.T) { test(t, rand.New(rand.NewPCG(5, 6))) })
		}
	}
}

func noiseBytes(random *rand.Rand, n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

// packedValue reads one value a bit at a time.
func packedValue(src []byte, index, width int) (value uint64) {
	for i := range width {
		bit := index*width + i
		value |= uint64(src[bit/8]>>(bit%8)&1) << i
	}
	return value
}

func TestUnpackAtEveryWidth(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, random *rand.Rand) {
		for width := 0; width <= 64; width++ {
			for _, n := range []int{1, 7, 64, 701} {
				first := random.IntN(20)
				src := noiseBytes(random, ((first+n)*width+7)/8)
				codes, picked, levels, sums := make([]int32, n), make([]int32, 1), make([]byte, n), make([]int64, n)
				isCode, isLevel := width >= 1 && width <= 32, width >= 1 && width <= 7
				if isCode {
					Unpack32(codes, src, first, width)
				}
				if isLevel {
					Unpack8(levels, src, first, width)
				}
				last, sum := UnpackDeltas(sums, src, width, 100, -3), int64(100)
				for i := range n {
					want := packedValue(src, first+i, width)
					if sum += int64(packedValue(src, i, width)) - 3; isCode {
						UnpackAt(picked, src, []int32{int32(i)}, first, width)
					}
					if isCode && (codes[i] != int32(want) || picked[0] != int32(want)) || isLevel && levels[i] != byte(want) || sums[i] != sum {
						t.Fatalf("width %d: value %d of %d is wrong", width, i, n)
					}
				}
				if last != sum {
					t.Fatalf("width %d: the last sum is %d, want %d", width, last, sum)
				}
			}
		}
	})
}

func TestUnpackRunsReadsWhatALibraryWrites(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, random *rand.Rand) {
		for width := 1; width <= widestSIMDUnpack; width++ {
			var want []int32
			for len(want) < 5000 {
				want = append(want, slices.Repeat([]int32{random.Int32N(1 << width)}, []int{1, 1, 1, 1, 9, 150}[random.IntN(6)])...)
			}
			src, err := (&rle.Encoding{BitWidth: width}).EncodeInt32(nil, want)
			if err != nil {
				t.Fatal(err)
			}
			// A header that is too long for the kernel marks the end.
			padded := append(slices.Clone(src), slices.Repeat([]byte{0xff}, 200)...)
			got := make([]int32, len(want)+8+runOverrun)
			if n, size := UnpackRuns(got, padded, width); size != len(src) || n < len(want) || !slices.Equal(got[:len(want)], want) {
				t.Fatalf("width %d: read %d values and %d bytes of %d and %d", width, n, size, len(want), len(src))
			}
			clear(got)
			if n, _ := UnpackRuns(got[:1000], src, width); !slices.Equal(got[:n], want[:n]) || slices.Max(got[1000:]) != 0 {
				t.Fatalf("width %d: wrong with a short destination", width)
			}
		}
	})
}

func TestLargestCode(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, _ *rand.Rand) {
		for at := range 75 {
			codes := slices.Repeat([]int32{9}, 75)
			if codes[at] = -2; LargestCode(codes) != 1<<32-2 {
				t.Fatalf("missed the code at %d", at)
			}
		}
	})
}

func TestLevelKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 200 {
		levels, least, rows := make([]byte, n), byte(random.IntN(4)), random.IntN(n+1)
		for i := range levels {
			levels[i] = []byte{0, 0, 1, 2, 127}[random.IntN(5)]
		}
		marks, wantMarks := make([]uint64, (n+63)/64), make([]uint64, (n+63)/64)
		count, starts := 0, []int{}
		for i, level := range levels {
			if level >= least {
				wantMarks[i/64] |= 1 << (i % 64)
				count++
			}
			if level == 0 {
				starts = append(starts, i)
			}
		}
		MarkLevels(marks, levels, least)
		length, started := SpanRows(levels, rows)
		if CountLevels(levels, least) != count || !slices.Equal(marks, wantMarks) ||
			started != min(rows, len(starts)) || length != append(starts, n)[started] {
			t.Fatalf("wrong for %v, least %d, rows %d", levels, least, rows)
		}
		if FillLevels(levels, 3); !slices.Equal(levels, slices.Repeat([]byte{3}, n)) {
			t.Fatalf("filled %v", levels)
		}
	}
}

func TestSpread(t *testing.T) {
	marks := []uint64{0b1101 << 60, ^uint64(0), 0, 0b10}
	var want []int32
	wantOffsets, present := []int32{0}, int32(0)
	for slot := range 195 {
		want = append(want, -1)
		if marks[slot/64]>>(slot%64)&1 != 0 {
			want[slot] = present
			present++
		}
		wantOffsets = append(wantOffsets, present)
	}
	offsets := make([]int32, len(wantOffsets))
	for i := range offsets {
		offsets[i] = int32(i)
	}
	codes := slices.Clone(offsets[:len(want)])
	SpreadCodes(codes, marks, int(present), -1)
	SpreadOffsets(offsets, marks, int(present))
	if !slices.Equal(codes, want) || !slices.Equal(offsets, wantOffsets) {
		t.Errorf("got %v and %v", codes, offsets)
	}
}

func TestWidenBigEndian(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, random *rand.Rand) {
		const n = 45
		for width := 1; width <= 16; width++ {
			src, got := noiseBytes(random, n*width), make([]int64, 2*n)
			if width <= 8 {
				WidenBigEndian(got[:n], src, width)
			} else {
				WidenBigEndian128(got, src, width)
			}
			for i := range n {
				want, value := new(big.Int).SetBytes(src[i*width:][:width]), big.NewInt(got[i])
				if src[i*width] >= 0x80 {
					want.Sub(want, new(big.Int).Lsh(big.NewInt(1), uint(8*width)))
				}
				if width > 8 {
					value.Lsh(big.NewInt(got[2*i+1]), 64).Add(value, new(big.Int).SetUint64(uint64(got[2*i])))
				}
				if value.Cmp(want) != 0 {
					t.Fatalf("width %d: value %d is %v, want %v", width, i, value, want)
				}
			}
		}
	})
}

func TestAppendPrefixedStopsAtEitherEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var src, want []byte
	var wantEnds []int32
	for length := range 70 {
		value := noiseBytes(random, length)
		src, want = append(binary.LittleEndian.AppendUint32(src, uint32(length)), value...), append(want, value...)
		wantEnds = append(wantEnds, int32(len(want)))
	}
	for _, c := range []struct{ room, size, count int }{{len(want), len(src), 70}, {len(want) - 1, len(src), 69}, {len(want), len(src) - 1, 69}} {
		ends := make([]int32, 70)
		got, count, size := AppendPrefixed(make([]byte, 0, c.room), ends, src[:c.size])
		skipped, whole := SkipPrefixed(src[:c.size], 70)
		if count != c.count || !slices.Equal(got, want[:wantEnds[count-1]]) || !slices.Equal(ends[:count], wantEnds[:count]) ||
			size != len(got)+4*count || whole != (c.size == len(src)) || whole && skipped != len(src) {
			t.Errorf("%+v: got %d values from %d bytes", c, count, size)
		}
	}
}
