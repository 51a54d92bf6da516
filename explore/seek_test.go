package explore_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	writer "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"lakeglass/explore"
	"lakeglass/explore/format/parquet"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/testenv"
	"lakeglass/explore/table/folder"
)

// Only the start of such a page is decompressed, by an estimate that skewed lengths defeat.
func TestSeeksInsideOneLargePage(t *testing.T) {
	type row struct {
		ID     int64   `parquet:"id,plain"`
		Even   *string `parquet:"even,optional,plain"`
		Skewed string  `parquet:"skewed,plain"`
	}
	rows, want := make([]row, 120_000), make([]string, 120_000)
	for i := range rows {
		even := "NULL"
		rows[i] = row{ID: int64(i) * 1_000_003, Skewed: fmt.Sprint(i)}
		if i%7 > 0 {
			even = fmt.Sprintf("%020d", i*i)
			rows[i].Even = &even
		}
		if i < 9000 {
			rows[i].Skewed += strings.Repeat("x", 200)
		}
		want[i] = fmt.Sprint(rows[i].ID, " ", even, " ", rows[i].Skewed)
	}
	for _, codec := range []compress.Codec{&writer.Snappy, &writer.Zstd} {
		file := labFile(t, rows, writer.Compression(codec), writer.DataPageVersion(1), writer.PageBufferSize(64<<20))
		l := labOpen(t, explore.Options{}, explore.Knobs{}, map[string][]byte{"t": file})
		result := l.result("SELECT * FROM t")
		for _, at := range []int{0, 8190, 16_380, 40_000, 119_990} {
			batch, err := result.Rows(t.Context(), int64(at), 4)
			if err != nil {
				t.Fatal(err)
			}
			if got := labText(t, batch, 3); !slices.Equal(got, want[at:at+4]) {
				t.Errorf("%v at %d: %q", codec, at, got)
			}
		}
		// A filter's later matches outrun the start that its first one took, and a sort's rows end early in the page.
		for _, picks := range [][]int{{5}, {10_000, 10_001}, {3, 9000, 30_000, 119_999}, {20_000, 28_191, 28_192, 50_001}} {
			var ids []string
			var found []any
			for _, i := range picks {
				ids, found = append(ids, fmt.Sprint(rows[i].ID)), append(found, want[i])
			}
			for _, order := range []string{"", " ORDER BY id"} {
				l := labOpen(t, explore.Options{}, explore.Knobs{}, map[string][]byte{"t": file})
				l.expect("SELECT * FROM t WHERE id IN ("+strings.Join(ids, ", ")+")"+order+" LIMIT 10", found...)
			}
		}
	}
}

// dearStore counts requests, which cost as much as they do in a browser.
type dearStore struct {
	*testenv.Store
	requests atomic.Int64
}

func (*dearStore) RequestCost() int64 { return 384 << 10 }

func (s *dearStore) Read(ctx context.Context, object source.Object, offset int64, into []byte) <-chan error {
	s.requests.Add(1)
	return s.Store.Read(ctx, object, offset, into)
}

func TestScatteredRowsTakeFewerRequestsThanColumns(t *testing.T) {
	type row struct {
		ID                                 int64
		Shuffled                           int64
		A, B, C, D, E, F, G, H, I, J, K, L int32
	}
	const count, columns = 80_000, 14
	rows, byShuffled := make([]row, count), make([]any, count)
	spell := func(r row) string { return strings.Trim(fmt.Sprint(r), "{}") }
	for i := range rows {
		n := int32(i)
		rows[i] = row{int64(i), int64(i) * 7919 % count, n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n, 7 * n, 8 * n, 9 * n, -n, -2 * n, -3 * n}
		byShuffled[rows[i].Shuffled] = spell(rows[i])
	}
	file := labFile(t, rows, writer.PageBufferSize(16<<10))
	for sql, want := range map[string][]any{
		"SELECT * FROM t LIMIT 2 OFFSET 70000":      {spell(rows[70_000]), spell(rows[70_001])},
		"SELECT * FROM t WHERE ID = 54321":          {spell(rows[54_321])},
		"SELECT * FROM t WHERE Shuffled = 77":       byShuffled[77:78],
		"SELECT * FROM t ORDER BY Shuffled LIMIT 9": byShuffled[:9],
	} {
		store := &dearStore{Store: &testenv.Store{Files: map[string][]byte{"t": file}}}
		l := &lab{t: t, Session: explore.NewTestSession(explore.Options{Workers: 1}, explore.Knobs{}, store, parquet.New(), folder.New())}
		if _, err := l.Open(t.Context(), "t", "t"); err != nil {
			t.Fatal(err)
		}
		store.requests.Store(0)
		if l.expect(sql, want...); store.requests.Load() >= columns {
			t.Errorf("%s took %d requests", sql, store.requests.Load())
		}
		l.Close()
	}
}
