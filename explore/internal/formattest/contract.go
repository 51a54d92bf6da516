package formattest

import (
	"context"
	"math"
	"math/rand/v2"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// Check holds every shortcut through a file against a plain reading of it.
func Check(t *testing.T, f Opened) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for chunk := range f.Chunks() {
		for _, path := range Paths(f.Schema()) {
			values, err := f.Values(chunk, path)
			must(t, err)
			if int64(len(values)) != f.Rows(chunk) {
				t.Fatalf("%v: read %d of %d rows", path, len(values), f.Rows(chunk))
			}
			c := columnCheck{T: t, Opened: f, chunk: chunk, path: path, all: values}
			c.stats(f.Stats(chunk, path), values)
			if len(values) == 0 {
				continue
			}
			c.zones()
			c.dictionary()
			c.bloomFilter()
			c.encodedTests(random)
			for round := range 6 {
				if round%2 == 0 {
					f.Reader.Memory.Budget().Forget(func(string) bool { return true })
				}
				c.someRows(random)
			}
		}
	}
	if held := f.Reader.Memory.Budget().Reserved(); held != 0 {
		t.Errorf("%d bytes are still reserved", held)
	}
}

type columnCheck struct {
	*testing.T
	Opened
	chunk int
	path  source.Path
	all   []vector.Scalar
}

func (c columnCheck) stats(stats expr.Stats, values []vector.Scalar) {
	var nulls, nans int64
	var metMin, metMax bool
	for _, value := range values {
		switch {
		case value.Null:
			nulls++
		case math.IsNaN(value.Float):
			nans++
		case stats.HasBounds:
			if vector.Compare(value, stats.Min) < 0 || vector.Compare(value, stats.Max) > 0 {
				c.Fatalf("%v: %s is outside %s to %s", c.path, Show(value), Show(stats.Min), Show(stats.Max))
			}
			metMin, metMax = metMin || Identical(value, stats.Min), metMax || Identical(value, stats.Max)
		}
	}
	if stats.Rows != int64(len(values)) || stats.Nulls != expr.Unknown && stats.Nulls != nulls || stats.NaNs != expr.Unknown && stats.NaNs != nans {
		c.Fatalf("%v: %d rows, %d NULLs and %d NaNs, but statistics say %+v", c.path, len(values), nulls, nans, stats)
	}
	if stats.MinExact && !metMin || stats.MaxExact && !metMax {
		c.Fatalf("%v: the exact bounds %s and %s are not both values", c.path, Show(stats.Min), Show(stats.Max))
	}
}

func (c columnCheck) zones() {
	zones, err := c.Zones(context.Background(), c.Reader, c.chunk, c.path)
	must(c.T, err)
	var row int64
	for _, zone := range zones {
		if zone.Start != row {
			c.Fatalf("%v: a zone starts at row %d, not %d", c.path, zone.Start, row)
		}
		c.stats(zone.Stats, c.all[zone.Start:zone.End])
		row = zone.End
	}
	if zones != nil && row != int64(len(c.all)) {
		c.Fatalf("%v: zones end at row %d of %d", c.path, row, len(c.all))
	}
}

func (c columnCheck) dictionary() {
	entries, err := c.Dictionary(context.Background(), c.Reader, c.chunk, c.path)
	must(c.T, err)
	if entries == nil {
		return
	}
	listed := map[string]bool{}
	for row := range entries.Len {
		listed[Show(entries.Get(row))] = true
	}
	for _, value := range c.all {
		if !listed[Show(value)] {
			c.Fatalf("%v: the dictionary lacks %s", c.path, Show(value))
		}
	}
}

func (c columnCheck) bloomFilter() {
	for i := 0; i < len(c.all); i += 1 + len(c.all)/100 {
		if c.all[i].Null {
			continue
		}
		found, err := c.MayContain(context.Background(), c.Reader, c.chunk, c.path, c.all[i:i+1])
		if must(c.T, err); !found {
			c.Fatalf("%v: the Bloom filter denies %s", c.path, Show(c.all[i]))
		}
	}
}

// someRows reads random ranges in random steps, with gaps and with picks of every density.
func (c columnCheck) someRows(random *rand.Rand) {
	total := int64(len(c.all))
	var ranges []source.RowRange
	for row := random.Int64N(total/2 + 1); row < total; {
		end := min(total, row+1+random.Int64N(total/2+1))
		ranges, row = append(ranges, source.RowRange{Start: row, End: end}), end+1+random.Int64N(total/3+1)
	}
	d, err := c.Decoder(context.Background(), c.Reader, c.chunk, c.path, ranges)
	must(c.T, err)
	defer d.Close()
	for _, planned := range ranges {
		for row := planned.Start; row < planned.End; {
			rows := source.RowRange{Start: row, End: min(planned.End, row+1+random.Int64N(1+total>>random.IntN(6)))}
			row = rows.End + random.Int64N(2)*random.Int64N(40)
			density := []float64{1, 1, 0.9, 0.3, 0.03}[random.IntN(5)]
			wanted := []int32{}
			for i := range int32(rows.End - rows.Start) {
				if random.Float64() < density {
					wanted = append(wanted, i)
				}
			}
			pick := wanted
			if density == 1 {
				pick = nil
			}
			v, err := d.Read(context.Background(), rows, pick)
			must(c.T, err)
			c.sameRows(v, rows.Start, wanted)
		}
	}
}

func (c columnCheck) sameRows(v *vector.Vector, first int64, wanted []int32) {
	if v.Len != len(wanted) {
		c.Fatalf("%v: got %d rows, want %d", c.path, v.Len, len(wanted))
	}
	for i, offset := range wanted {
		got, want := v.Get(i), c.all[first+int64(offset)]
		if !Identical(got, want) || got.Null && !v.MayHaveNulls() {
			c.Fatalf("%v: row %d is %s, want %s", c.path, first+int64(offset), Show(got), Show(want))
		}
	}
}
