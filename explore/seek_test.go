package explore_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	writer "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"lakeglass/explore"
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
