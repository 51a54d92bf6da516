package source_test

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestStreamServesAnyRequest(t *testing.T) {
	data, random := noise(3<<20), rand.New(rand.NewPCG(3, 4))
	for round := range 60 {
		r := testenv.Reader(data)
		r.ReadAhead = []int{0, 32 << 10, 1 << 20}[round%3]
		var ranges []source.ByteRange
		for at := int64(0); at < int64(len(data)); at += random.Int64N(20_000) {
			ranges = append(ranges, source.ByteRange{Start: at, End: at + 1 + random.Int64N(600_000)})
			at = ranges[len(ranges)-1].End
		}
		stream := r.Stream(ranges)
		for at := 0; at < len(data); {
			need := min(1+random.IntN(1<<random.IntN(19)), len(data)-at)
			got, err := stream.Bytes(t.Context(), int64(at), need)
			if err != nil || len(got) < need || !bytes.Equal(got, data[at:at+len(got)]) {
				t.Fatalf("round %d: wrong %d bytes at %d: %v", round, need, at, err)
			}
			at = max(0, at+[]int{need, need, need / 2, need + 70_000, -100}[random.IntN(5)])
		}
		stream.Close()
		if held := r.Memory.Budget().Reserved(); held != 0 {
			t.Fatalf("round %d: %d bytes are still reserved", round, held)
		}
	}
}

func TestStreamReadsItsPlanOnceInBoundedMemory(t *testing.T) {
	for _, ahead := range []int{0, 1 << 20} {
		r := testenv.Reader(noise(24 << 20))
		r.ReadAhead = ahead
		plan := []source.ByteRange{{Start: 100, End: 10_000_100}, {Start: 14_000_000, End: 24_000_000}}
		stream := r.Stream(plan)
		for _, planned := range plan {
			for at := planned.Start; at < planned.End; at += 100_000 {
				if _, err := stream.Bytes(t.Context(), at, 100_000); err != nil {
					t.Fatal(err)
				}
				if held := r.Memory.Budget().Reserved(); held > 4<<20 {
					t.Fatalf("holds %d bytes", held)
				}
			}
		}
		if r.Traffic().Read != 20_000_000 {
			t.Errorf("read %d bytes of a plan of 20,000,000", r.Traffic().Read)
		}
	}
}

func TestRangesOutsideTheFileAreDamage(t *testing.T) {
	r := testenv.Reader(noise(100))
	for _, offset := range []int64{-1, 95, 1 << 62} {
		if _, err := r.Stream(nil).Bytes(t.Context(), offset, 10); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
}
