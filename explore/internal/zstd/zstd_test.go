package zstd

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	reference "github.com/klauspost/compress/zstd"
)

// samples are inputs that between them need every kind of block, literals section and table.
func samples(size int) map[string][]byte {
	random := rand.New(rand.NewPCG(1, uint64(size)))
	noise := func(n, values int) (data []byte) {
		for range n {
			data = append(data, byte(min(random.IntN(values), random.IntN(values))))
		}
		return data
	}
	words := make([][]byte, 300)
	for i := range words {
		words[i] = noise(1+random.IntN(12), 40)
	}
	grow := map[string]func(data []byte) []byte{
		"noise":   func(data []byte) []byte { return binary.LittleEndian.AppendUint64(data, random.Uint64()) },
		"zeros":   func(data []byte) []byte { return append(data, 0) },
		"skewed":  func(data []byte) []byte { return append(data, noise(9, 200)...) },
		"few":     func(data []byte) []byte { return append(data, noise(9, 7)...) },
		"words":   func(data []byte) []byte { return append(data, words[random.IntN(len(words))]...) },
		"prices":  func(data []byte) []byte { return binary.LittleEndian.AppendUint64(data, random.Uint64N(1e7)) },
		"counter": func(data []byte) []byte { return binary.LittleEndian.AppendUint32(data, uint32(len(data)/4)) },
		"periods": func(data []byte) []byte {
			return append(data, bytes.Repeat(noise(1+random.IntN(20), 256), 1+random.IntN(1<<random.IntN(9)))...)
		},
		"echoes": func(data []byte) []byte {
			from := random.IntN(len(data) + 1)
			return slices.Concat(data, noise(random.IntN(1<<random.IntN(13)), 256), data[from:min(len(data), from+random.IntN(9000))])
		},
	}
	all := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(grow)) {
		var data []byte
		for len(data) < size {
			data = grow[name](data)
		}
		all[name] = data[:size]
	}
	return all
}

func encoder(t testing.TB, options ...reference.EOption) *reference.Encoder {
	t.Helper()
	e, err := reference.NewWriter(nil, append(options, reference.WithEncoderConcurrency(1), reference.WithZeroFrames(true))...)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func decode(src []byte, size int) ([]byte, bool) {
	dst := make([]byte, size, size+Slack)
	return dst, Decode(dst, src)
}

func TestDecodesWhatAnotherLibraryEncodes(t *testing.T) {
	encoders := []*reference.Encoder{
		encoder(t, reference.WithEncoderLevel(reference.SpeedFastest), reference.WithAllLitEntropyCompression(true)),
		encoder(t, reference.WithEncoderLevel(reference.SpeedBetterCompression), reference.WithSingleSegment(false)),
		encoder(t, reference.WithWindowSize(4<<10), reference.WithEncoderCRC(false)),
	}
	for _, size := range []int{0, 1, 30, 300, 5000, 280_000} {
		for name, data := range samples(size) {
			for i, e := range encoders {
				src := e.EncodeAll(data, nil)
				if got, ok := decode(src, size); !ok || !bytes.Equal(got, data) {
					t.Errorf("%d bytes of %s by encoder %d: ok is %v", size, name, i, ok)
				}
				if _, ok := decode(src, size+1); ok {
					t.Errorf("%d bytes of %s filled a longer buffer", size, name)
				}
			}
		}
	}
}

// Long literals and a long match from far back take more bits than one load gives.
func TestSequencesWiderThanAWord(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(n int) []byte {
		data := make([]byte, n)
		_, _ = random.Read(data)
		return data
	}
	data := noise(2 << 20)
	for i := range 12 {
		data = slices.Concat(data, noise(17_000+2_111*i), data[i*50_000:][:17_000+2_777*i])
	}
	src := encoder(t, reference.WithEncoderLevel(reference.SpeedBetterCompression)).EncodeAll(data, nil)
	if got, ok := decode(src, len(data)); !ok || !bytes.Equal(got, data) {
		t.Errorf("ok is %v", ok)
	}
}

func TestSeveralFrames(t *testing.T) {
	e := encoder(t)
	src := slices.Concat(e.EncodeAll([]byte("one "), nil), []byte("\x53\x2a\x4d\x18\x02\x00\x00\x00xx"), e.EncodeAll([]byte("two"), nil))
	if got, ok := decode(src, 7); !ok || string(got) != "one two" {
		t.Errorf("got %q, %v", got, ok)
	}
}

// checkDamaged fails if Decode writes past its slack, or accepts what the other library decodes differently.
func checkDamaged(t *testing.T, other *reference.Decoder, src []byte, size int) {
	const guard = 64
	buffer := make([]byte, guard+size+Slack+guard)
	dst := buffer[guard : guard+size : guard+size+Slack]
	ok := Decode(dst, src)
	if !bytes.Equal(buffer[:guard], make([]byte, guard)) || !bytes.Equal(buffer[len(buffer)-guard:], make([]byte, guard)) {
		t.Fatalf("wrote outside the buffer for %x", src)
	}
	if !ok {
		return
	}
	if !MayHold(src, size) {
		t.Fatalf("%x decodes, but is said to have too few blocks", src)
	}
	if want, err := other.DecodeAll(src, nil); err == nil && !bytes.Equal(dst, want) {
		t.Fatalf("the libraries disagree on %x", src)
	}
}

func otherDecoder(t testing.TB) *reference.Decoder {
	t.Helper()
	d, err := reference.NewReader(nil, reference.WithDecoderConcurrency(1))
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func TestDamage(t *testing.T) {
	const size = 3000
	unchecked, checked, other := encoder(t, reference.WithEncoderCRC(false), reference.WithWindowSize(1<<10)), encoder(t), otherDecoder(t)
	for name, data := range samples(size) {
		random, intact := rand.New(rand.NewPCG(3, 4)), unchecked.EncodeAll(data, nil)
		for range 1000 {
			src := bytes.Clone(intact)
			src[random.IntN(1+random.IntN(len(src)))] ^= byte(1 + random.IntN(255))
			checkDamaged(t, other, src, size)
		}
		src := checked.EncodeAll(data, nil)
		for cut := 0; cut < len(src); cut += 1 + cut/20 {
			if _, ok := decode(src[:cut], size); ok {
				t.Errorf("accepted the first %d bytes of %s", cut, name)
			}
		}
		src[len(src)-1]++
		if _, ok := decode(src, size); ok {
			t.Errorf("accepted %s with a wrong checksum", name)
		}
	}
}

func FuzzDamage(f *testing.F) {
	const size = 600
	e, other := encoder(f, reference.WithEncoderCRC(false)), otherDecoder(f)
	for _, data := range samples(size) {
		f.Add(e.EncodeAll(data, nil))
	}
	f.Fuzz(func(t *testing.T, src []byte) { checkDamaged(t, other, src, size) })
}

func BenchmarkDecode(b *testing.B) {
	const size = 1 << 20
	all, e, other := samples(size), encoder(b, reference.WithEncoderCRC(false), reference.WithAllLitEntropyCompression(true)), otherDecoder(b)
	dst := make([]byte, size, size+Slack)
	for _, name := range []string{"prices", "words", "skewed"} {
		src := e.EncodeAll(all[name], nil)
		for library, work := range map[string]func(){
			"ours":      func() { Decode(dst, src) },
			"klauspost": func() { _, _ = other.DecodeAll(src, dst[:0]) },
		} {
			b.Run(fmt.Sprintf("%s/%s", name, library), func(b *testing.B) {
				b.SetBytes(size)
				for b.Loop() {
					work()
				}
			})
		}
	}
}
