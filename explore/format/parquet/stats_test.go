package parquet

import (
	"context"
	"fmt"
	"math"
	"testing"

	"lakeglass/explore/internal/expr"
	"lakeglass/explore/internal/source"
)

// statsText puts ~ before a bound that is not exact.
func statsText(s expr.Stats) string {
	text := fmt.Sprintf("nulls %d nans %d", s.Nulls, s.NaNs)
	if mark := map[bool]string{false: "~"}; s.HasBounds {
		text += " " + mark[s.MinExact] + show(s.Min) + " " + mark[s.MaxExact] + show(s.Max)
	}
	return text
}

func TestStatisticsAreUsedOnlyWhereSound(t *testing.T) {
	of := func(p physical, more record) []record { return []record{leafOf("x", optional, p).with(more)} }
	ints, floats, text, unsigned := of(int32Type, nil), of(floatType, nil), of(byteArray, record{6: 0}), of(int32Type, record{6: 13})
	decimals, member := of(fixedByteArray, record{2: 1, 6: 5, 8: 2}), []record{groupOf("s", optional, 1), leafOf("x", required, int32Type)}
	f32 := func(v float64) string { return le32(int32(math.Float32bits(float32(v)))) }
	current, deprecated := func(low, high string) record { return record{6: low, 5: high} }, func(low, high string) record { return record{2: low, 1: high} }
	by, order := func(name string) record { return record{6: name} }, func(member int) record { return record{7: []any{record{member: record{}}}} }
	instants := current(le32(0, 0, julianEpoch), le32(5, 0, julianEpoch))
	const none = "nulls -1 nans 0"
	for name, c := range map[string]struct {
		schema        []record
		stats, footer record
		want          string
	}{
		"nothing stated":             {ints, record{}, nil, none},
		"required":                   {[]record{leafOf("x", required, int32Type)}, record{}, nil, "nulls 0 nans 0"},
		"integers":                   {ints, current(le32(-1), le32(2)).with(record{3: 4}), nil, "nulls 4 nans 0 -1 2"},
		"more NULLs than rows":       {ints, record{3: 11}, nil, none},
		"bounds of only NULLs":       {ints, current(le32(0), le32(0)).with(record{3: 10}), nil, "nulls 10 nans 0"},
		"crossed bounds":             {ints, current(le32(2), le32(1)), nil, none},
		"bounds of the wrong size":   {ints, current("a", "b"), nil, none},
		"unknown order":              {ints, current(le32(1), le32(2)), order(9), none},
		"deprecated integers":        {ints, deprecated(le32(-1), le32(2)), nil, none + " -1 2"},
		"deprecated unsigned":        {unsigned, deprecated(le32(1), le32(2)), nil, none},
		"deprecated strings":         {text, deprecated("a", "b"), nil, none},
		"deprecated decimals":        {decimals, deprecated("\x01", "\x02"), nil, none},
		"unsigned":                   {unsigned, current(le32(1), le32(-1)), nil, none + " 1 4294967295"},
		"unsigned without an order":  {unsigned, current(le32(1), le32(2)), record{7: nil}, none},
		"unsigned by an old writer":  {unsigned, current(le32(1), le32(2)), by("parquet-cpp version 1.2.0"), none},
		"sign-extended bytes":        {of(int32Type, record{6: 11}), current(le32(1), le32(-2)), nil, none},
		"strings":                    {text, current("", "b"), nil, none + " ~'' ~'b'"},
		"strings flagged exact":      {text, current("a", "b").with(record{7: false, 8: true}), nil, none + " 'a' ~'b'"},
		"coded NULLs by old Arrow":   {text, record{3: 0}, by("parquet-cpp-arrow version 5.0.0"), none},
		"decimals":                   {decimals, current("\xff", "\x02"), by("parquet-cpp-arrow version 4.0.0"), none + " -1 2"},
		"decimals by old Arrow":      {decimals, current("\x01", "\x02"), by("parquet-cpp version 1.5.1-SNAPSHOT"), none},
		"decimals by Polars":         {decimals, current("\x01", "\x02"), by("Polars"), none},
		"decimals of varying length": {of(byteArray, record{6: 5, 8: 2}), current("\x01", "\x02"), nil, none},
		"strings by Arrow 10":        {text, current("a", "b"), by("parquet-cpp-arrow version 10.0.1"), none},
		"strings by Arrow 11":        {text, current("a", "b").with(record{3: 0}), by("parquet-cpp-arrow version 11.0.0"), "nulls 0 nans 0 ~'a' ~'b'"},
		"strings by old Rust":        {text, current("a", "b"), by("parquet-rs version 5.0.0"), none},
		"floats":                     {floats, current(f32(1), f32(2)), nil, "nulls -1 nans -1 1 2"},
		"floats with a count of NaN": {floats, current(f32(1), f32(2)).with(record{9: 3}), order(2), "nulls -1 nans 3 1 2"},
		"NaN as a bound":             {floats, current(f32(1), f32(math.NaN())), nil, "nulls -1 nans -1"},
		"zeros":                      {floats, current(f32(0), f32(math.Copysign(0, -1))), nil, "nulls -1 nans -1 ~-0 ~0"},
		"INT96 in the type's order":  {of(int96Type, nil), instants, nil, none},
		"INT96 in its own order":     {of(int96Type, nil), instants, order(3), none + " 0 5"},
		"geometry":                   {of(byteArray, logicalType(asGeometry, record{})), current("a", "b"), nil, none},
		"unknown logical type":       {of(byteArray, logicalType(77, record{})), current("a", "b"), nil, none},
		"repeated":                   {[]record{leafOf("x", repeated, int32Type)}, current(le32(1), le32(2)).with(record{3: 2}), nil, "nulls 0 nans 0"},
		"member, by a known writer":  {member, record{3: 2}, by("parquet-mr version 1.13.1 (build x)"), "nulls 2 nans 0"},
		"member, by another writer":  {member, record{3: 0}, by("other"), none},
	} {
		t.Run(name, func(t *testing.T) {
			f := open(t, sketch{schema: c.schema, rows: 10, metadata: record{12: c.stats}, footer: c.footer}.bytes())
			all := paths(f.Schema())
			if got := statsText(f.Stats(0, all[len(all)-1])); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestZones(t *testing.T) {
	f := open(t, fixture(t, "dictionary"))
	zones, err := f.Zones(context.Background(), f.Reader, 0, source.Path{"required"})
	must(t, err)
	var got string
	for _, zone := range zones {
		got += fmt.Sprintf("%v %s; ", zone.RowRange, statsText(zone.Stats))
	}
	if want := "{0 45} nulls 0 nans 0 ~0 ~44; {45 90} nulls 0 nans 0 ~45 ~89; {90 120} nulls 0 nans 0 ~90 ~119; "; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestANullPageNeedsItsCountToAgree(t *testing.T) {
	pages := pageOf(1, plain, runs(1)+le32(7), nil)
	locations := encode(record{1: []any{record{1: len(magic), 2: len(pages), 3: 0}}})
	for count, want := range map[int]int64{1: 1, 0: expr.Unknown, -1: expr.Unknown} {
		index, at := encode(record{1: []any{true}, 2: []any{""}, 3: []any{""}, 5: []any{count}}), len(magic+pages)
		f := open(t, sketch{
			schema: []record{leafOf("x", optional, int32Type)}, rows: 1, chunks: []string{pages}, trailing: locations + index,
			chunk: record{4: at, 5: len(locations), 6: at + len(locations), 7: len(index)},
		}.bytes())
		zones, err := f.Zones(context.Background(), f.Reader, 0, source.Path{"x"})
		if must(t, err); len(zones) != 1 || zones[0].Stats.Nulls != want || zones[0].Stats.HasBounds {
			t.Errorf("with a count of %d, got %+v", count, zones)
		}
	}
}

func TestADictionaryIsOfferedOnlyWhenItIsProvedComplete(t *testing.T) {
	count := func(kind int, e encoding) record { return record{1: kind, 2: int(e), 3: 1} }
	for name, c := range map[string]struct {
		metadata record
		entries  int
	}{
		"nothing stated":          {nil, 0},
		"only codes listed":       {record{2: []any{int(plainDictionary), int(rle), int(bitPacked)}}, 2},
		"plain listed too":        {record{2: []any{int(rleDictionary), int(plain)}}, 0},
		"only codes counted":      {record{2: []any{int(plain)}, 13: []any{count(dictionaryPage, plain), count(dataPageV2, rleDictionary)}}, 2},
		"a plain page counted":    {record{2: []any{int(plainDictionary)}, 13: []any{count(dataPage, plainDictionary), count(dataPage, plain)}}, 0},
		"no NULLs, by statistics": {record{2: []any{int(rleDictionary)}, 12: record{3: 0}}, 1},
	} {
		f := open(t, sketch{
			schema: []record{leafOf("x", optional, int32Type)}, rows: 1, metadata: c.metadata,
			chunks: []string{dictionaryPageOf(1, le32(5)) + pageOf(1, rleDictionary, runs(1)+"\x00\x02", nil)},
		}.bytes())
		entries, err := f.Dictionary(context.Background(), f.Reader, 0, source.Path{"x"})
		if must(t, err); (entries == nil) != (c.entries == 0) || entries != nil && entries.Len != c.entries {
			t.Errorf("%s: got %+v, want %d entries", name, entries, c.entries)
		}
	}
}
