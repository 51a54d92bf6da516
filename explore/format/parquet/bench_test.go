package parquet

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/vector"
)

// BenchmarkLineitem decodes the columns of TPC-H queries 1 and 6, from the files that the bench task makes.
func BenchmarkLineitem(b *testing.B) {
	for _, codec := range []string{"snappy", "zstd"} {
		b.Run(codec, func(b *testing.B) {
			data, err := os.ReadFile(filepath.Join("..", "..", "..", ".cache", "bench", "lineitem_"+codec+".parquet"))
			if err != nil {
				b.Skipf("run the bench task first: %v", err)
			}
			f := open(b, data)
			f.reader.Cache, f.reader.ReadAhead = memory.Cache{}, 1<<20
			for _, name := range []string{"quantity", "extendedprice", "discount", "tax", "returnflag", "linestatus", "shipdate", "comment"} {
				path := source.Path{"l_" + name}
				b.Run(name, func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						for chunk := range f.Chunks() {
							must(b, f.scan(chunk, path, 8192, func(*vector.Vector) {}, source.RowRange{End: f.Rows(chunk)}))
						}
					}
				})
			}
			b.Run("extendedprice-2%", func(b *testing.B) { benchmarkPick(b, f, source.Path{"l_extendedprice"}, 50) })
		})
	}
}

func benchmarkPick(b *testing.B, f opened, path source.Path, step int32) {
	const batch = 8192
	var pick []int32
	for row := step / 2; row < batch; row += step {
		pick = append(pick, row)
	}
	for b.Loop() {
		for chunk := range f.Chunks() {
			d, err := f.Decoder(context.Background(), f.reader, chunk, path, []source.RowRange{{End: f.Rows(chunk)}})
			must(b, err)
			for row := int64(0); row+batch <= f.Rows(chunk); row += batch {
				if _, err := d.Read(context.Background(), source.RowRange{Start: row, End: row + batch}, pick); err != nil {
					b.Fatal(err)
				}
			}
			d.Close()
		}
	}
}
