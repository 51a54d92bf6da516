package kernel

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachTwin runs f without SIMD and, if the build has it, with.
func eachTwin(f func(name string)) {
	defer func() { SIMD = hasSIMD }()
	for _, SIMD = range slices.Compact([]bool{false, hasSIMD}) {
		f(fmt.Sprint("simd=", SIMD))
	}
}

func randomLetters(r *rand.Rand, n, letters int) []byte {
	text := make([]byte, n)
	for i := range text {
		text[i] = 'a' + byte(r.IntN(letters))
	}
	return text
}

func TestSearchTwins(t *testing.T) {
	eachTwin(func(name string) {
		r := rand.New(rand.NewPCG(1, 2))
		for range 5000 {
			letters := 2 + r.IntN(12)
			data, needle := randomLetters(r, r.IntN(200), letters), randomLetters(r, 1+r.IntN(4), letters)
			if got, want := searchByEnds(data, needle), bytes.Index(data, needle); got != want {
				t.Fatalf("%s: %q in %q: got %d, want %d", name, needle, data, got, want)
			}
		}
	})
}

func TestSwapCaseOfEveryASCIIByte(t *testing.T) {
	text := make([]byte, 128+31)
	for i := range text {
		text[i] = byte(i+90) % 128
	}
	for first, want := range map[byte][]byte{'A': bytes.ToLower(text), 'a': bytes.ToUpper(text)} {
		got := bytes.Clone(text)
		if SwapCase(got, first); !bytes.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for i := range text {
		damaged := bytes.Clone(text)
		if damaged[i] |= 0x80; IsASCII(damaged) || !IsASCII(text) {
			t.Errorf("wrong with a high bit at %d", i)
		}
	}
}

func BenchmarkSearch(b *testing.B) {
	data, needle := randomLetters(rand.New(rand.NewPCG(1, 2)), 1<<18, 26), []byte("special")
	run := func(name string, search func(data, needle []byte) int) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				search(data, needle)
			}
		})
	}
	run("bytes.Index", bytes.Index)
	eachTwin(func(name string) { run(name, searchByEnds) })
}
