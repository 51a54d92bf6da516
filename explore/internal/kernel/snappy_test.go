package kernel

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/snappy"
)

// snappyInput mixes literals and matches of every length and distance.
func snappyInput(random *rand.Rand, size int) (data []byte) {
	for len(data) < size {
		data = append(data, noiseBytes(random, random.IntN(1<<random.IntN(9)))...)
		distance := 1 + random.IntN(1<<random.IntN(18))
		for n := random.IntN(1 << random.IntN(8)); n > 0 && distance <= len(data); n-- {
			data = append(data, data[len(data)-distance])
		}
	}
	return data[:size]
}

func TestUnsnappyReadsWhatALibraryWrites(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, random *rand.Rand) {
		for _, size := range []int{0, 1, 100, 200, 5000, 300_000} {
			for _, want := range [][]byte{snappyInput(random, size), noiseBytes(random, size), make([]byte, size)} {
				src, got := s2.EncodeSnappyBetter(nil, want), make([]byte, size+1)
				if Unsnappy(got, src) || !Unsnappy(got[:size], src) || !bytes.Equal(got[:size], want) {
					t.Errorf("wrong for %d bytes", size)
				}
			}
		}
	})
}

func TestUnsnappyAgreesWithALibraryOnDamage(t *testing.T) {
	withEachDecoder(t, func(t *testing.T, random *rand.Rand) {
		const size, guard = 1500, 100
		for range 100 {
			intact := s2.EncodeSnappy(nil, snappyInput(random, size))
			for range 30 {
				src, buffer := slices.Clone(intact), make([]byte, size+guard)
				src[2+random.IntN(len(src)-2)] = byte(random.Uint32())
				want, err := snappy.DecodeStrict(nil, src)
				if ok := Unsnappy(buffer[:size], src); ok != (err == nil) || ok && !bytes.Equal(buffer[:size], want) || slices.Max(buffer[size:]) != 0 {
					t.Fatalf("ok is %v where the library says %v, for %x", ok, err, src)
				}
			}
		}
	})
}

func FuzzUnsnappyAgreesWithALibrary(f *testing.F) {
	for _, size := range []uint16{1, 300, 3000} {
		block := s2.EncodeSnappy(nil, snappyInput(rand.New(rand.NewPCG(1, 1)), int(size)))
		_, header := binary.Uvarint(block)
		f.Add(block[header:], size, size/2)
	}
	f.Fuzz(func(t *testing.T, elements []byte, size, prefix uint16) {
		const guard = 100
		src := append(binary.AppendUvarint(nil, uint64(size)), elements...)
		want, err := snappy.DecodeStrict(nil, src)
		buffer := make([]byte, int(size)+guard)
		if ok := Unsnappy(buffer[:size], src); ok != (err == nil) || ok && !bytes.Equal(buffer[:size], want) || slices.Max(buffer[size:]) != 0 {
			t.Fatalf("ok is %v where the library says %v", ok, err)
		}
		buffer = make([]byte, int(prefix)+guard)
		if n := UnsnappyPrefix(buffer[:prefix], src); err == nil && !bytes.HasPrefix(want, buffer[:n]) || slices.Max(buffer[prefix:]) != 0 {
			t.Fatalf("the first %d bytes are wrong, or more than %d were written", n, prefix)
		}
	})
}

func BenchmarkUnsnappy(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var prices []byte
	for len(prices) < 1<<20 {
		prices = binary.LittleEndian.AppendUint64(prices, random.Uint64N(1e7))
	}
	src, dst := s2.EncodeSnappy(nil, prices), make([]byte, len(prices))
	for name, work := range map[string]func(){
		"ours":      func() { Unsnappy(dst, src) },
		"klauspost": func() { _, _ = s2.Decode(dst, src) },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(dst)))
			for b.Loop() {
				work()
			}
		})
	}
}
