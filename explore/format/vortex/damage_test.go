package vortex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/testenv"
)

func TestWholeFileFaults(t *testing.T) {
	sound := fixture(t, "plain")
	with := func(fromEnd int, bytes ...byte) []byte {
		data := slices.Clone(sound)
		copy(data[len(data)-fromEnd:], bytes)
		return data
	}
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"truncated":        {sound[:len(sound)/2], "not a complete Vortex file"},
		"only the magic":   {sound[:4], "not a complete Vortex file"},
		"front cut off":    {sound[len(sound)/2:], "damaged: it points to"},
		"a later version":  {with(8, 2), "version 2 of the Vortex format"},
		"long postscript":  {with(6, 0xf0, 0xff), "damaged"},
		"empty postscript": {with(6, 0, 0), "damaged"},
		"something else":   {[]byte("ticker\nVRTX"), "not a Vortex file"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := New().Open(t.Context(), testenv.Reader(c.data))
			wantError(t, err, c.want)
		})
	}
}

func smallFixtures(t testing.TB) (files [][]byte) {
	for _, path := range fixtures(t) {
		if data := testenv.ReadFile(t, path); len(data) < 48<<10 && !strings.Contains(path, "ordered") && !strings.Contains(path, "dictionaries") {
			files = append(files, data)
		}
	}
	return files
}

func TestDamagedBytes(t *testing.T) {
	random, refused := rand.New(rand.NewPCG(6, 6)), 0
	for _, sound := range smallFixtures(t) {
		check(t, formattest.Exercise(t, New(), sound))
		for range 4 {
			data := slices.Clone(sound)
			for range 1 + random.IntN(20) {
				data[random.IntN(len(data)-trailerSize)] ^= 1 << random.IntN(8)
			}
			if formattest.Exercise(t, New(), data) != nil {
				refused++
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func FuzzFile(f *testing.F) {
	for _, name := range []string{"plain", "lists", "variants", "strings", "unchosen"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = formattest.Exercise(t, New(), data) })
}

// FuzzSegment changes one segment under a sound footer, and so spends all its time on encodings.
func FuzzSegment(f *testing.F) {
	type place struct {
		file   []byte
		column string
		segment
	}
	var places []place
	seeded := map[string]bool{}
	for _, path := range fixtures(f) {
		data := testenv.ReadFile(f, path)
		opened := openAs(f, New(), data)
		found, err := opened.File.(*file).Inspect(opened.Reader)
		check(f, err)
		for i, field := range opened.Schema() {
			nodes, err := found.Tree(f.Context(), i)
			check(f, err)
			for _, n := range nodes {
				// One seed serves for each tree of encodings.
				if n.Encodings != "" && !seeded[n.Encodings] && n.Segments[0].End-n.Segments[0].Start < 16<<10 {
					seeded[n.Encodings] = true
					f.Add(uint16(len(places)), data[n.Segments[0].Start:n.Segments[0].End])
					places = append(places, place{data, field.Name, segment{n.Segments[0].Start, int(n.Segments[0].End - n.Segments[0].Start)}})
				}
			}
		}
	}
	f.Fuzz(func(t *testing.T, which uint16, changed []byte) {
		p := places[int(which)%len(places)]
		data := slices.Clone(p.file)
		// A segment's tree is found from its end.
		changed = changed[max(len(changed)-p.length, 0):]
		copy(data[p.end()-int64(len(changed)):], changed)
		_ = formattest.Exercise(t, New(), data, p.column)
	})
}
