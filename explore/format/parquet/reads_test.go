package parquet

import (
	"bytes"
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	parquetgo "github.com/parquet-go/parquet-go"

	"lakeglass/explore/internal/formattest"
	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/internal/vector"
)

type event struct {
	ID    int64
	Kind  string `parquet:",dict"`
	Note  *string
	Items []int32
}

const eventRows = 60000

func events(t *testing.T, options ...parquetgo.WriterOption) opened {
	t.Helper()
	rows := make([]event, eventRows)
	for i := range rows {
		rows[i] = event{ID: int64(2 * i), Kind: "kind " + strconv.Itoa(i*i%1000), Items: []int32{int32(i), 1, 2}[:i%4]}
		if i%7 != 0 {
			rows[i].Note = new(strconv.Itoa(i))
		}
	}
	return open(t, written(t, rows, append(options, parquetgo.PageBufferSize(8<<10))...))
}

// cost is how many bytes some work reads.
func (f opened) cost(work func()) int64 {
	before := f.Reader.Traffic().Read
	work()
	return f.Reader.Traffic().Read - before
}

func (f opened) row(t *testing.T, name string, row int64) (value string, cost int64) {
	t.Helper()
	cost = f.cost(func() {
		must(t, f.Scan(0, source.Path{name}, 1, func(v *vector.Vector) { value = show(v.Get(0)) }, source.RowRange{Start: row, End: row + 1}))
	})
	return value, cost
}

func TestOpeningReadsOnlyTheTail(t *testing.T) {
	if f := events(t); f.Reader.Traffic().Read != tailSize {
		t.Errorf("read %d of %d bytes", f.Reader.Traffic().Read, f.Reader.Size)
	}
	long := sketch{schema: []record{leafOf("x", required, int32Type)}, trailing: strings.Repeat("x", 1e5), footer: record{6: strings.Repeat("x", 1e5)}}
	if f := open(t, long.bytes()); f.Reader.Traffic().Read > 1e5+200 {
		t.Errorf("read %d bytes for a footer of 100,000", f.Reader.Traffic().Read)
	}
}

func TestTheOffsetIndexLeadsStraightToAPage(t *testing.T) {
	f := events(t)
	for name, want := range map[string]string{"ID": "100006", "Note": "'50003'", "Items": "[50003 1 2]"} {
		if got, cost := f.row(t, name, 50003); got != want || cost > 16<<10 {
			t.Errorf("%s: got %s for %d bytes, want %s", name, got, cost, want)
		}
	}
	chunk := f.file().chunk(0, f.file().leaves[0])
	f.Reader.Cache = memory.Cache{}
	if cost := f.cost(func() { _, _ = f.column("ID") }); cost != chunk.compressedSize {
		t.Errorf("read %d bytes for a whole chunk of %d", cost, chunk.compressedSize)
	}
}

// unindexed has pages of 4,096 integers that count up, in pairs if repeated.
func unindexed(pages, repetition int) sketch {
	const entries = 4096
	var chunk strings.Builder
	for p := range pages {
		values := make([]int32, entries)
		for i := range values {
			values[i] = int32(p*entries + i)
		}
		body := le32(values...)
		if repetition == repeated {
			body = runs(bytes.Repeat([]byte{0, 1}, entries/2)...) + runs(bytes.Repeat([]byte{1}, entries)...) + body
		}
		chunk.WriteString(pageOf(entries, plain, body, nil))
	}
	s := sketch{schema: []record{leafOf("x", repetition, int32Type)}, rows: pages * entries, entries: pages * entries, chunks: []string{chunk.String()}}
	if repetition == repeated {
		s.rows /= 2
	}
	return s
}

func TestWalkedPagesAreRemembered(t *testing.T) {
	for repetition, want := range map[int]string{required: "70000", repeated: "[140000 140001]"} {
		f := open(t, unindexed(40, repetition).bytes())
		_, first := f.row(t, "x", f.Rows(0)-1)
		if got, second := f.row(t, "x", 70000); got != want || second > 40<<10 || second > first/10 {
			t.Errorf("got %s for %d bytes after a walk of %d, want %s", got, second, first, want)
		}
	}
}

func TestSkippedPagesAreNotDecompressed(t *testing.T) {
	compressed := func(body string) string { return pageOf(1, plain, body, record{2: 4}) }
	f := open(t, sketch{
		schema: []record{leafOf("x", required, int32Type)}, rows: 3, metadata: record{4: int(snappyCodec)},
		chunks: []string{compressed("\x04\x0c"+le32(1)) + compressed("not Snappy") + compressed("\x04\x0c"+le32(3))},
	}.bytes())
	all := source.RowRange{End: 3}
	d, err := f.Decoder(context.Background(), f.Reader, 0, source.Path{"x"}, []source.RowRange{all})
	must(t, err)
	defer d.Close()
	v, err := d.Read(context.Background(), all, []int32{0, 2})
	if must(t, err); show(v.Get(0))+show(v.Get(1)) != "13" {
		t.Errorf("got %v", v)
	}
	wantError(t, f.readAll(), "a SNAPPY page cannot be decompressed")
}

