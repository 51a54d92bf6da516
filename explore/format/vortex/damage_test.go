package vortex

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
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

// exercise goes through every way into a file, and returns the first error. It must not panic, or keep memory.
func exercise(t testing.TB, data []byte) (first error) {
	const mostRows = 3000
	ctx, r := context.Background(), testenv.Reader(data)
	r.Memory = memory.NewBudget(64<<20, 0).NewAccount()
	note := func(err error) {
		if err != nil && first == nil {
			first = err
		}
	}
	file, err := New().Open(ctx, r)
	if err != nil || file.Chunks() == 0 {
		return err
	}
	rows := source.RowRange{End: min(file.Rows(0), mostRows)}
	for _, path := range formattest.Paths(file.Schema()) {
		file.Stats(0, path)
		file.DecodedSize(0, path)
		file.Extents(r, 0, path, rows)
		_, err := file.Zones(ctx, r, 0, path)
		note(err)
		_, err = file.Dictionary(ctx, r, 0, path)
		note(err)
		d, err := file.Decoder(ctx, r, 0, path, []source.RowRange{rows})
		if note(err); err != nil {
			continue
		}
		for _, test := range []*expr.Test{{Low: 3, High: 90}, {Texts: [][]byte{[]byte("lake")}}} {
			_, err = d.(*decoder).Mark(ctx, rows, test, make(vector.Bitmap, (rows.End+63)/64))
			note(err)
		}
		v, err := d.Read(ctx, rows, nil)
		if note(err); err == nil {
			if v.Len != int(rows.End) {
				t.Fatalf("%v: %d rows, want %d", path, v.Len, rows.End)
			}
			// Offsets and codes that do not hold would panic here, as they would in the engine.
			vector.New(v.Type).AppendRange(v, 0, min(v.Len, 200))
		}
		d.Close()
	}
	if held := r.Memory.Budget().Reserved(); held != 0 {
		t.Fatalf("%d bytes are still reserved", held)
	}
	return first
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
		check(t, exercise(t, sound))
		for range 4 {
			data := slices.Clone(sound)
			for range 1 + random.IntN(20) {
				data[random.IntN(len(data)-trailerSize)] ^= 1 << random.IntN(8)
			}
			if exercise(t, data) != nil {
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
	f.Fuzz(func(t *testing.T, data []byte) { _ = exercise(t, data) })
}
