package kernel

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// inBothForms runs a test with the scalar kernels and, where the build has them, the SIMD ones.
func inBothForms(t *testing.T, test func(*testing.T, *rand.Rand)) {
	defer func() { SIMD = hasSIMD }()
	for _, SIMD = range slices.Compact([]bool{false, hasSIMD}) {
		test(t, rand.New(rand.NewPCG(1, 6)))
	}
}

// packLanes follows the FastLanes layout a bit at a time.
func packLanes(values []uint64, size, width int) []byte {
	packed, lanes := make([]byte, 128*width), 128/size
	for lane := range lanes {
		for row := range 8 * size {
			value := values[[]int{0, 4, 2, 6, 1, 5, 3, 7}[row/8]*16+row%8*128+lane]
			for b := range width {
				word, bit := (row*width+b)/(8*size), (row*width+b)%(8*size)
				packed[(word*lanes+lane)*size+bit/8] |= byte(value>>b&1) << (bit % 8)
			}
		}
	}
	return packed
}

func TestUnpackLanes(t *testing.T) {
	inBothForms(t, func(t *testing.T, random *rand.Rand) {
		for _, size := range []int{1, 2, 4, 8} {
			for width := range 8*size + 1 {
				values, unpacked := make([]uint64, LaneBlock), make([]byte, LaneBlock*size)
				for i := range values {
					values[i] = random.Uint64() & (1<<width - 1)
				}
				packed := packLanes(values, size, width)
				UnpackLanes(unpacked, packed, size, width)
				narrow, wide := make([]int32, LaneBlock-3), make([]int64, LaneBlock-3)
				WidenUnsigned(narrow, unpacked, size, -7)
				WidenUnsigned(wide, unpacked, size, -7)
				for i := range wide {
					if alone := LaneValue(packed, size, width, i); alone != values[i] || wide[i] != int64(alone)-7 || narrow[i] != int32(alone)-7 {
						t.Fatalf("size %d, width %d: value %d is %d, %d+7 and %d+7, want %d", size, width, i, alone, wide[i], narrow[i], values[i])
					}
				}
			}
		}
	})
}

func TestMarkSpan(t *testing.T) {
	inBothForms(t, func(t *testing.T, random *rand.Rand) {
		var values [LaneBlock]int32
		for _, span := range [][2]uint32{{0, 0}, {3, 9}, {0, math.MaxUint32}, {math.MaxUint32 - 4, 3}} {
			var want []int32
			for i := range values {
				if values[i] = random.Int32N(32) - 16; uint32(values[i]) >= span[0] && uint32(values[i]) <= span[0]+span[1] && i < 1000 {
					want = append(want, int32(i))
				}
			}
			var marks [LaneBlock / 64]uint64
			MarkSpan(&marks, &values, span[0], span[1])
			if got := SelectBits(make([]int32, 1000), marks[:]); !slices.Equal(got, want) {
				t.Errorf("%v: marked %v, want %v", span, got, want)
			}
		}
	})
}

func TestScaleToFloats(t *testing.T) {
	inBothForms(t, func(t *testing.T, random *rand.Rand) {
		for _, shift := range []int{0, 11, 12, 13, 14, 40} {
			wide, narrow := make([]int64, 100), make([]int32, 100)
			for i := range wide {
				wide[i], narrow[i] = int64(random.Uint64())>>shift, int32(random.Uint32())>>shift
			}
			doubles, singles := slices.Clone(wide), slices.Clone(narrow)
			ScaleToFloat64(doubles, 1e3, 1e-7)
			ScaleToFloat32(singles, 1e3, 1e-7)
			for i := range wide {
				if uint64(doubles[i]) != math.Float64bits(float64(wide[i])*1e3*1e-7) || uint32(singles[i]) != math.Float32bits(float32(narrow[i])*1e3*1e-7) {
					t.Fatalf("%d or %d is scaled wrongly", wide[i], narrow[i])
				}
			}
		}
	})
}

func TestSymbols(t *testing.T) {
	var s Symbols
	s.Words[0], s.Lengths[0] = binary.LittleEndian.Uint64([]byte("lakeside")), 8
	s.Words[1], s.Lengths[1] = binary.LittleEndian.Uint64([]byte("ab......")), 2
	codes, text := []byte{0, 1, 1, 0, Escape, Escape, 1}, []byte("lakesideabablakeside\xffab")
	dst := make([]byte, 200)
	if !s.Expand(dst[:len(text)], codes) || !bytes.HasPrefix(dst, text) || !s.Spells(codes, text) {
		t.Errorf("expanded to %q", dst[:len(text)])
	}
	if s.Expand(dst[:len(text)-1], codes) || s.Expand(dst[:len(text)+1], codes) || s.Expand(dst[:20], codes[:5]) || s.Expand(dst[:1], make([]byte, 999)) {
		t.Error("codes of another length were accepted")
	}
	if s.Spells(codes, text[:len(text)-1]) || s.Spells(codes[:6], text) || s.Spells(codes, bytes.ToUpper(text)) {
		t.Error("another text was accepted")
	}
	tokens := Tokens{Padded: []byte("sixteen bytes...x..............."), Lengths: []uint8{16, 1}}
	if !tokens.Expand(dst[:35], []int32{1, 0, 1, 0, 1}) || string(dst[:35]) != "xsixteen bytes...xsixteen bytes...x" {
		t.Errorf("expanded to %q", dst[:35])
	}
	if tokens.Expand(dst[:1], []int32{2}) || tokens.Expand(dst[:1], []int32{-1}) || tokens.Expand(dst[:1], make([]int32, 999)) {
		t.Error("wrong codes were accepted")
	}
}