func TestDictionariesStayCodedAndAreReadOnce(t *testing.T) {
	f, path := open(t, fixture(t, "dictionary")), source.Path{"no_nulls"}
	entries, err := f.Dictionary(context.Background(), f.Reader, 0, path)
	must(t, err)
	cost := f.cost(func() {
		must(t, f.Scan(0, path, 50, func(v *vector.Vector) {
			if v.Form != vector.Dictionary || !v.NoNulls || &v.Dict.Data[0] != &entries.Data[0] || !v.Dict.IsNull(v.Dict.Len-1) {
				t.Errorf("got %+v", v)
			}
		}, source.RowRange{End: f.Rows(0)}))
	})
	chunk := f.file().chunk(0, f.file().root.find(path).leaf)
	if dataPages := chunk.bytes().End - chunk.dataOffset; cost != dataPages {
		t.Errorf("read %d bytes for data pages of %d", cost, dataPages)
	}
}

func TestBloomFiltersRuleValuesOut(t *testing.T) {
	mayContain := func(f opened, name string, values ...vector.Scalar) bool {
		found, err := f.MayContain(context.Background(), f.Reader, 0, source.Path{name}, values)
		must(t, err)
		return found
	}
	large := events(t, parquetgo.BloomFilters(parquetgo.SplitBlockFilter(32, "ID")))
	cost := large.cost(func() {
		if mayContain(large, "ID", vector.Int64Of(1), vector.Int64Of(3)) || !mayContain(large, "ID", vector.Int64Of(1), vector.Int64Of(4)) {
			t.Error("the filter holds the even numbers only")
		}
	})
	if cost > 512 {
		t.Errorf("read %d bytes for four blocks", cost)
	}
	small := open(t, fixture(t, "duckdb"))
	float := func(v float64) vector.Scalar { return vector.Scalar{Type: vector.Of(vector.Float64), Float: v} }
	if mayContain(small, "key", vector.StringOf("k3")) || mayContain(small, "half", float(7)) {
		t.Error("found a value that is not there")
	}
	if !mayContain(small, "half", float(0)) || !mayContain(small, "half", float(math.Copysign(0, -1))) || !mayContain(small, "half", float(math.NaN())) {
		t.Error("ruled out a zero or NaN, which have several spellings")
	}
}

func TestBatchesAllocateNothing(t *testing.T) {
	f := events(t, parquetgo.Compression(&parquetgo.Snappy))
	f.Reader.ReadAhead = 1 << 20 // the stream allocates a little for each read of the store
	for _, field := range f.Schema() {
		for _, pick := range [][]int32{nil, {3, 4, 500}} {
			d, err := f.Decoder(context.Background(), f.Reader, 0, source.Path{field.Name}, []source.RowRange{{End: eventRows}})
			must(t, err)
			var row int64
			allocations := testing.AllocsPerRun(50, func() {
				if _, err = d.Read(context.Background(), source.RowRange{Start: row, End: row + 1000}, pick); err != nil {
					t.Fatal(err)
				}
				row += 1000
			})
			if d.Close(); allocations > 0 {
				t.Errorf("%s, pick %v: %v allocations a batch", field.Name, pick, allocations)
			}
		}
	}
}

func TestAChunkLargerThanTheBudgetStreams(t *testing.T) {
	f := open(t, unindexed(600, required).bytes())
	f.Reader.Memory = memory.NewBudget(4<<20, 0).NewAccount()
	var last int32
	must(t, f.Scan(0, source.Path{"x"}, 8192, func(v *vector.Vector) { last = vector.Values[int32](v)[v.Len-1] }, source.RowRange{End: f.Rows(0)}))
	if int64(last) != f.Rows(0)-1 {
		t.Errorf("ended at %d", last)
	}
}

// distantStore serves a file as if it lay after a hole.
type distantStore struct {
	source.Store
	hole int64
}

func (s distantStore) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	return s.Store.Read(ctx, object, offset-s.hole, into)
}

func TestOffsetsPast4GiB(t *testing.T) {
	const hole = 5 << 30
	s := unindexed(3, required)
	s.metadata = record{9: hole + len(magic)}
	r := testenv.Reader(s.bytes())
	r.Store, r.Size = distantStore{r.Store, hole}, r.Size+hole
	f, err := New().Open(context.Background(), r)
	must(t, err)
	if got, _ := (opened{formattest.Opened{File: f, Reader: r}}).row(t, "x", 10000); got != "10000" {
		t.Errorf("got %s", got)
	}
}

func TestDecodedSizeIsNearTheTruth(t *testing.T) {
	f := events(t)
	for _, field := range f.Schema() {
		var size int64
		must(t, f.Scan(0, source.Path{field.Name}, eventRows, func(v *vector.Vector) { size = v.Clone().Memory() }, source.RowRange{End: eventRows}))
		if estimate := f.DecodedSize(0, source.Path{field.Name}); estimate < size/2 || estimate > 2*size {
			t.Errorf("%s: estimated %d bytes, but it takes %d", field.Name, estimate, size)
		}
	}
}

func TestCancellingStopsAWalk(t *testing.T) {
	f := open(t, unindexed(3, required).bytes())
	ctx, cancel := context.WithCancel(context.Background())
	rows := source.RowRange{Start: f.Rows(0) - 1, End: f.Rows(0)}
	d, err := f.Decoder(ctx, f.Reader, 0, source.Path{"x"}, []source.RowRange{rows})
	must(t, err)
	defer d.Close()
	cancel()
	if _, err := d.Read(ctx, rows, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
