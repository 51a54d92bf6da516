package vortex

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/kernel"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/variant"
	"lakeglass/explore/internal/vector"
)

// Files with more rows are compared whole too, but are too slow for the contract suite.
const mostContractRows = 50_000

func TestFixturesEqualTheirTwins(t *testing.T) {
	for _, path := range fixtures(t) {
		t.Run(path, func(t *testing.T) {
			f := openAs(t, New(), testenv.ReadFile(t, path))
			wantEqual(t, f, openAs(t, parquet.New(), testenv.ReadFile(t, twinOf(path))))
			if f.Chunks() > 0 && f.Rows(0) <= mostContractRows {
				formattest.Check(t, f)
			}
		})
	}
}

func TestScalarKernelsReadTheSame(t *testing.T) {
	if !kernel.SIMD {
		t.Skip("this build has only the scalar kernels")
	}
	kernel.SIMD = false
	defer func() { kernel.SIMD = true }()
	for _, name := range []string{"integers", "floats"} {
		wantEqual(t, openAs(t, New(), fixture(t, name)), openAs(t, parquet.New(), testenv.ReadFile(t, twinOf(name))))
	}
}

// wantEqual takes files of one chunk.
func wantEqual(t *testing.T, got, want formattest.Opened) {
	t.Helper()
	if !vector.EqualFields(got.Schema(), want.Schema()) {
		t.Fatalf("the schema is\n%s, want\n%s", vector.StructOf(got.Schema()...), vector.StructOf(want.Schema()...))
	}
	if got.Chunks() == 0 && (want.Chunks() == 0 || want.Rows(0) == 0) {
		return
	}
	if got.Chunks() != 1 || want.Chunks() != 1 || got.Rows(0) != want.Rows(0) {
		t.Fatalf("%d rows in %d chunks, want %d in %d", got.Rows(0), got.Chunks(), want.Rows(0), want.Chunks())
	}
	for _, field := range want.Schema() {
		path, all := source.Path{field.Name}, source.RowRange{End: want.Rows(0)}
		twin, err := want.Decoder(t.Context(), want.Reader, 0, path, []source.RowRange{all})
		check(t, err)
		var rows source.RowRange
		check(t, got.Scan(0, path, 8192, func(ours *vector.Vector) {
			rows = source.RowRange{Start: rows.End, End: min(rows.End+8192, all.End)}
			theirs, err := twin.Read(t.Context(), rows, nil)
			if check(t, err); ours.Len != theirs.Len || !ours.Type.Equal(field.Type) || ours.Dict != nil && !ours.Dict.Type.Equal(field.Type) {
				t.Fatalf("%s: a block of %d %s, want %d %s", field.Name, ours.Len, ours.Type, theirs.Len, field.Type)
			}
			for row := range ours.Len {
				if a, b := canonical(t, ours.Get(row)), canonical(t, theirs.Get(row)); !formattest.Identical(a, b) {
					t.Fatalf("%s: row %d is %s, want %s", field.Name, rows.Start+int64(row), formattest.Show(a), formattest.Show(b))
				}
			}
		}, all))
		twin.Close()
	}
}

// canonical spells a variant as JSON, since one value has many encodings.
func canonical(t *testing.T, value vector.Scalar) vector.Scalar {
	if value.Type.Kind == vector.Variant && !value.Null {
		var err error
		value.Bytes, err = variant.AppendJSON(nil, value.Bytes)
		check(t, err)
	}
	return value
}

// census notes the ids that files really use, and for arrays whether some held NULLs and some did not.
type census struct {
	layouts                 map[string]bool
	withNulls, withoutNulls map[string]bool
}

func (c census) addLayouts(f *file, t table) {
	c.layouts[f.layoutIDs[t.number(0, 2)]] = true
	for i := range t.count(3) {
		c.addLayouts(f, t.item(3, i))
	}
}

// watch has each array, as it is parsed, read whole on a reading of its own.
func (c census) watch(t *testing.T, s func() *reading) {
	parsers, looking := maps.Clone(encodings), false
	t.Cleanup(func() { encodings = parsers })
	for id, parse := range parsers {
		encodings[id] = func(n node) array {
			if !looking && n.rows > 0 && (!c.withNulls[id] || !c.withoutNulls[id]) {
				looking = true
				aside, own := n, s()
				whole, allowed := *n.serialized, *n.allowance
				whole.allowance, aside.serialized, aside.owner = &allowed, &whole, &own.scope
				if v := own.temporary(parse(aside), 0, n.rows); v.Valid.Count(v.Len) < v.Len {
					c.withNulls[id] = true
				} else {
					c.withoutNulls[id] = true
				}
				own.close()
				looking = false
			}
			return parse(n)
		}
	}
}

func TestFixturesContainEveryID(t *testing.T) {
	c := census{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	var f formattest.Opened
	c.watch(t, func() *reading { return f.File.(*file).newReading(t.Context(), f.Reader, nil) })
	releases := map[string]bool{}
	for _, path := range fixtures(t) {
		f, releases[filepath.Dir(path)] = openAs(t, New(), testenv.ReadFile(t, path)), true
		c.addLayouts(f.File.(*file), f.File.(*file).layout)
		for _, field := range f.Schema() {
			if f.Chunks() > 0 {
				check(t, f.Scan(0, source.Path{field.Name}, 1, func(*vector.Vector) {}, source.RowRange{End: 1}))
			}
		}
	}
	list := func(ids map[string]bool) string {
		return strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(ids)), " "), "vortex.", "")
	}
	// The array ids of the edition core2026.08.3.
	const all = "fastlanes.bitpacked fastlanes.for fastlanes.rle alp alprd bool bytebool chunked constant datetimeparts decimal " +
		"decimal_byte_parts dict ext fixed_size_list fsst list listview map masked null onpair parquet.variant pco primitive runend " +
		"sequence sparse struct varbin varbinview variant zigzag zstd"
	for what, pair := range map[string][2]string{
		"layouts":              {list(c.layouts), "chunked dict flat stats struct zoned"},
		"arrays with NULLs":    {list(c.withNulls), strings.Replace(all, " sequence", "", 1)},
		"arrays without NULLs": {list(c.withoutNulls), strings.Replace(all, " null", "", 1)},
	} {
		if pair[0] != pair[1] {
			t.Errorf("%s:\n%s, want\n%s", what, pair[0], pair[1])
		}
	}
	if len(releases) < 3 || len(encodings) != len(strings.Fields(all)) {
		t.Errorf("%d releases and %d encodings", len(releases), len(encodings))
	}
}
